"""BENEDICT's inner loop: how much each candidate arc would lower the discrepancy g.

Adding j -> i changes a pair's separator only if the old one no longer separates. Take the moral graph of
the pair's ancestral set without the separator: each of the two nodes has a side. The arc matters only if i
is in that set, and then it merges j, and any new ancestors, with the hub of i. So the pair is affected
exactly when those together touch both sides. Five bits for each pair and node answer that for all
candidates, and since terms are never negative, the affected pairs' terms bound the arc's gain.
"""

from typing import NamedTuple

import numpy as np

from fastbn.kernels.benedict.separation import (
    ANCESTORS,
    CHILD,
    FIRST_HUB,
    FIRST_MEMBER,
    INSIDE,
    NEXT_HUB,
    NEXT_MEMBER,
    PARENT,
    QUEUE,
    link,
    mark_ancestors,
    separators,
)
from fastbn.kernels.engine.arrays import NOBODY, Scratch, Table
from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.engine.cache import ABSENT, recall, remember
from fastbn.kernels.engine.information import dependences
from fastbn.kernels.engine.statistics import Statistic
from fastbn.kernels.jit import at, inlined, kernel, signed, subroutine

# Planes of Pairs.sides: the node is in the ancestral set; it touches the later or the earlier node's
# side; its hub does.
ANCESTRAL, LATER, EARLIER, HUB_LATER, HUB_EARLIER = range(5)
# Columns of the candidates: the arc, its own pair, a bound on its gain, whether that is the gain itself,
# and the number and latest version of the pairs that the bound was taken from.
TAIL, HEAD, PAIR, BOUND, EXACT, AFFECTED, VERSION = range(7)
# Bits of Pairs.flags: the pair has no arc; its sides are out of date; its test is.
OPEN, UNMARKED, UNTESTED = 1, 2, 4
CHUNK = 64


class Pairs(NamedTuple):
    """The pairs whose terms make up g."""

    nodes: np.ndarray  # (2, pairs): the later node and the earlier
    weights: np.ndarray  # what turns a pair's dependence into its term
    sets: np.ndarray  # separators, padded
    dependences: np.ndarray
    terms: np.ndarray
    flags: np.ndarray
    versions: np.ndarray  # the last insertion that changed the pair's ancestral graph
    sides: np.ndarray  # (planes, nodes, words), a bit for each pair


class Trial(NamedTuple):
    """One thread's scratch."""

    graph: np.ndarray
    flow: np.ndarray
    affected: np.ndarray  # room for every pair
    chunk: np.ndarray  # (2, CHUNK): the pairs in hand and their dependences
    nodes: np.ndarray  # (2, CHUNK)
    sets: np.ndarray  # (CHUNK, the most parents + 1)


@kernel
def mark_sides(
    graph: np.ndarray, flow: np.ndarray, pairs: Pairs, first: int, last: int, minimum: bool
) -> None:
    """Set anew the bits of the unmarked pairs in some words, for the nodes of their ancestral sets."""
    sides, sets = pairs.sides, pairs.sets
    for pair in range(64 * first, min(64 * last, len(sets))):
        word, bit = at(pair >> 6), 1 << (pair & 63)
        if bit == 1:
            stale = 0
            for other in range(min(64, len(sets) - pair)):
                stale |= signed(pairs.flags[pair + other] & UNMARKED != 0) << other
            for plane in range(len(sides) if stale else 0):
                for node in range(sides.shape[1]):
                    sides[plane, node, word] &= ~stale
        due = pairs.flags[pair] & (OPEN | UNMARKED) == OPEN | UNMARKED
        pairs.flags[pair] &= OPEN | UNTESTED
        if not due:
            continue
        later, earlier = signed(pairs.nodes[0, pair]), signed(pairs.nodes[1, pair])
        if not minimum:
            for plane in (ANCESTRAL, HUB_LATER, HUB_EARLIER):
                sides[plane, later, word] |= bit
            continue
        count = mark_ancestors(graph, flow, later, mark_ancestors(graph, flow, earlier, 0))
        # INSIDE gains a bit of 2 for a node that is closed to the flood, and of 4 for a flooded hub.
        for node in sets[pair]:
            if node != NOBODY:
                flow[INSIDE, node] |= 2
        for side in range(2):
            flow[QUEUE, 0] = earlier if side else later
            flow[INSIDE, flow[QUEUE, 0]] |= 2
            done, end = 0, 1
            while done < end:
                node = at(flow[QUEUE, at(done)])
                sides[LATER + side, node, word] |= bit
                done, arc = done + 1, graph[FIRST_HUB, node]
                while arc >= 0:
                    hub = at(graph[CHILD, at(arc)])
                    if flow[INSIDE, hub] & 5 == 1:
                        flow[INSIDE, hub] |= 4
                        sides[HUB_LATER + side, hub, word] |= bit
                        inner = graph[FIRST_MEMBER, hub]
                        while inner >= 0:
                            member = at(graph[PARENT, at(inner)])
                            flow[QUEUE, at(end)] = member
                            end += flow[INSIDE, member] & 2 == 0
                            flow[INSIDE, member] |= 2
                            inner = graph[NEXT_MEMBER, at(inner)]
                    arc = graph[NEXT_HUB, at(arc)]
        for place in range(count):
            node = at(flow[ANCESTORS, place])
            sides[ANCESTRAL, node, word] |= bit
            flow[INSIDE, node] = 0


