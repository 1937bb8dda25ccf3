"""Joint counts of a context of variables with each of a batch of others.

Small tables are counted by AND and popcount, large ones by a scan of the columns. Both share the work on
the context across the batch. Tables with far more cells than rows are left to `sparse`.
"""

import numpy as np

from fastbn.kernels.engine.arrays import (
    BATCH,
    BLOCK_WORDS,
    CONFIGURATION,
    FIRST_WORD,
    LEAF,
    MAX_DEPTH,
    MAX_LEAVES,
    NEXT_STATE,
    ROW,
    ROWS,
    SOURCE,
    START,
    STATES,
    STEP,
    TARGET,
    WEIGHT,
    WORD,
    WORDS,
    Scratch,
    Table,
)
from fastbn.kernels.engine.bits import FIELD_BITS, FIELD_MASK, HAS_VECTOR_POPCOUNT, intersect, shared_bits
from fastbn.kernels.jit import at, kernel, subroutine

# About how many passes over a bitmap take as long as one scan of a column.
BITMAP_PASSES = 900 if HAS_VECTOR_POPCOUNT else 350


@subroutine
def _count_by_bitmaps(table: Table, scratch: Scratch, context: np.ndarray, bitmaps: int) -> None:
    """Add the overlap of each configuration of the context with each listed bitmap to its cell.

    Walks the configurations depth first, skipping those that no row has.
    """
    masks, lists, counts = scratch.masks, scratch.lists, scratch.counts
    source, target, step = lists[SOURCE], lists[TARGET], lists[STEP]
    last = len(context) - 1
    for block in range(len(table.blocks)):
        word, words, weight = (
            table.blocks[block, WORD],
            table.blocks[block, WORDS],
            table.blocks[block, WEIGHT],
        )
        first_leaf = (1 + MAX_DEPTH) * BLOCK_WORDS
        depth = 0
        lists[NEXT_STATE, 0] = lists[CONFIGURATION, 0] = 0
        while depth >= 0:
            leaves = 0
            while depth >= 0 and leaves < MAX_LEAVES:
                variable, state = context[depth], lists[NEXT_STATE, depth]
                if state == table.variables[variable, STATES]:
                    depth -= 1
                    continue
                lists[NEXT_STATE, depth] = state + 1
                bitmap = table.variables[variable, FIRST_WORD] + state * table.stride + word
                out = first_leaf + leaves * words if depth == last else (depth + 1) * BLOCK_WORDS
                rows = intersect(masks, depth * BLOCK_WORDS, table.bitmaps, bitmap, words, out)
                if rows == 0:
                    continue
                configuration = lists[CONFIGURATION, depth] * table.variables[variable, STATES] + state
                if depth == last:
                    scratch.sizes[configuration] += rows * weight
                    lists[LEAF, leaves] = configuration
                    leaves += 1
                else:
                    depth += 1
                    lists[NEXT_STATE, depth] = 0
                    lists[CONFIGURATION, depth] = configuration

            for first in range(0, bitmaps, 4):
                width = min(bitmaps - first, 4)
                a, b = source[first] + word, source[first + min(1, width - 1)] + word
                c, d = source[first + min(2, width - 1)] + word, source[first + width - 1] + word
                for leaf in range(leaves):
                    mask = first_leaf + leaf * words
                    if width > 2:
                        packed = shared_bits(masks, mask, table.bitmaps, (a, b, c, d), words)
                    else:
                        packed = shared_bits(masks, mask, table.bitmaps, (a, b), words)
                    configuration = lists[LEAF, leaf]
                    for field in range(width):
                        entry = first + field
                        counts[at(target[at(entry)] + configuration * step[at(entry)])] += (
                            packed & FIELD_MASK
                        ) * weight
                        packed >>= FIELD_BITS


