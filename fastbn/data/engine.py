"""A dataset as the kernels see it: blocks of codes and bitmaps, the cache, and each thread's scratch."""

import math
import threading
from collections.abc import Sequence

import numpy as np

from fastbn.kernels import layout
from fastbn.kernels.cache import ENTRY_BYTES, aligned_zeros, new_cache
from fastbn.kernels.counting import joint_counts
from fastbn.kernels.layout import BLOCK_ROWS, VARIABLE, VECTOR_ROWS, Scratch, Table
from fastbn.kernels.packing import pack_rows, unpack_rows
from fastbn.kernels.statistics import BDEU, K2, LIKELIHOOD, Statistic, tabulate

DEFAULT_CACHE_BYTES = 64 << 20
# From this many rows on, equal rows are merged if a row fits one word.
MERGE_FROM_ROWS = 30_000
# The cost of one more block, in rows.
BLOCK_OVERHEAD = 2048
TABULATED_COUNTS = 1 << 16


class Engine:
    """Counts and statistics of one dataset. Any number of threads may use it at once."""

    def __init__(
        self,
        codes: np.ndarray,
        n_states: np.ndarray,
        weights: np.ndarray | None,
        cache_bytes: int | None = None,
    ) -> None:
        self.n_states = n_states
        self.n_rows = codes.shape[1] if weights is None else int(weights.sum())
        self.table = _lay_out(*_weighted_runs(codes, n_states, weights), n_states)
        self.constant = np.flatnonzero(_is_constant(self.table.codes))
        # A cache far larger than the problem would only be slower to touch.
        useful = max(len(n_states) ** 2 * 128, 1 << 12) * ENTRY_BYTES
        self.cache = new_cache(min(DEFAULT_CACHE_BYTES, useful) if cache_bytes is None else cache_bytes)
        self._statistics: dict[tuple[int, float], Statistic] = {}
        self._local = threading.local()

    @property
    def nbytes(self) -> int:
        """The size of the codes and bitmaps."""
        return self.table.codes.nbytes + self.table.bitmaps.nbytes

    @property
    def scratch(self) -> Scratch:
        """The calling thread's working memory."""
        if not hasattr(self._local, "scratch"):
            self._local.scratch = layout.new_scratch(*self.table.codes.shape)
        return self._local.scratch

    def clear_cache(self) -> None:
        """Forget every statistic computed so far."""
        self.cache.fill(0)

    def counts(self, variables: Sequence[int]) -> np.ndarray:
        """The joint counts, with an axis for each variable."""
        if len(variables) == 0:
            return np.array(self.n_rows)
        shape = [int(self.n_states[variable]) for variable in variables]
        counts = np.empty(math.prod(shape), layout.COUNT)
        *context, last = variables if len(variables) > 1 else [*variables, len(self.n_states)]
        joint_counts(self.table, self.scratch._replace(counts=counts), np.array(context, VARIABLE), int(last))
        return counts.reshape(shape).astype(np.int64)

    def statistic(self, kind: int = LIKELIHOOD, sample_size: float = 1.0) -> Statistic:
        """A statistic of sets, in the finest fixed point in which no difference of two can overflow."""
        parameter = float(self.n_rows if kind == LIKELIHOOD else sample_size)
        if (kind, parameter) not in self._statistics:
            per_row = {LIKELIHOOD: 1, K2: 12, BDEU: 730 + abs(math.log(parameter))}[kind] + math.log(
                self.n_rows
            )
            scale = 2.0 ** (
                61 - math.ceil(math.log2((self.n_rows + TABULATED_COUNTS * (kind == K2)) * per_row))
            )
            cells = np.empty(
                0 if kind == BDEU else min(self.n_rows + int(self.n_states.max()), TABULATED_COUNTS), np.int64
            )
            tabulate(kind, parameter, scale, cells)
            low, high = random_keys(2, kind, *parameter.as_integer_ratio()).tolist()
            self._statistics[kind, parameter] = Statistic(
                kind, parameter, scale, low, high, cells, self.cache
            )
        return self._statistics[kind, parameter]


def random_keys(count: int, *seed: int) -> np.ndarray:
    """Random 64-bit words, the same on every run."""
    return np.random.PCG64([0x5EED, *seed]).random_raw(count).view(np.int64)


