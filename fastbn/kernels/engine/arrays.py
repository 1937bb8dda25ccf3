"""The arrays that counting works on."""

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
# The most variables in a context, and the most finished masks, that the bitmap path holds at once.
MAX_DEPTH = 16
MAX_LEAVES = 12
# The most tables that are counted in one pass.
MAX_BATCH = 256

# Columns of Table.variables
STATES, FIRST_WORD, KEY_LOW, KEY_HIGH = range(4)
# Columns of Table.blocks
ROW, ROWS, WORD, WORDS, WEIGHT = range(5)


class Table(NamedTuple):
    """Encoded data, read by every thread.

    Rows come in blocks that fit the processor's cache, and all rows of a block have one weight.
    `variables` ends with an extra variable of one state and a zero key, which adds nothing to a set.
    """

    codes: np.ndarray  # (variables, rows)
    bitmaps: np.ndarray  # one run of `stride` words for each state of the variables that have few
    stride: int
    variables: np.ndarray  # a row a variable: its states, where its bitmaps start or -1, and a random key
    blocks: np.ndarray
    rows: int  # their total weight
    most_cells: int  # of the largest table that is built; beyond it, only the cells that occur are


class Scratch(NamedTuple):
    """One thread's working memory."""

    counts: np.ndarray  # dense tables, end to end
    sizes: np.ndarray  # the rows in each configuration of the context
    masks: np.ndarray  # row sets as bits: all rows, one set for each depth, then the leaves
    rows: np.ndarray  # (3, rows): each row's configuration, or each configuration's count
    terms: np.ndarray  # family terms, one for each addition
    lists: np.ndarray  # the short lists named below
    sets: np.ndarray  # the lists of variables named below


# Rows of Scratch.lists
BATCH, START, PLACE, SOURCE, TARGET, STEP, CONFIGURATION, NEXT_STATE, LEAF = range(9)
# Rows of Scratch.sets
CONTEXT, ADDITIONS, PARENTS = range(3)


@inlined
def length(lists: np.ndarray, row: int) -> int:
    """How many variables a row of padded lists holds."""
    size = 0
    while size < lists.shape[1] and lists[row, size] != NOBODY:
        size += 1
    return size


def most_cells(rows: int) -> int:
    """A dense table must be quicker to fill and sum than its rows are to number."""
    return min(3 * rows + 256, 1 << 21)


def new_scratch(variables: int, rows: int) -> Scratch:
    """Working memory for a table of this shape. Pages that a search never touches cost nothing."""
    masks = aligned_zeros((1 + MAX_DEPTH + MAX_LEAVES) * BLOCK_WORDS)
    masks[:BLOCK_WORDS] = -1
    return Scratch(
        counts=np.empty(max(most_cells(rows), 2 * rows, 1 << 17), COUNT),
        sizes=np.empty(1 << 12, np.int64),
        masks=masks,
        rows=np.empty((3, rows), COUNT),
        terms=np.empty(max(variables + 2, 64), np.int64),
        lists=np.zeros((LEAF + 1, MAX_BATCH * MAX_BITMAP_STATES + 4), np.int64),
        sets=np.empty((PARENTS + 1, max(variables + 2, 64)), VARIABLE),
    )
