"""Statistics of sets of variables, and the family term that every score and test is built from.

A set's statistic f is a sum over the cells of its table, and a family's term is f(parents + child) minus
f(parents). Cells are rounded to fixed point and summed as integers, so a set's value is the same to the
bit whichever path, thread or order of variables computed it.
"""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.cache import ABSENT, recall, remember
from fastbn.kernels.counting import count_batch, first_difference, fits_dense, sort_rows
from fastbn.kernels.jit import inlined, kernel, subroutine
from fastbn.kernels.layout import (
    BATCH,
    CONTEXT,
    FIRST_WORD,
    KEY_HIGH,
    KEY_LOW,
    LAST,
    MAX_BATCH,
    PLACE,
    ROW,
    START,
    STATES,
    WEIGHT,
    Scratch,
    Table,
)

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
    return np.int64(np.rint(value * scale))


@kernel
def tabulate(kind: int, parameter: float, scale: float, cells: np.ndarray) -> None:
    """Fill `Statistic.cells`."""
    for count in range(len(cells)):
        cells[count] = _computed_cell(kind, parameter, scale, count)


@inlined
def _cell(statistic: Statistic, count: int, parameter: float) -> int:
    if count < len(statistic.cells):
        return statistic.cells[np.uint64(count)]
    return _computed_cell(statistic.kind, parameter, statistic.scale, count)


@inlined
def _margin_cell(statistic: Statistic, count: int, parameter: float, states: int) -> int:
    """A cell of the parents' table, whose prior is that of the child's `states` cells together."""
    if statistic.kind == K2:
        return _cell(statistic, count + states - 1, 1.0) - _cell(statistic, states - 1, 1.0)
    return _cell(statistic, count, parameter)


@subroutine
def _sums_by_sorting(
    table: Table, scratch: Scratch, statistic: Statistic, family: np.ndarray, inner: float, outer: float
) -> tuple[int, int]:
    """The statistics of a family, whose child is last, and of its parents, from the configurations seen."""
    order = scratch.rows[sort_rows(table, scratch, family)]
    blocks = table.blocks
    joint = margin = cell = stratum = 0
    for at in range(len(order)):
        low, high = 0, len(blocks) if blocks[-1, WEIGHT] > 1 else 1
        while high - low > 1:
            middle = (low + high) >> 1
            if blocks[middle, ROW] <= order[at]:
                low = middle
            else:
                high = middle
        cell += blocks[low, WEIGHT]
        position = first_difference(table, family, order[at], order[at + 1]) if at + 1 < len(order) else -1
        if position < len(family):
            joint += _cell(statistic, cell, inner)
            stratum += cell
            cell = 0
        if position < len(family) - 1:
            margin += _margin_cell(statistic, stratum, outer, table.variables[family[-1], STATES])
            stratum = 0
    return joint, margin


@subroutine
def family_terms(
    table: Table,
    scratch: Scratch,
    statistic: Statistic,
    child: int,
    parents: np.ndarray,
    additions: np.ndarray,
    terms: np.ndarray,
) -> None:
    """The child's term, in fixed point, given the parents and each one of `additions` in turn.

    Negative additions are skipped. One count gives both sets of a term, and both go to the cache.
    """
    variables, lists, cache, context = table.variables, scratch.lists, statistic.cache, scratch.sets[CONTEXT]
    child_states = variables[child, STATES]
    low, high, strata = statistic.key_low, statistic.key_high, 1.0
    for position in range(len(parents)):
        parent = context[position] = parents[position]
        low ^= variables[parent, KEY_LOW]
        high ^= variables[parent, KEY_HIGH]
        strata = min(strata * variables[parent, STATES], MAX_CELLS)
    joint_low, joint_high = low ^ variables[child, KEY_LOW], high ^ variables[child, KEY_HIGH]
    if statistic.kind == K2:
        low, high = low ^ (child_states - 1) * 0x3C6EF372FE95, high ^ (child_states - 1) * 0x254FF53A5F1D
    cheap = (
        len(additions) > 8 and statistic.kind != BDEU and strata * child_states * table.stride < CHEAP_WORDS
    )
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
                    terms[place] = joint - margin
                else:
                    needed = strata * child_states * variables[addition, STATES]
                    if size > 0 and (
                        not fits_dense(table, scratch, needed)
                        or cells + needed > len(scratch.counts)
                        or (variables[addition, FIRST_WORD] < 0)
                        != (variables[lists[BATCH, 0], FIRST_WORD] < 0)
                    ):
                        break
                    dense = fits_dense(table, scratch, needed)
                    cells += np.int64(needed) if dense else 0
                    lists[BATCH, size], lists[PLACE, size] = addition, place
                    size += 1
            place += 1
        if size > 0 and dense:
            context[len(parents)] = child
            count_batch(table, scratch, context[: len(parents) + 1], size)

        for member in range(size):
            variable = lists[BATCH, member]
            states = variables[variable, STATES]
            inner = outer = statistic.parameter
            if statistic.kind == BDEU:
                inner, outer = inner / (strata * states * child_states), outer / (strata * states)
            if dense:
                joint = margin = 0
                for stratum in range(np.int64(strata)):
                    first = lists[START, member] + stratum * child_states * states
                    for state in range(states):
                        rows = 0
                        for child_state in range(child_states):
                            count = scratch.counts[np.uint64(first + child_state * states + state)]
                            rows += count
                            joint += _cell(statistic, count, inner)
                        margin += _margin_cell(statistic, rows, outer, child_states)
            else:
                context[len(parents)], context[len(parents) + 1] = variable, child
                family = context[: len(parents) + 2]
                joint, margin = _sums_by_sorting(table, scratch, statistic, family, inner, outer)
            terms[lists[PLACE, member]] = joint - margin
            if cached:
                key_low, key_high = variables[variable, KEY_LOW], variables[variable, KEY_HIGH]
                remember(cache, joint_low ^ key_low, joint_high ^ key_high, joint)
                remember(cache, low ^ key_low, high ^ key_high, margin)


@inlined
def family_term(table: Table, scratch: Scratch, statistic: Statistic, child: int, parents: np.ndarray) -> int:
    """One family's term. Overwrites the first of `scratch.terms`."""
    rest = max(len(parents) - 1, 0)
    last = scratch.sets[LAST, :1]
    last[0] = parents[rest] if len(parents) > 0 else len(table.variables) - 1
    family_terms(table, scratch, statistic, child, parents[:rest], last, scratch.terms)
    return scratch.terms[0]
