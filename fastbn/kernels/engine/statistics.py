"""Statistics of sets of variables, and the family term that every score and test is built from.

A set's statistic f is a sum over the cells of its table, and a family's term is f(parents + child) minus
f(parents). Cells are rounded to fixed point and summed as integers, so a set's value is the same to the
bit whichever path, thread or order of variables computed it.
"""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.arrays import (
    BATCH,
    CONTEXT,
    FIRST_WORD,
    KEY_HIGH,
    KEY_LOW,
    MAX_BATCH,
    PLACE,
    START,
    STATES,
    Scratch,
    Table,
)
from fastbn.kernels.engine.cache import ABSENT, recall, remember
from fastbn.kernels.engine.counting import count_batch
from fastbn.kernels.engine.sparse import count_groups, split_groups
from fastbn.kernels.jit import at, kernel, signed, subroutine

# What a cell of n rows adds: n ln(n / N), or ln Gamma(n + a) - ln Gamma(a) for a prior of a rows a cell.
LIKELIHOOD, K2, BDEU = range(3)

# Counting this many words of bitmaps is quicker than a look-up in the cache.
CHEAP_WORDS = 2000
MAX_CELLS = 1e300


class Statistic(NamedTuple):
    """One statistic of one dataset."""

    kind: int
    parameter: float  # N for LIKELIHOOD, the equivalent sample size for BDEU
    scale: float  # fixed-point units in 1
    key_low: int  # the key of the empty set
    key_high: int
    cells: np.ndarray  # the values of small counts; empty for BDEU, whose prior differs from set to set
    cache: np.ndarray


@subroutine
def _computed_cell(kind: int, parameter: float, scale: float, count: int) -> int:
    if count == 0:
        return 0
    if kind == LIKELIHOOD:
        value = count * math.log(count / parameter)
    else:
        value = math.lgamma(count + parameter) - math.lgamma(parameter)
    return signed(np.rint(value * scale))


@kernel
def tabulate(kind: int, parameter: float, scale: float, cells: np.ndarray) -> None:
    """Fill `Statistic.cells`."""
    for count in range(len(cells)):
        cells[count] = _computed_cell(kind, parameter, scale, count)


@subroutine
def _sum_cells(
    counts: np.ndarray, shift: int, cells: np.ndarray, kind: int, parameter: float, scale: float, rows: int
) -> int:
    """A table's statistic. K2's prior of r rows a cell is its prior of one, on counts shifted by r - 1."""
    total = 0
    if rows + shift < len(cells):
        for count in counts:
            total += cells[at(count + shift)]
        return total - len(counts) * cells[shift]
    empty = _computed_cell(kind, parameter, scale, shift)
    for count in counts:
        if signed(count) + shift < len(cells):
            total += cells[at(count + shift)] - empty
        elif count > 0:
            total += _computed_cell(kind, parameter, scale, signed(count) + shift) - empty
    return total


@subroutine
def family_terms(
    table: Table,
    scratch: Scratch,
    statistic: Statistic,
    child: int,
    parents: np.ndarray,
    additions: np.ndarray,
) -> None:
    """Put in `scratch.terms` the child's term given the parents and each one of `additions` in turn.

    Negative additions are skipped. One count gives both sets of a term, and both go to the cache.
    """
    kind, parameter, scale, low, high, values, cache = statistic
    variables, lists, counts, context = table.variables, scratch.lists, scratch.counts, scratch.sets[CONTEXT]
    child_states, strata, depth = variables[child, STATES], 1.0, len(parents) + 1
    context[0] = child
    for position in range(len(parents)):
        parent = context[position + 1] = parents[position]
        low ^= variables[parent, KEY_LOW]
        high ^= variables[parent, KEY_HIGH]
        strata = min(strata * variables[parent, STATES], MAX_CELLS)
    joint_low, joint_high = low ^ variables[child, KEY_LOW], high ^ variables[child, KEY_HIGH]
    shift = child_states - 1 if kind == K2 else 0
    low, high = low ^ shift * 0x3C6EF372FE95, high ^ shift * 0x254FF53A5F1D
    cheap = len(additions) > 8 and kind != BDEU and strata * child_states * table.stride < CHEAP_WORDS
    # Beyond 2^53 the product of the states, and with it BDeu's prior, depends on the order of the parents.
    cached = not cheap and strata * child_states < 2.0**37

    place = 0
    while place < len(additions):
        # Gather the next additions that the cache lacks and that can be counted together.
        size = cells = 0
        dense = True
        while place < len(additions) and size < MAX_BATCH and dense:
            addition = additions[place]
            if addition >= 0:
                key_low, key_high = variables[addition, KEY_LOW], variables[addition, KEY_HIGH]
                joint = recall(cache, joint_low ^ key_low, joint_high ^ key_high) if cached else ABSENT
                margin = recall(cache, low ^ key_low, high ^ key_high) if joint != ABSENT else ABSENT
                if margin != ABSENT:
                    scratch.terms[place] = joint - margin
                else:
                    needed = strata * child_states * variables[addition, STATES]
                    unlike = (variables[addition, FIRST_WORD] < 0) != (
                        variables[lists[BATCH, 0], FIRST_WORD] < 0
                    )
                    if size > 0 and (unlike or needed > table.most_cells or cells + needed > len(counts)):
                        break
                    dense = needed <= table.most_cells
                    cells += signed(needed) if dense else 0
                    lists[BATCH, size], lists[PLACE, size] = addition, place
                    size += 1
            place += 1
        if dense and size > 0:
            count_batch(table, scratch, context[:depth], size)

        for member in range(size):
            variable = context[depth] = lists[BATCH, member]
            outer = strata * variables[variable, STATES]
            joint = margin = length = 0
            # A dense table is summed over the child, its slowest axis; a sparse margin is split by it.
            for turn in range(2):
                summed = turn if dense else 1 - turn
                if dense:
                    seen, length = counts[lists[START, member] :], signed(outer)
                    for state in range(1, child_states * summed):
                        for cell in range(length):
                            seen[at(cell)] += seen[at(state * length + cell)]
                    length *= 1 if summed else child_states
                else:
                    groups, seen = scratch.rows[0], scratch.rows[1]
                    splitting = context[summed : depth * summed + 1]
                    length = split_groups(table, groups, length, splitting, counts)
                    count_groups(table, groups, seen[:length], scratch.rows[2])
                prior = parameter / (outer if summed else outer * child_states) if kind == BDEU else parameter
                total = _sum_cells(seen[:length], shift * summed, values, kind, prior, scale, table.rows)
                joint, margin = (joint, total) if summed else (total, margin)
            scratch.terms[lists[PLACE, member]] = joint - margin
            if cached:
                key_low, key_high = variables[variable, KEY_LOW], variables[variable, KEY_HIGH]
                remember(cache, joint_low ^ key_low, joint_high ^ key_high, joint)
                remember(cache, low ^ key_low, high ^ key_high, margin)
