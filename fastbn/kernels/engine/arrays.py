"""The arrays that counting works on."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.bits import VECTOR_WORDS
from fastbn.kernels.engine.cache import aligned_zeros
from fastbn.kernels.jit import inlined

# Lists of variables are arrays of this type, padded with NOBODY.
VARIABLE = np.int16
NOBODY = -1
# A dataset's total weight fits this type.
COUNT = np.int32

BLOCK_ROWS = 1 << 14
BLOCK_WORDS = BLOCK_ROWS // 64
VECTOR_ROWS = VECTOR_WORDS * 64
MAX_BITMAP_STATES = 16
# The most variables in a context, and the most finished sets of rows, that the bitmap path holds at once.
MAX_DEPTH = 16
MAX_LEAVES = 12
FIRST_LEAF = (1 + MAX_DEPTH) * BLOCK_WORDS
# The most tables that are counted in one pass.
MAX_BATCH = 256

# Columns of Table.variables: a variable's states, where its bitmaps start or -1, its random key, its mask or
# NOBODY, and the weight of the rows that count for its family.
STATES, FIRST_WORD, KEY_LOW, KEY_HIGH, MASK, OWN_ROWS = range(6)
# Columns of Table.blocks
ROW, ROWS, WORD, WORDS, WEIGHT = range(5)


class Table(NamedTuple):
    """Encoded data, read by every thread.

    Rows come in blocks that fit the processor's cache, and all rows of a block have one weight.
    The dataset's variables come first. Then come the masks: variables that are 1 in the rows that some
    child's family leaves out. The last variable has one state and a zero key, and adds nothing to a set.
    """

    codes: np.ndarray  # (variables, rows)
    bitmaps: np.ndarray  # one run of `stride` words for each state of the variables that have few
    stride: int
    variables: np.ndarray
    blocks: np.ndarray
    rows: int  # their total weight
    most_cells: int  # of the largest table that is built; beyond it, only the cells that occur are


class Scratch(NamedTuple):
    """One thread's working memory."""

    counts: np.ndarray  # dense tables, end to end
    sizes: np.ndarray  # the rows in each configuration of the context
    row_sets: np.ndarray  # as bits: all rows, one set for each depth, then the leaves
    rows: np.ndarray  # the lists named below, each as long as a column
    terms: np.ndarray  # family terms, one for each addition
    lists: np.ndarray  # the short lists named below
    sets: np.ndarray  # the lists of variables named below


# Rows of Scratch.rows: each row's configuration of the context, its cell of a table, and room for anything.
STRATUM, CELL, SPARE = range(3)
# Rows of Scratch.lists. For each table of a batch: its last variable, its first cell, its place in `terms`.
BATCH, START, PLACE = range(3)
# For each bitmap of a batch: its first word, the first cell that it adds to, and the step to the next.
SOURCE, TARGET, STEP = range(3, 6)
# The walk over a context: the configuration so far and the next state at each depth, and each leaf's.
CONFIGURATION, NEXT_STATE, LEAF = range(6, 9)
# A sum for each prior of the Bayes score; and, in one entry, how many tables this thread has counted.
SUMS, TABLES = range(9, 11)
# Rows of Scratch.sets
CONTEXT, ADDITIONS, PARENTS, LAST_PARENT = range(4)


@inlined
def length(lists: np.ndarray, row: int) -> int:
    """How many variables a row of padded lists holds."""
    size = 0
    while size < lists.shape[1] and lists[row, size] != NOBODY:
        size += 1
    return size


def padded(lists: Sequence[Sequence[int]]) -> np.ndarray:
    """Lists of variables as the rows of one array."""
    if len(lists) == 1:
        return np.array(lists, VARIABLE)
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    rows = np.full((len(lists), sizes.max(initial=0)), NOBODY, VARIABLE)
    rows[np.arange(rows.shape[1]) < sizes[:, None]] = list(chain.from_iterable(lists))
    return rows


def most_cells(rows: int) -> int:
    """A dense table must be quicker to fill and sum than its rows are to number."""
    return min(3 * rows + 256, 1 << 21)


def new_scratch(variables: int, rows: int) -> Scratch:
    """Working memory for a table of this shape. Pages that a search never touches cost nothing."""
    row_sets = aligned_zeros(FIRST_LEAF + MAX_LEAVES * BLOCK_WORDS)
    row_sets[:BLOCK_WORDS] = -1
    return Scratch(
        counts=np.empty(max(most_cells(rows), 2 * rows, 1 << 17), COUNT),
        sizes=np.empty(1 << 12, np.int64),
        row_sets=row_sets,
        rows=np.empty((SPARE + 1, rows), COUNT),
        terms=np.empty(max(variables + 2, 64), np.int64),
        lists=np.zeros((TABLES + 1, MAX_BATCH * MAX_BITMAP_STATES + 4), np.int64),
        sets=np.empty((LAST_PARENT + 1, max(variables + 2, 64)), VARIABLE),
    )
