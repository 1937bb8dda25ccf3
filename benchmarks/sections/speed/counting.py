"""A batch of tables of uniform three-state columns, against a bare pass over the same bitmaps."""

import re
from functools import reduce
from typing import Any

import numba
import numpy as np

import fastbn
from benchmarks.report.markdown import figure, table
from benchmarks.suite.support.timing import best_time
from benchmarks.suite.support.workloads import uniform_table
from fastbn.kernels.engine import arrays
from fastbn.kernels.engine.bits import FIELD_BITS, FIELD_MASK, shared_bits
from fastbn.kernels.engine.cache import aligned_zeros
from fastbn.kernels.engine.counting import count_batch

STATES = 3
BATCH = 40
# A population count on vector registers: AVX-512's own, the table look-up of AVX2 and SSSE3, or NEON's.
VECTOR_POPCOUNT = re.compile(r"\b(vpopcntq|v?psadbw)\s.*%([xyz]mm)|\b(cnt)(?:\.16b)?\s+(v)\d")


def measure(bench):
    rows = []
    for size in bench.sized([10_000, 1_000_000], [5000]):
        engine = fastbn.Dataset(uniform_table(size, BATCH + 4, STATES)).engine
        depths, traffic = bench.sized(([1, 2, 3, 4], 1e9), ([1], 0))
        rows += [[f"{size:,}", depth + 1, *_against_bare(engine, depth, traffic)] for depth in depths]
    yield (
        "counting",
        table(["Rows", "Variables", "µs a table", "Bare pass, µs", "Against the bare pass"], rows),
    )

    assembly = "\n".join(_bare.inspect_asm().values())
    found = {" on ".join(filter(None, match)) for match in VECTOR_POPCOUNT.findall(assembly)}
    if not found:
        raise RuntimeError("counting's loop has no vector population count")
    yield "popcount", ", ".join(f"`{name}`" for name in sorted(found))


@numba.njit(_nrt=False)
def _bare(data: arrays.Table, masks: np.ndarray, starts: np.ndarray, repeats: int) -> int:
    """Counting's own vector loop and blocks, with the masks made beforehand and no table to fill."""
    total = 0
    for _ in range(repeats):
        for block in data.blocks:
            word, words = block[arrays.WORD], block[arrays.WORDS]
            for first in range(0, len(starts), 4):
                a, b, c, d = starts[first], starts[first + 1], starts[first + 2], starts[first + 3]
                four = (a + word, b + word, c + word, d + word)
                for mask in range(word, len(masks), data.stride):
                    packed = shared_bits(masks, mask, data.bitmaps, four, words)
                    for field in range(4):
                        total += packed >> field * FIELD_BITS & FIELD_MASK
    return total


@numba.njit
def _batches(data: arrays.Table, scratch: arrays.Scratch, context: np.ndarray, repeats: int) -> None:
    for _ in range(repeats):
        count_batch(data, scratch, context, BATCH)


def _against_bare(engine: Any, depth: int, traffic: float) -> list[str]:
    data, scratch = engine.table, engine.scratch
    scratch.lists[arrays.BATCH, :BATCH] = range(BATCH)
    context = np.arange(BATCH, BATCH + depth, dtype=arrays.VARIABLE)
    # As in counting, a variable's last state is left to subtraction.
    starts = (np.arange(BATCH * STATES).reshape(BATCH, STATES)[:, :-1] * data.stride).ravel()
    by_state = data.bitmaps.reshape(-1, STATES, data.stride)
    overlaps = reduce(lambda rows, states: rows[..., None, :] & states, by_state[context])
    masks = aligned_zeros(overlaps.size)
    masks[:] = overlaps.ravel()
    passed = masks.nbytes * len(starts)
    repeats = max(int(traffic / passed), 1)

    ours = best_time(lambda: _batches(data, scratch, context, repeats), 0.2).seconds / repeats
    seconds, total = best_time(lambda: _bare(data, masks, starts, repeats), 0.2)
    counts = scratch.counts[: BATCH * STATES ** (depth + 1)].reshape(-1, STATES)
    np.testing.assert_equal(int(counts[:, :-1].sum()) * repeats, total)
    bare = seconds / repeats
    return [figure(value) for value in (ours / BATCH * 1e6, bare / BATCH * 1e6, ours / bare)]
