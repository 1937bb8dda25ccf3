"""Sums over the orders of a block of a few nodes. A set of its members is a mask of their places in it."""

import math

import numpy as np

from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.jit import inlined, subroutine
from fastbn.kernels.orders.sliding import uniform

# A term this far below another, in logarithms, adds under a millionth to it.
NEGLIGIBLE = -14.0


@inlined
def _log_sum(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log(1.0 + math.exp(low - high)) if low - high > NEGLIGIBLE else high


@subroutine
def sum_over_orders(size: int, weights: np.ndarray, totals: np.ndarray) -> None:
    """Sum the block's graphs, each once for every order that it fits. All weights are logarithms.

    `weights[i, S]` comes as the weight of member i's families that descend from exactly the members S, and
    becomes that of those that descend from no others. `totals[S]` is set to the sum with S placed first.
    """
    for member in range(size):
        for other in range(size):
            if other != member:
                rest = ((1 << size) - 1) ^ (1 << member) ^ (1 << other)
                without = rest
                while without >= 0:
                    within = without | 1 << other
                    weights[member, within] = _log_sum(weights[member, within], weights[member, without])
                    without = (without - 1) & rest if without else -1
    totals[0] = 0.0
    for placed in range(1, 1 << size):
        total, left = -np.inf, placed
        while left != 0:
            last, left = lowest_bit(left), left & left - 1
            earlier = placed ^ 1 << last
            total = _log_sum(total, totals[earlier] + weights[last, earlier])
        totals[placed] = total


@subroutine
def draw_last(placed: int, weights: np.ndarray, totals: np.ndarray, random: np.ndarray) -> int:
    """Draw which of the placed members comes last, after `sum_over_orders`."""
    choice, left, last = uniform(random), placed, -1
    while left != 0 and choice >= 0.0:
        member, left = lowest_bit(left), left & left - 1
        earlier = placed ^ 1 << member
        share = math.exp(totals[earlier] + weights[member, earlier] - totals[placed])
        if share > 0.0:
            choice, last = choice - share, member
    return last


@subroutine
def count_orders(size: int, needs: np.ndarray, counts: np.ndarray) -> float:
    """The number of orders in which each member i comes after all of `needs[i]`."""
    counts[0] = 1.0
    for placed in range(1, 1 << size):
        count, left = 0.0, placed
        while left != 0:
            last, left = lowest_bit(left), left & left - 1
            count += counts[placed ^ 1 << last] if needs[last] & ~placed == 0 else 0.0
        counts[placed] = count
    return counts[(1 << size) - 1]