@subroutine
def tally(numbers: np.ndarray, weight: int, cells: np.ndarray, spare: np.ndarray) -> None:
    """Add `weight` to the cell of each number. `spare` is scratch, as long as `numbers`.

    Adding to one cell again and again is slow, so a small table is counted in four interleaved copies.
    """
    size = len(cells) if 8 * len(cells) <= len(numbers) else 0
    copies = spare if size else cells
    for cell in range(4 * size):
        spare[cell] = 0
    for four in range(len(numbers) >> 2):
        for copy in range(4):
            copies[at(numbers[at(4 * four + copy)] + copy * size)] += weight
    for number in numbers[len(numbers) & -4 :]:
        cells[at(number)] += weight
    for copy in range(4):
        for cell in range(size):
            cells[cell] += spare[at(copy * size + cell)]


@subroutine
def _count_by_scan(table: Table, scratch: Scratch, context: np.ndarray, size: int) -> None:
    """Fill the batch's tables row by row, from one column of configuration numbers."""
    for block in range(len(table.blocks)):
        first, rows, weight = table.blocks[block, ROW], table.blocks[block, ROWS], table.blocks[block, WEIGHT]
        index, numbers = scratch.rows[0, :rows], scratch.rows[1, :rows]
        for row in range(rows):
            index[row] = 0
        for variable in context:
            states, column = np.uint32(table.variables[variable, STATES]), table.codes[variable, first:]
            for row in range(rows):
                index[row] = np.uint32(np.uint32(index[row]) * states) + column[row]
        for member in range(size):
            variable = scratch.lists[BATCH, member]
            states = np.uint32(table.variables[variable, STATES])
            if states > 1:
                column = table.codes[variable, first:]
                for row in range(rows):
                    numbers[row] = np.uint32(np.uint32(index[row]) * states) + column[row]
            cells = scratch.counts[scratch.lists[START, member] : scratch.lists[START, member + 1]]
            tally(numbers if states > 1 else index, weight, cells, scratch.rows[2])


@subroutine
def count_batch(table: Table, scratch: Scratch, context: np.ndarray, size: int) -> None:
    """Count the context, which is not empty, jointly with each of the first `size` variables of BATCH.

    Each table goes to `scratch.counts` at its START, with the first variable of the context slowest and
    the batch's variable fastest.
    """
    lists, counts = scratch.lists, scratch.counts
    configurations = 1
    few_states = len(context) <= MAX_DEPTH
    for variable in context:
        configurations *= table.variables[variable, STATES]
        few_states &= table.variables[variable, FIRST_WORD] >= 0
    cells = bitmaps = 0
    for member in range(size):
        variable = lists[BATCH, member]
        states, first_word = table.variables[variable, STATES], table.variables[variable, FIRST_WORD]
        few_states &= first_word >= 0
        lists[START, member] = cells
        for state in range(states - 1 if few_states else 0):
            lists[SOURCE, bitmaps] = first_word + state * table.stride
            lists[TARGET, bitmaps] = cells + state
            lists[STEP, bitmaps] = states
            bitmaps += 1
        cells += configurations * states
    lists[START, size] = cells
    for cell in range(cells):
        counts[cell] = 0
    few_states &= configurations <= len(scratch.sizes)
    if not few_states or configurations * (bitmaps + 6) > BITMAP_PASSES * (size + 0.5):
        _count_by_scan(table, scratch, context, size)
        return
    for configuration in range(configurations):
        scratch.sizes[configuration] = 0
    _count_by_bitmaps(table, scratch, context, bitmaps)
    for configuration in range(configurations):
        if scratch.sizes[configuration] == 0:
            continue
        for member in range(size):
            states = table.variables[lists[BATCH, member], STATES]
            first = lists[START, member] + configuration * states
            rest = scratch.sizes[configuration]
            for cell in range(first, first + states - 1):
                rest -= counts[at(cell)]
            counts[at(first + states - 1)] = rest


@kernel
def joint_counts(table: Table, scratch: Scratch, context: np.ndarray, last: int) -> None:
    """One dense table, of the context and then `last`, at the start of `scratch.counts`."""
    scratch.lists[BATCH, 0] = last
    count_batch(table, scratch, context, 1)
