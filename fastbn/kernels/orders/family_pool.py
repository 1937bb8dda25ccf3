"""Order search on a pool of scored families, with no counting.

A family is a mask over its child's candidate parents. Each child's families are sorted by falling score,
so its best parents under an order are the first family that holds earlier nodes only. A family that does
not beat all its subsets could never be chosen and is not kept, which leaves the empty family last.
"""

from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.bits import VECTOR_WORDS, lowest_bit, subsets
from fastbn.kernels.jit import at, inlined, kernel, signed
from fastbn.kernels.orders.sliding import GAIN, KEY, Links, earlier_candidates, slide


class Pool(NamedTuple):
    """A row for each child."""

    candidates: np.ndarray
    slots: np.ndarray  # how many candidates are in use
    used: np.ndarray  # a mask of those that some family holds; no other's place in the order matters
    masks: np.ndarray  # read a vector at a time, so each row has VECTOR_WORDS to spare
    scores: np.ndarray
    sizes: np.ndarray  # how many families are in use


@inlined
def _insert(pool: Pool, child: int, place: int, family: int, score: float) -> None:
    """Put a family at its place. The worse ones move back by one, but for its supersets, which go."""
    masks, scores = pool.masks[child], pool.scores[child]
    mask, kept = family, place
    for entry in range(place, pool.sizes[child]):
        next_mask, next_score = masks[entry], scores[entry]
        if next_mask & family != family:
            masks[kept], scores[kept] = mask, score
            mask, score = next_mask, next_score
            kept += 1
    masks[kept], scores[kept] = mask, score
    pool.sizes[child], pool.used[child] = kept + 1, 0
    for entry in range(kept + 1):
        pool.used[child] |= masks[entry]


@kernel
def offer(pool: Pool, children: np.ndarray, masks: np.ndarray, scores: np.ndarray, tolerance: float) -> None:
    """Put in the pool, which has room for them all, the families that beat their subsets there."""
    for item in range(len(children)):
        child, mask, score = children[item], masks[item], scores[item]
        place, beaten = 0, False
        while not beaten and place < pool.sizes[child] and pool.scores[child, place] >= score - tolerance:
            beaten = pool.masks[child, place] & ~mask == 0
            place += 1
        if not beaten:
            _insert(pool, child, place, mask, score)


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
    choices: np.ndarray  # the rows named below
    crossings: np.ndarray
    random: np.ndarray


BEST, LATEST = range(2)
# Rows of Chain.choices: each node's entry in the pool, its earlier candidates, and the entry that it would
# take if the sliding node changed sides.
CHOSEN, EARLIER, CROSSED = range(3)


@inlined
def _choose(pool: Pool, chain: Chain, node: int) -> None:
    """Give the node its best family under the order."""
    earlier = earlier_candidates(chain.keys, pool.candidates, node, pool.used[node], chain.keys[node])
    chain.choices[EARLIER, node] = earlier
    chain.choices[CHOSEN, node] = _first_within(pool.masks, node, signed(0), earlier)


@inlined
def _price_parents(pool: Pool, chain: Chain, node: int) -> int:
    """List the crossings at which the node's best family loses a parent, coming from the far right."""
    count, entry, allowed = 0, signed(0), pool.used[node]
    while pool.masks[node, entry] != 0:
        last, members = -np.inf, pool.masks[node, entry]
        while members != 0:
            last = max(last, chain.keys[at(pool.candidates[node, at(lowest_bit(members))])])
            members &= members - 1
        allowed = earlier_candidates(chain.keys, pool.candidates, node, allowed, last)
        fallback = _first_within(pool.masks, node, entry, allowed)
        chain.crossings[count, KEY] = last
        chain.crossings[count, GAIN] = pool.scores[node, entry] - pool.scores[node, fallback]
        count, entry = count + 1, fallback
    return count


@inlined
def _price_watchers(pool: Pool, watchers: Links, chain: Chain, node: int, count: int) -> int:
    """List the crossings of the nodes whose family depends on which side of them this one is."""
    chosen, earlier, crossed = chain.choices[CHOSEN], chain.choices[EARLIER], chain.choices[CROSSED]
    for link in range(at(watchers.starts[node]), at(watchers.starts[node + 1])):
        other, bit = watchers.nodes[link], 1 << watchers.slots[link]
        entry = chosen[other]
        start = entry if earlier[other] & bit else 0
        crossed[other] = _first_within(pool.masks, signed(other), start, earlier[other] ^ bit)
        if crossed[other] != entry:
            chain.crossings[count, KEY] = chain.keys[other]
            chain.crossings[count, GAIN] = -abs(
                pool.scores[other, entry] - pool.scores[other, crossed[other]]
            )
            count += 1
    return count


@inlined
def _update_watchers(watchers: Links, chain: Chain, node: int) -> None:
    """Those that the node has passed take the families that were priced."""
    chosen, earlier, crossed = chain.choices[CHOSEN], chain.choices[EARLIER], chain.choices[CROSSED]
    key = chain.keys[node]
    for link in range(at(watchers.starts[node]), at(watchers.starts[node + 1])):
        other, slot = watchers.nodes[link], watchers.slots[link]
        passed = signed(key < chain.keys[other]) ^ (earlier[other] >> slot & 1)
        earlier[other] ^= passed << slot
        chosen[other] = crossed[other] if passed else chosen[other]


@kernel
def anneal_order(pool: Pool, watchers: Links, tied: Links, chain: Chain, temperatures: np.ndarray) -> None:
    """Slide every node once at each temperature, and make the order's best graph the LATEST.

    `watchers` lists who uses a node as a candidate.
    """
    keys = chain.keys
    for node in range(len(keys)):
        _choose(pool, chain, node)
    for temperature in temperatures:
        for node in range(len(keys)):
            count = _price_watchers(pool, watchers, chain, node, _price_parents(pool, chain, node))
            keys[node] = slide(keys, node, chain.crossings, count, tied, temperature, chain.random)
            _choose(pool, chain, node)
            _update_watchers(watchers, chain, node)
    for node in range(len(keys)):
        entry = chain.choices[CHOSEN, node]
        chain.masks[LATEST, node], chain.scores[LATEST, node] = (
            pool.masks[node, entry],
            pool.scores[node, entry],
        )
