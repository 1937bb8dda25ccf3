"""Family scores: a family's term, less a penalty that depends on the size of its table."""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.arrays import ADDITIONS, NOBODY, PARENTS, STATES, Scratch, Table, length
from fastbn.kernels.engine.statistics import MAX_CELLS, Statistic, family_terms
from fastbn.kernels.jit import inlined, kernel, signed, subroutine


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
    variables, kept, additions = table.variables, scratch.sets[PARENTS], scratch.sets[ADDITIONS]
    width = changes.shape[1]
    for family in range(len(children)):
        child, count = signed(children[family]), length(parents, family)
        # Each change that is no addition is scored as its family's last parent added to the rest. One more
        # turn then scores the additions together.
        for turn in range(width + 1):
            change = changes[family, turn] if turn < width else child
            size, inside = 0, change == child
            for place in range(count):
                kept[size] = parents[family, place]
                inside |= kept[size] == change
                size += kept[size] != change
            first, end = 0, width
            if turn < width:
                additions[turn], scores[family, turn] = change, -np.inf
                if not inside:
                    continue
                additions[turn] = kept[size - 1] if size > 0 else len(variables) - 1
                first, end, size = turn, turn + 1, max(size - 1, 0)
            family_terms(table, scratch, statistic, child, kept[:size], additions[first:end])
            strata = configurations(variables, kept[:size])
            for place in range(first, end):
                if additions[place] != NOBODY:
                    cost = charge(
                        penalty, strata * variables[additions[place], STATES], variables[child, STATES]
                    )
                    scores[family, place] = scratch.terms[place - first] / statistic.scale - cost
                    additions[place] = NOBODY
