"""Sliding one node through an order, for order search and for annealing with no order.

An order is a real key for each node, so a move changes one number. The caller prices the crossings: for
each node that matters, what the objective gains when the sliding node passes it from left to right.
"""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.jit import at, inlined, signed, subroutine


class Links(NamedTuple):
    """A list for each node, end to end."""

    starts: np.ndarray
    nodes: np.ndarray
    slots: np.ndarray  # for watchers, the owner's slot among that node's candidates; for ties, 1 for a parent


@inlined
def uniform(random: np.ndarray) -> float:
    """The next number on [0, 1) from a xorshift generator, whose state is one unsigned word, not zero."""
    word = random[0] ^ (random[0] << np.uint64(13))
    word ^= word >> np.uint64(7)
    word = random[0] = word ^ (word << np.uint64(17))
    return signed(word >> np.uint64(11)) * 2.0**-53


@inlined
def earlier_candidates(keys: np.ndarray, candidates: np.ndarray, node: int, among: int, key: float) -> int:
    """Of a mask of the node's candidates, those whose key is below `key`."""
    mask = 0
    while among != 0:
        slot, among = lowest_bit(among), among & among - 1
        mask |= signed(keys[at(candidates[at(node), at(slot)])] < key) << slot
    return mask


@subroutine
def slide(
    keys: np.ndarray,
    node: int,
    crossings: np.ndarray,
    count: int,
    tied: Links,
    temperature: float,
    random: np.ndarray,
) -> float:
    """Draw the node's new key, giving each gap between crossings the weight exp(objective / temperature).

    The first `count` rows of `crossings` are (key, gain); they and two more rows are overwritten. The
    node passes none that a required arc ties it to.
    """
    low, high = -1.0, float(len(keys))
    for other in tied.nodes[tied.starts[node] : tied.starts[node + 1]]:
        if keys[other] < keys[node]:
            low = max(low, keys[other])
        else:
            high = min(high, keys[other])
    gaps = 0
    for row in range(count):
        key, gain = crossings[row, 0], crossings[row, 1]
        if low < key < high:
            place = gaps
            while place > 0 and crossings[place - 1, 0] > key:
                crossings[place, 0], crossings[place, 1] = crossings[place - 1, 0], crossings[place - 1, 1]
                place -= 1
            crossings[place, 0], crossings[place, 1] = key, gain
            gaps += 1
    crossings[gaps, 0], crossings[gaps, 1] = high, 0.0

    # Each row becomes the gap that its key ends: first the objective there, then the running weight.
    objective, best, start = 0.0, -np.inf, low
    for gap in range(gaps + 1):
        gain = crossings[gap, 1]
        crossings[gap, 1] = objective if crossings[gap, 0] > start else -np.inf
        objective, best, start = objective + gain, max(best, crossings[gap, 1]), crossings[gap, 0]
    total = 0.0
    for gap in range(gaps + 1):
        exponent = (crossings[gap, 1] - best) / temperature
        if exponent > -12.0:
            total += math.exp(exponent) if exponent < 0.0 else 1.0
        crossings[gap, 1] = total
    gap, choice = 0, uniform(random) * total
    while gap < gaps and crossings[gap, 1] <= choice:
        gap += 1
    start = crossings[gap - 1, 0] if gap > 0 else low
    key = start + uniform(random) * (crossings[gap, 0] - start)
    return key if start < key < crossings[gap, 0] else keys[node]
