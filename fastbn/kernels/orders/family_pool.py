"""Order search on a pool of scored families, with no counting.

A family is a mask over its child's candidate parents. Each child's families are sorted by falling score,
so its best parents under an order are the first family that holds earlier nodes only. A family that does
not beat all its subsets could never be chosen and is not kept, which leaves the empty family last.
"""

from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.bits import VECTOR_WORDS, lowest_bit, subsets
from fastbn.kernels.jit import at, inlined, kernel, signed
from fastbn.kernels.orders.sliding import Links, earlier_candidates, slide


class Pool(NamedTuple):
    """A row for each child."""

    candidates: np.ndarray
    slots: np.ndarray  # how many candidates are in use
    used: np.ndarray  # a mask of those that some family holds; no other's place in the order matters
    masks: np.ndarray  # read a vector at a time, so each row has VECTOR_WORDS to spare
    scores: np.ndarray
    sizes: np.ndarray  # how many families are in use


@kernel
def offer(pool: Pool, children: np.ndarray, masks: np.ndarray, scores: np.ndarray, tolerance: float) -> None:
    """Put families in the pool, which has room for them all."""
    for item in range(len(children)):
        child, mask, score = children[item], masks[item], scores[item]
        known, worth, size = pool.masks[child], pool.scores[child], pool.sizes[child]
        place = 0
        while place < size and worth[place] >= score - tolerance and known[place] & ~mask != 0:
            place += 1
        if place < size and worth[place] >= score - tolerance:
            continue
        kept = place
        for entry in range(place, size):
            next_mask, next_score = known[entry], worth[entry]
            if next_mask & masks[item] != masks[item]:
                known[kept], worth[kept] = mask, score
                mask, score = next_mask, next_score
                kept += 1
        known[kept], worth[kept] = mask, score
        pool.sizes[child], pool.used[child] = kept + 1, 0
        for entry in range(kept + 1):
            pool.used[child] |= known[entry]


@inlined
def _first_within(masks: np.ndarray, child: int, entry: int, allowed: int) -> int:
    while subsets(masks, child, entry, allowed) == 0:
        entry += VECTOR_WORDS
    return entry + lowest_bit(subsets(masks, child, entry, allowed))


class Chain(NamedTuple):
    """One order under annealing, the graph that it gives, and the best graph that it has led to."""

    keys: np.ndarray
    masks: np.ndarray  # (2, nodes): each node's family in the BEST graph and in the LATEST
    scores: np.ndarray  # the same for their scores
    work: np.ndarray  # WORK_ROWS rows of scratch
    crossings: np.ndarray
    random: np.ndarray


BEST, LATEST = range(2)
WORK_ROWS = 7


@kernel
def anneal_order(pool: Pool, watchers: Links, tied: Links, chain: Chain, temperatures: np.ndarray) -> None:
    """Slide every node once at each temperature, and make the order's best graph the LATEST.

    `watchers` lists who uses a node as a candidate.
    """
    masks, scores, keys, crossings = pool.masks, pool.scores, chain.keys, chain.crossings
    # Each node's family, its earlier candidates, and its family if the sliding node changed sides.
    chosen, earlier, crossed = chain.work[0], chain.work[1], chain.work[2]
    for node in range(len(keys)):
        earlier[node] = earlier_candidates(keys, pool.candidates, node, pool.used[node], keys[node])
        chosen[node] = _first_within(masks, node, 0, earlier[node])
    for temperature in temperatures:
        for node in range(len(keys)):
            # Coming from the far right, the node's best family changes each time it passes a parent.
            count, entry, allowed = 0, 0, pool.used[node]
            while masks[node, entry] != 0:
                last, members = -np.inf, masks[node, entry]
                while members != 0:
                    last = max(last, keys[at(pool.candidates[node, at(lowest_bit(members))])])
                    members &= members - 1
                allowed = earlier_candidates(keys, pool.candidates, node, allowed, last)
                fallback = _first_within(masks, node, entry, allowed)
                crossings[count, 0], crossings[count, 1] = last, scores[node, entry] - scores[node, fallback]
                count, entry = count + 1, fallback

            # Any other node's family depends only on which side of it this one is.
            first, end = at(watchers.starts[node]), at(watchers.starts[node + 1])
            for link in range(first, end):
                other, bit = watchers.nodes[link], 1 << watchers.slots[link]
                entry = chosen[other]
                start = entry if earlier[other] & bit else 0
                crossed[other] = _first_within(masks, signed(other), start, earlier[other] ^ bit)
                if crossed[other] != entry:
                    crossings[count, 0] = keys[other]
                    crossings[count, 1] = -abs(scores[other, entry] - scores[other, crossed[other]])
                    count += 1

            key = keys[node] = slide(keys, node, crossings, count, tied, temperature, chain.random)
            earlier[node] = earlier_candidates(keys, pool.candidates, node, pool.used[node], key)
            chosen[node] = _first_within(masks, node, 0, earlier[node])
            for link in range(first, end):
                other, slot = watchers.nodes[link], watchers.slots[link]
                passed = signed(key < keys[other]) ^ (earlier[other] >> slot & 1)
                earlier[other] ^= passed << slot
                chosen[other] = crossed[other] if passed else chosen[other]
    for node in range(len(keys)):
        chain.masks[LATEST, node], chain.scores[LATEST, node] = (
            masks[node, chosen[node]],
            scores[node, chosen[node]],
        )
