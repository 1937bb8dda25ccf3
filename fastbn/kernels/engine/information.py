"""Conditional mutual information, and the degrees of freedom of its G-squared test."""

import numpy as np

from fastbn.kernels.engine.arrays import ADDITIONS, BATCH, CONTEXT, STATES, Scratch, Table, length
from fastbn.kernels.engine.counting import count_batch
from fastbn.kernels.engine.sparse import split_groups
from fastbn.kernels.engine.statistics import Statistic, family_terms
from fastbn.kernels.jit import kernel, signed


@kernel
def dependences(
    table: Table,
    scratch: Scratch,
    statistic: Statistic,
    xs: np.ndarray,
    ys: np.ndarray,
    given: np.ndarray,
    values: np.ndarray,
) -> None:
    """N I(x; y | given) for each row, in the statistic's fixed point.

    It is what y adds to the likelihood of x given the rest, so rows in a run with the same x and
    conditions are counted together.
    """
    additions, first = scratch.sets[ADDITIONS], 0
    while first < len(xs):
        size, end, same = length(given, first), first, True
        while same:
            additions[end - first] = ys[end]
            end += 1
            same = end < len(xs) and end - first < len(additions) - 1 and xs[end] == xs[first]
            for place in range(min(size + 1, given.shape[1]) if same else 0):
                same &= given[end, place] == given[first, place]
        run = end - first
        additions[run] = len(table.variables) - 1
        conditions = given[first, :size]
        family_terms(table, scratch, statistic, signed(xs[first]), conditions, additions[: run + 1])
        for row in range(run):
            values[first + row] = max(scratch.terms[row] - scratch.terms[run], 0)
        first = end


@kernel
def adjusted_degrees(
    table: Table, scratch: Scratch, xs: np.ndarray, ys: np.ndarray, given: np.ndarray, degrees: np.ndarray
) -> None:
    """Sum (states of x seen - 1)(states of y seen - 1) over the strata that occur, for each row."""
    context, counts = scratch.sets[CONTEXT], scratch.counts
    for test in range(len(xs)):
        x, y, size = xs[test], ys[test], length(given, test)
        x_states, y_states, strata = table.variables[x, STATES], table.variables[y, STATES], 1.0
        for place in range(size):
            context[place] = given[test, place]
            strata *= table.variables[context[place], STATES]
        total = 0
        if strata * x_states * y_states <= table.most_cells:
            context[size], scratch.lists[BATCH, 0] = x, y
            count_batch(table, scratch, context[: size + 1], 1)
            for stratum in range(signed(strata)):
                first, x_seen, y_seen = stratum * x_states * y_states, 0, 0
                # Each row of the stratum is folded into the first, which ends as the margin of y.
                for x_state in range(x_states):
                    rows = 0
                    for y_state in range(y_states):
                        rows += counts[first + x_state * y_states + y_state]
                        counts[first + y_state] |= counts[first + x_state * y_states + y_state]
                    x_seen += rows > 0
                for y_state in range(y_states):
                    y_seen += counts[first + y_state] > 0
                total += max(x_seen - 1, 0) * (y_seen - 1)
        else:
            stratum_of, groups, x_degrees = scratch.rows[0], scratch.rows[1], scratch.rows[2]
            seen = split_groups(table, stratum_of, 0, context[:size], counts)
            for stratum in range(seen):
                x_degrees[stratum] = -1
            for side in range(2):
                for row in range(len(groups)):
                    groups[row] = stratum_of[row]
                context[0] = y if side else x
                split_groups(table, groups, seen, context[:1], counts)
                # A group's first row is the first in its stratum with that state.
                newest = -1
                for row in range(len(groups)):
                    if groups[row] > newest:
                        newest += 1
                        total += side * x_degrees[stratum_of[row]]
                        x_degrees[stratum_of[row]] += 1 - side
            for stratum in range(seen):
                total -= x_degrees[stratum]
        degrees[test] = total
