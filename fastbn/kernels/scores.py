"""Family scores: a family's term, less a penalty that depends on the size of its table."""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.jit import inlined, kernel, subroutine
from fastbn.kernels.layout import ADDITIONS, NOBODY, STATES, SUBSET, Scratch, Table
from fastbn.kernels.statistics import MAX_CELLS, Statistic, family_term, family_terms


class Penalty(NamedTuple):
    """What a score charges for a family's table."""

    per_parameter: float  # ln(N)/2 for BIC, 1 for AIC
    regret_rows: float  # N for qNML, else 0


@subroutine
def _regret(rows: float, cells: float) -> float:
    """The multinomial regret, by the Szpankowski-Weinberger approximation (Silander et al. 2018)."""
    if cells <= 1.0:
        return 0.0
    ratio = cells / rows
    excess = 2.0 / ratio / (1.0 + math.sqrt(1.0 + 4.0 / ratio))
    main = math.log(ratio) + (ratio + 2.0) * math.log1p(excess) - 1.0 / (1.0 + excess)
    return rows * main - 0.5 * math.log(1.0 + excess + 2.0 / ratio)


@inlined
def charge(penalty: Penalty, strata: float, states: int) -> float:
    """The penalty of a child of `states` states under `strata` configurations of its parents."""
    if penalty.regret_rows > 0.0:
        return _regret(penalty.regret_rows, strata * states) - _regret(penalty.regret_rows, strata)
    return penalty.per_parameter * strata * (states - 1)


@inlined
def configurations(variables: np.ndarray, members: np.ndarray) -> float:
    """The product of the members' numbers of states."""
    product = 1.0
    for member in members:
        product = min(product * variables[member, STATES], MAX_CELLS)
    return product


@kernel
def neighbour_scores(
    table: Table,
    scratch: Scratch,
    statistic: Statistic,
    penalty: Penalty,
    children: np.ndarray,
    parents: np.ndarray,
    changes: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Score each family, a row of `children` and `parents`, after each change in its row of `changes`.

    A parent is dropped, the child changes nothing, NOBODY scores minus infinity, and any other variable
    is added.
    """
    variables, subset = table.variables, scratch.sets[SUBSET]
    additions, terms = scratch.sets[ADDITIONS, : changes.shape[1]], scratch.terms
    for family in range(len(children)):
        child, size = np.int64(children[family]), 0
        while size < parents.shape[1] and parents[family, size] != NOBODY:
            size += 1
        members, states = parents[family, :size], variables[child, STATES]
        for place in range(len(additions)):
            change = changes[family, place]
            inside = change == child
            for member in members:
                inside |= member == change
            additions[place] = NOBODY if inside else change
            scores[family, place] = -np.inf
            if inside:
                kept = 0
                for member in members:
                    subset[kept] = member
                    kept += member != change
                term = family_term(table, scratch, statistic, child, subset[:kept])
                strata = configurations(variables, subset[:kept])
                scores[family, place] = term / statistic.scale - charge(penalty, strata, states)
        family_terms(table, scratch, statistic, child, members, additions, terms)
        strata = configurations(variables, members)
        for place in range(len(additions)):
            if additions[place] != NOBODY:
                cost = charge(penalty, strata * variables[additions[place], STATES], states)
                scores[family, place] = terms[place] / statistic.scale - cost
