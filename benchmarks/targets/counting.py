"""How near counting comes to the processor's limit, and whether the type of a label matters."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numba
import numpy as np

import fastbn
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import Problem
from benchmarks.suite.support.timing import best_time
from benchmarks.suite.support.workloads import uniform_table
from benchmarks.targets.bench import Bench, Row
from fastbn.kernels.engine import arrays
from fastbn.kernels.engine.bits import FIELD_BITS, FIELD_MASK, shared_bits
from fastbn.kernels.engine.cache import aligned_zeros
from fastbn.kernels.engine.counting import count_batch

STATES = 3
BATCH = 40
# A population count on vector registers: AVX-512's own, the table look-up of AVX2 and SSSE3, or NEON's.
VECTOR_POPCOUNT = re.compile(r"\b(vpopcntq|v?psadbw)\s.*%([xyz]mm)|\b(cnt)(?:\.16b)?\s+(v)\d")


def counting(bench: Bench) -> Iterator[str]:
    """A batch of 40 tables of uniform three-state columns, against a bare pass over the same bitmaps."""
    heads = ["Rows", "Variables", "Counting, µs a table", "Bare pass, µs", "Counting / bare", "Bare, GB/s"]
    measured = bench.run(_counting, [5000] if bench.small else [10_000, 1_000_000])
    if isinstance(measured, str):
        yield from table(heads, [[measured]])
        return
    rows, found = measured
    yield from table(heads, rows)
    yield f"\nVector population counts in counting's assembly: {marked(found or 'none', bool(found))}."
    if not found:
        bench.errors.append("counting: the assembly has no vector population count")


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


def _counting(sizes: list[int]) -> tuple[list[Row], str]:
    rows = []
    for size in sizes:
        engine = fastbn.Dataset(uniform_table(size, BATCH + 4, STATES)).engine
        rows += [[f"{size:,}", depth + 1, *_against_bare(engine, depth)] for depth in range(1, 5)]
    return rows, _vector_counts(_batches)


def _against_bare(engine: Any, depth: int) -> Row:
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
    repeats = max(2_000_000_000 // passed, 1)

    ours = best_time(lambda: _batches(data, scratch, context, repeats)).seconds / repeats
    seconds, total = best_time(lambda: _bare(data, masks, starts, repeats))
    counts = scratch.counts[: BATCH * STATES ** (depth + 1)].reshape(-1, STATES)
    np.testing.assert_equal(int(counts[:, :-1].sum()) * repeats, total)
    bare = seconds / repeats
    return [
        figure(value) for value in (ours / BATCH * 1e6, bare / BATCH * 1e6, ours / bare, passed / bare / 1e9)
    ]


def _vector_counts(function: Any) -> str:
    assembly = "\n".join(function.inspect_asm().values())
    found = {" on ".join(filter(None, match)) for match in VECTOR_POPCOUNT.findall(assembly)}
    return ", ".join(sorted(found))


def states(bench: Bench) -> Iterator[str]:
    """Learning from 30 columns of 15 states. Target: about the same time for text and for integers."""
    rows = 2000 if bench.small else 25_000
    methods = bench.chosen_methods(["order-search", "hill-climb"])
    lines = ([OURS[name].label, f"{rows:,}", *bench.cells(_states, name, rows)] for name in methods)
    return table(["Method", "Rows", "Integers, s", "Text, s", "Text / integers"], lines)


def _states(name: str, rows: int) -> Row:
    network = fastbn.random_network(30, states=15, max_parents=2, seed=1)
    text = network.sample(rows, seed=1)
    integers = text.apply(lambda column: column.cat.codes).astype(np.int64)
    problems = [Problem(frame, network.dag) for frame in (integers, text.astype(str))]
    numbers, words = (OURS[name].timed(problem) for problem in problems)
    if numbers.value.dag != words.value.dag:
        raise RuntimeError("text and integers gave different graphs")
    return [figure(numbers.seconds), figure(words.seconds), figure(words.seconds / numbers.seconds)]