@kernel
def spread_sides(graph: np.ndarray, sides: np.ndarray, order: np.ndarray) -> None:
    """Let each node outside a pair's ancestral set touch the sides that its parents touch."""
    for node in order:
        arc = graph[FIRST_MEMBER, node]
        while arc != node:
            for plane in range(LATER, EARLIER + 1):
                own, parents, inside = (
                    sides[plane, node],
                    sides[plane, graph[PARENT, arc]],
                    sides[ANCESTRAL, node],
                )
                for word in range(len(own)):
                    own[word] |= parents[word] & ~inside[word]
            arc = graph[NEXT_MEMBER, arc]


@subroutine
def affected_pairs(sides: np.ndarray, tail: int, head: int, affected: np.ndarray) -> int:
    """List the pairs whose separators the arc tail -> head would break. Returns their number."""
    count = 0
    for word in range(sides.shape[2]):
        bits = sides[ANCESTRAL, at(head), word]
        if bits != 0:
            bits &= sides[LATER, at(tail), word] | sides[HUB_LATER, at(head), word]
            bits &= sides[EARLIER, at(tail), word] | sides[HUB_EARLIER, at(head), word]
            while bits != 0:
                affected[at(count)] = 64 * word + lowest_bit(bits)
                count, bits = count + 1, bits ^ 1 << lowest_bit(bits)
    return count


@inlined
def _scrambled(word: int) -> int:
    mixed = (np.uint64(word) ^ np.uint64(word) >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return signed(mixed ^ mixed >> np.uint64(29))


@inlined
def _memo_key(arc: int, pair: int, version: int) -> tuple[int, int]:
    """A key that differs whenever its three parts do."""
    low = _scrambled(_scrambled(arc + 1) ^ (pair << 24 | version))
    return low, _scrambled(low ^ arc + 1)


@kernel
def evaluate_arcs(
    table: Table,
    scratch: Scratch,
    statistic: Statistic,
    pairs: Pairs,
    trial: Trial,
    minimum: bool,
    changed: np.ndarray,
    memo: np.ndarray,
    candidates: np.ndarray,
    best: np.ndarray,
    tolerance: int,
    budget: int,
) -> int:
    """Find each candidate's gain, or a bound that puts it over `tolerance` behind `best`.

    Threads share `best`. `changed` is the last insertion among each node's ancestors, and a term in `memo`
    holds until one happens among the ancestors of its pair or its arc. Returns how many candidates were
    done before `budget` terms had been computed.
    """
    graph, affected, (waiting, values), spare = (
        trial.graph,
        trial.affected,
        trial.chunk,
        trial.graph.shape[1] - 1,
    )
    for done in range(len(candidates)):
        if budget <= 0:
            return done
        candidate = candidates[done]
        tail, head = candidate[TAIL], candidate[HEAD]
        count = affected_pairs(pairs.sides, tail, head, affected)
        bound = strongest = 0
        version = changed[tail]
        for place in range(count):
            pair = at(affected[place])
            bound += pairs.terms[pair]
            strongest = max(strongest, pairs.terms[pair])
            version = max(version, pairs.versions[pair])
        if candidate[AFFECTED] != count or candidate[VERSION] != version:
            candidate[BOUND], candidate[EXACT], candidate[AFFECTED], candidate[VERSION] = (
                bound,
                0,
                count,
                version,
            )

        if not candidate[EXACT] and candidate[BOUND] >= best[0] - tolerance:
            link(graph, spare, tail, head)
            # Strong pairs first, in three passes and in growing chunks, so that a loser is left early.
            ceiling, floor, place, size, wanted = strongest, strongest >> 2, 0, 0, 1
            while ceiling >= 0 and bound >= best[0] - tolerance:
                if place < count:
                    pair = affected[place]
                    place += 1
                    if floor <= pairs.terms[pair] <= ceiling and pair != candidate[PAIR]:
                        low, high = _memo_key(
                            tail << 16 | head, pair, max(pairs.versions[pair], changed[tail])
                        )
                        term = recall(memo, low, high)
                        if term != ABSENT:
                            bound -= term
                        else:
                            waiting[size] = pair
                            trial.nodes[0, size], trial.nodes[1, size] = (
                                pairs.nodes[0, pair],
                                pairs.nodes[1, pair],
                            )
                            size += 1
                if size == wanted or (size > 0 and place == count):
                    laters, earliers = trial.nodes[0, :size], trial.nodes[1, :size]
                    separators(graph, trial.flow, laters, earliers, minimum, True, trial.sets)
                    dependences(table, scratch, statistic, laters, earliers, trial.sets, values)
                    for item in range(size):
                        pair = waiting[item]
                        term = signed(np.rint(values[item] * pairs.weights[pair]))
                        low, high = _memo_key(
                            tail << 16 | head, pair, max(pairs.versions[pair], changed[tail])
                        )
                        remember(memo, low, high, term)
                        bound -= term
                    budget, size, wanted = budget - size, 0, min(2 * wanted, CHUNK)
                if place == count:
                    ceiling, floor, place = floor - 1, floor >> 4 if ceiling == strongest else 0, 0
            graph[FIRST_MEMBER, head], graph[FIRST_HUB, tail] = (
                graph[NEXT_MEMBER, spare],
                graph[NEXT_HUB, spare],
            )
            candidate[BOUND], candidate[EXACT] = bound, ceiling < 0
        if candidate[EXACT] and candidate[BOUND] > best[0]:
            best[0] = candidate[BOUND]
    return len(candidates)