def _is_constant(codes: np.ndarray) -> np.ndarray:
    """Which columns have one value, declared states aside. A few rows settle it for most."""
    constant = (codes[:, :64] == codes[:, :1]).all(axis=1)
    for column in np.flatnonzero(constant):
        constant[column] = codes[column].min() == codes[column].max()
    return constant


def _weighted_runs(
    codes: np.ndarray, n_states: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """Codes that count like the given ones, and the (rows, weight) of their consecutive runs."""
    rows = codes.shape[1]
    if weights is not None:
        order, runs = _binary_runs(weights)
        return codes.take(order, axis=1), runs
    widths = [int(states - 1).bit_length() for states in n_states] if rows >= MERGE_FROM_ROWS else [65]
    if sum(widths) <= 64:
        shifts = np.cumsum([0, *widths]).astype(np.uint64)
        packed = np.zeros(rows, np.uint64)
        pack_rows(codes, shifts, packed)
        packed.sort()
        firsts = np.flatnonzero(np.concatenate([[True], packed[1:] != packed[:-1]]))
        if len(firsts) < 0.7 * rows:
            order, runs = _binary_runs(np.diff(firsts, append=rows))
            merged = np.empty((len(codes), len(order)), codes.dtype)
            unpack_rows(packed[firsts[order]], shifts, merged)
            return merged, runs
    return codes, [(rows, 1)]


def _binary_runs(weights: np.ndarray) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """List each row once for each bit of its weight, so that all rows of a run weigh one power of two."""
    planes, rows, left, weight = [], np.arange(len(weights)), weights, 1
    while len(rows):
        if len(odd := rows.take(np.flatnonzero(left & 1 == 1))):
            planes.append((odd, weight))
        heavier = np.flatnonzero(left > 1)
        rows, left, weight = rows.take(heavier), left.take(heavier) >> 1, 2 * weight
    total = int(weights.sum())
    if total <= sum(len(rows) + BLOCK_OVERHEAD for rows, _ in planes):
        return np.repeat(np.arange(len(weights)), weights), [(total, 1)]
    return np.concatenate([rows for rows, _ in planes]), [(len(rows), weight) for rows, weight in planes]


def _lay_out(codes: np.ndarray, runs: list[tuple[int, int]], n_states: np.ndarray) -> Table:
    """Cut the runs into blocks, and build the bitmaps."""
    blocks, spans = [], []
    row = stride = 0
    for rows, weight in runs:
        spans.append((row, rows, stride))
        size = math.ceil(rows / math.ceil(rows / BLOCK_ROWS) / VECTOR_ROWS) * VECTOR_ROWS
        for first in range(0, rows, size):
            length = min(size, rows - first)
            words = math.ceil(length / VECTOR_ROWS) * VECTOR_ROWS // 64
            blocks.append((row + first, length, stride, words, weight))
            stride += words
        row += rows

    mapped = np.where(n_states <= layout.MAX_BITMAP_STATES, n_states, 0)
    firsts = np.cumsum(mapped) - mapped
    bitmaps = aligned_zeros(int(mapped.sum()) * stride)
    octets = bitmaps.view(np.uint8).reshape(-1, stride * 8)
    for row, rows, word in spans:
        group = max((1 << 19) // rows, 1)
        for start in range(0, len(codes), group):
            some = slice(start, start + group)
            for state in range(mapped[some].max()):
                packed = np.packbits(codes[some, row : row + rows] == state, axis=1, bitorder="little")
                having = mapped[some] > state
                octets[firsts[some][having] + state, word * 8 : word * 8 + packed.shape[1]] = packed[having]

    variables = np.zeros((len(codes) + 1, 4), np.int64)
    variables[:, layout.STATES] = [*n_states.tolist(), 1]
    variables[:-1, layout.FIRST_WORD] = np.where(mapped > 0, firsts * stride, -1)
    variables[:-1, layout.KEY_LOW :] = random_keys(2 * len(codes)).reshape(-1, 2)
    total = sum(rows * weight for rows, weight in runs)
    return Table(
        codes,
        bitmaps,
        stride,
        variables,
        np.array(blocks, np.int64),
        total,
        layout.most_cells(codes.shape[1]),
    )
