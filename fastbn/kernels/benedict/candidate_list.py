"""The upkeep of BENEDICT's pairs and candidates between evaluations.

Each step is a few short loops. They are compiled because a small search makes thousands of them.
"""

import numpy as np

from fastbn.kernels.benedict.discrepancy import (
    ANCESTRAL,
    BOUND,
    EXACT,
    HEAD,
    OPEN,
    PAIR,
    TAIL,
    UNMARKED,
    UNTESTED,
    Pairs,
    affected_pairs,
)
from fastbn.kernels.engine.arrays import NOBODY, STATES
from fastbn.kernels.jit import inlined, kernel, signed


@inlined
def _move_row(candidates: np.ndarray, source: int, target: int) -> None:
    for column in range(candidates.shape[1]):
        candidates[target, column] = candidates[source, column]


@kernel
def list_candidates(nodes: np.ndarray, optional: np.ndarray, room: np.ndarray, candidates: np.ndarray) -> int:
    """List the pairs whose arc is optional and whose later node has room. Returns their number."""
    count = 0
    for pair in range(nodes.shape[1]):
        head, tail = nodes[0, pair], nodes[1, pair]
        if optional[head, tail] and room[head] > 0:
            candidates[count, TAIL], candidates[count, HEAD], candidates[count, PAIR] = tail, head, pair
            count += 1
    return count


@kernel
def store_terms(pairs: Pairs, chosen: np.ndarray, sets: np.ndarray, dependences: np.ndarray) -> int:
    """Keep the chosen pairs' new separators and dependences. Returns how much their terms rose."""
    rise = 0
    for item in range(len(chosen)):
        pair = chosen[item]
        for place in range(sets.shape[1]):
            pairs.sets[pair, place] = sets[item, place]
        term = signed(np.rint(dependences[item] * pairs.weights[pair]))
        rise += term - pairs.terms[pair]
        pairs.dependences[pair], pairs.terms[pair] = dependences[item], term
        pairs.flags[pair] |= UNTESTED
    return rise


@kernel
def drop_independent(
    variables: np.ndarray, pairs: Pairs, candidates: np.ndarray, critical: np.ndarray
) -> tuple[int, int]:
    """Drop untested candidates whose dependence is under the `critical` one for their full degrees.

    Returns how many are kept, at the front, and how many of those have more degrees than `critical` covers.
    """
    kept = untested = 0
    for row in range(len(candidates)):
        tail, head, pair = candidates[row, TAIL], candidates[row, HEAD], candidates[row, PAIR]
        if pairs.flags[pair] & UNTESTED:
            degrees = (variables[tail, STATES] - 1.0) * (variables[head, STATES] - 1.0)
            for variable in pairs.sets[pair]:
                degrees *= 1 if variable == NOBODY else variables[variable, STATES]
            if degrees < len(critical):
                pairs.flags[pair] ^= UNTESTED
                if pairs.dependences[pair] < critical[signed(degrees)]:
                    continue
            else:
                untested += 1
        _move_row(candidates, row, kept)
        kept += 1
    return kept, untested


@kernel
def rank_candidates(candidates: np.ndarray, terms: np.ndarray, keys: np.ndarray) -> None:
    """Give the least keys to the candidates that promise most: their gain if known, else their term."""
    for row in range(len(candidates)):
        keys[row] = -(candidates[row, BOUND] if candidates[row, EXACT] else terms[candidates[row, PAIR]])


@kernel
def winner(candidates: np.ndarray, tolerance: int) -> int:
    """The row of the first pair whose candidate gains within `tolerance` of the most."""
    least = candidates[0, BOUND] - tolerance
    for row in range(len(candidates)):
        least = max(least, candidates[row, BOUND] - tolerance)
    first = -1
    for row in range(len(candidates)):
        if candidates[row, BOUND] >= least and (first < 0 or candidates[row, PAIR] < candidates[first, PAIR]):
            first = row
    return first


@kernel
def close_pair(
    pairs: Pairs, candidates: np.ndarray, row: int, full: bool, version: int, affected: np.ndarray
) -> tuple[int, int]:
    """Note that a candidate became an arc. Returns how many are kept, and how many pairs it `affected`.

    If its head is now `full`, all other candidates into it go too.
    """
    tail, head, own = candidates[row, TAIL], candidates[row, HEAD], candidates[row, PAIR]
    pairs.flags[own] ^= OPEN
    pairs.terms[own] = count = kept = 0
    for place in range(affected_pairs(pairs.sides, tail, head, affected)):
        affected[count] = affected[place]
        count += affected[place] != own
    for pair in range(len(pairs.terms)):
        if pairs.sides[ANCESTRAL, head, pair >> 6] >> (pair & 63) & 1:
            pairs.flags[pair] |= UNMARKED
            pairs.versions[pair] = version
    for other in range(len(candidates)):
        if other != row and not (full and candidates[other, HEAD] == head):
            _move_row(candidates, other, kept)
            kept += 1
    return kept, count
