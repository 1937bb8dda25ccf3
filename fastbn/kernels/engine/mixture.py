"""A family's marginal likelihood, averaged over several Dirichlet priors for the rows of its table.

A cell of n rows, to which a prior gives the strength a, adds ln Gamma(a + n) - ln Gamma(a). A whole row of
the table takes the same away, for the sum of its cells' strengths. One pass sums this for every prior.
"""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.jit import at, inlined, kernel, signed

PRIORS = 12
# Counts from here on can do without a table.
STIRLING_FROM = 32


class Mixture(NamedTuple):
    """Cells that the priors treat alike are of one sort, and so are rows."""

    starts: np.ndarray  # where each child's entries are in `sorts`
    sorts: np.ndarray  # for each child, the sort of its rows, and then that of each state's cells
    strengths: np.ndarray  # (sorts, 2, PRIORS): each prior's a, and ln Gamma(a)
    tabulated: np.ndarray  # (sorts, counts, PRIORS): what small counts add, in fixed point
    log_weights: np.ndarray  # (children, PRIORS)


NO_MIXTURE = Mixture(
    np.empty(0, np.int64),
    np.empty(0, np.int64),
    np.empty((0, 2, 0)),
    np.empty((0, 0, 0), np.int64),
    np.empty((0, 0)),
)


@kernel
def tabulate_mixture(mixture: Mixture, scale: float) -> None:
    """Fill `Mixture.tabulated`."""
    for sort in range(len(mixture.tabulated)):
        for prior in range(PRIORS):
            total = 0.0
            for count in range(mixture.tabulated.shape[1]):
                mixture.tabulated[sort, count, prior] = signed(np.rint(total * scale))
                total += math.log(mixture.strengths[sort, 0, prior] + count)


@inlined
def add_cell(mixture: Mixture, sort: int, count: int, sign: int, scale: float, sums: np.ndarray) -> None:
    """Add to each prior's sum what a cell adds, or with a sign of -1 a row."""
    if count < mixture.tabulated.shape[1]:
        for prior in range(PRIORS):
            sums[prior] += sign * mixture.tabulated[at(sort), at(count), prior]
        return
    for prior in range(PRIORS):
        x = mixture.strengths[at(sort), 0, prior] + count
        stirling = (x - 0.5) * math.log(x) - x + 0.9189385332046728 + (1 / 12 - 1 / (360 * x * x)) / x
        sums[prior] += sign * signed(np.rint((stirling - mixture.strengths[at(sort), 1, prior]) * scale))


@inlined
def average(log_weights: np.ndarray, scale: float, sums: np.ndarray) -> int:
    """The logarithm of the weighted mean of the priors' likelihoods, in fixed point."""
    best, total, unit = -np.inf, 0.0, 1.0 / scale
    for prior in range(PRIORS):
        best = max(best, sums[prior] * unit + log_weights[prior])
    for prior in range(PRIORS):
        below = sums[prior] * unit + log_weights[prior] - best
        if below > -30.0:
            total += math.exp(below)
    return signed(np.rint((best + math.log(total)) * scale))
