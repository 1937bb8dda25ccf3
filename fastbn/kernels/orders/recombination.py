"""Keeping the better of two graphs region by region.

Two runs of annealing each get different parts of a large graph right. Nodes joined by arcs that the two
graphs point opposite ways must change together and form a region; regions are otherwise independent,
but for the longer cycles that a mixture can close.
"""

import numpy as np

from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.jit import kernel, signed, subroutine
from fastbn.kernels.orders.family_pool import BEST, LATEST, Chain
from fastbn.kernels.orders.sliding import Links, uniform

# Rows of Chain.work
REGION, NEXT, MIXED, VISIT, PATH, LEFT, LINK = range(7)
MAX_MERGES = 8


@subroutine
def _sort(candidates: np.ndarray, tied: Links, chain: Chain) -> int:
    """Set the keys to a random topological order of the MIXED graph and return -1, if it is acyclic.

    Otherwise return a node of a cycle whose arc there is not in the LATEST graph.
    """
    work, keys, n = chain.work, chain.keys, len(chain.keys)
    for node in range(n):
        other = signed(uniform(chain.random) * (node + 1))
        work[VISIT, node] = work[VISIT, other]
        work[VISIT, other] = node
        keys[node] = -2.0  # unseen; -1 while on the path
    placed = 0
    for start in range(n):
        node, depth = work[VISIT, start], -1
        while depth >= 0 or keys[node] == -2.0:
            if keys[node] == -1.0:
                # The lowest bit LEFT of each node on the path is the arc being followed.
                while work[LEFT, depth] & -work[LEFT, depth] & ~chain.masks[LATEST, work[PATH, depth]] == 0:
                    depth -= 1
                return work[PATH, depth]
            if keys[node] == -2.0:
                depth += 1
                keys[node] = -1.0
                work[PATH, depth], work[LEFT, depth], work[LINK, depth] = (
                    node,
                    work[MIXED, node],
                    tied.starts[node],
                )
            elif work[LEFT, depth] != 0:
                work[LEFT, depth] &= work[LEFT, depth] - 1
            child = work[PATH, depth]
            if work[LEFT, depth] != 0:
                node = signed(candidates[child, lowest_bit(work[LEFT, depth])])
                continue
            link = work[LINK, depth]
            while link < tied.starts[child + 1] and not tied.slots[link]:
                link += 1
            if link < tied.starts[child + 1]:
                node, work[LINK, depth] = signed(tied.nodes[link]), link + 1
            else:
                node, keys[child] = child, placed
                placed, depth = placed + 1, depth - 1
    return -1


@subroutine
def _join(work: np.ndarray, node: int, other: int) -> None:
    """Merge two regions. Each is a ring of NEXT, with one member's number as everyone's REGION."""
    label = work[REGION, other]
    if label != work[REGION, node]:
        member = other
        while work[REGION, member] == label:
            work[REGION, member] = work[REGION, node]
            member = work[NEXT, member]
        work[NEXT, node], work[NEXT, other] = work[NEXT, other], work[NEXT, node]


@kernel
def recombine(candidates: np.ndarray, tied: Links, chain: Chain, tolerance: float) -> None:
    """Let the BEST graph take each region that the LATEST does better, and set the keys to an order of it."""
    masks, scores, work, n = chain.masks, chain.scores, chain.work, len(chain.keys)
    lead = 0.0
    for node in range(n):
        lead += scores[LATEST, node] - scores[BEST, node]
    for node in range(n):
        # On a tie the latest graph takes over, so that the search drifts among equivalent graphs.
        if lead > -tolerance:
            masks[BEST, node], masks[LATEST, node] = masks[LATEST, node], masks[BEST, node]
            scores[BEST, node], scores[LATEST, node] = scores[LATEST, node], scores[BEST, node]
        work[REGION, node], work[NEXT, node], work[MIXED, node] = node, node, masks[BEST, node]
    for node in range(n):
        gained = masks[LATEST, node] & ~masks[BEST, node]
        while gained != 0:
            parent = signed(candidates[node, lowest_bit(gained)])
            gained &= gained - 1
            lost = masks[BEST, parent] & ~masks[LATEST, parent]
            while lost != 0:
                if candidates[parent, lowest_bit(lost)] == node:
                    _join(work, node, parent)
                lost &= lost - 1

    for first in range(n):
        if work[REGION, first] != first or masks[BEST, first] == masks[LATEST, first]:
            continue
        source = BEST
        for _ in range(MAX_MERGES):
            gain, node = 0.0, first
            while True:
                gain += scores[LATEST, node] - scores[BEST, node]
                work[MIXED, node] = masks[LATEST, node]
                node = work[NEXT, node]
                if node == first:
                    break
            if gain <= tolerance:
                break
            culprit = _sort(candidates, tied, chain)
            if culprit < 0:
                source = LATEST
                break
            _join(work, first, culprit)
        node = first
        while True:
            work[MIXED, node] = masks[BEST, node] = masks[source, node]
            scores[BEST, node] = scores[source, node]
            node = work[NEXT, node]
            if node == first:
                break
    _sort(candidates, tied, chain)
