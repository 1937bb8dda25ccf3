"""Minimum d-separating sets: a vertex cut in the moral graph of an ancestral set, by augmenting paths.

The set's nodes are numbered afresh, so that a row of its moral graph is a word or two of bits. Each node is
an entrance and an exit, and one path may pass between them. From the entrance of a free node a search goes on
to its exit; from that of a taken one, back to the exit that its path came from. `Flow.behind` holds both.
"""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.benedict.links import END, list_parents
from fastbn.kernels.engine.arrays import NOBODY
from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.jit import at, inlined, kernel, signed, subroutine

WORD = 64
OUTSIDE = -1
# The target is numbered first, then its ancestors; so a search that takes the lowest number heads for it.
TARGET = 0


class Flow(NamedTuple):
    """One thread's scratch. All but `numbers` go by the new numbers, and sets of nodes are bits."""

    numbers: np.ndarray  # each node's new number; all OUTSIDE between uses
    nodes: np.ndarray  # the reverse
    arcs: np.ndarray  # the records of `links` that lead into the ancestral set
    families: np.ndarray  # a row a node, end to end: itself and its parents
    moral: np.ndarray  # likewise: itself and its neighbours
    behind: np.ndarray  # the node before each on its path, or itself if it is on none
    reached: np.ndarray  # the entrances that the search has reached
    left: np.ndarray  # those that it has gone on from
    visits: np.ndarray  # the same, in turn


def new_flow(nodes: int, records: int) -> Flow:
    """Scratch for a graph of this size. Pages that no ancestral set needs are never touched."""
    words = math.ceil(nodes / WORD)
    sizes = nodes + 1, records + 1, nodes * words, nodes * words, nodes, words, words, nodes
    return Flow(np.full(nodes, OUTSIDE), *(np.empty(size, np.int64) for size in sizes))


@inlined
def _word(node: int) -> int:
    return node >> 6


@inlined
def _bit(node: int) -> int:
    return 1 << (node & WORD - 1)


@inlined
def _number_ancestors(links: np.ndarray, flow: Flow, node: int, count: int, arcs: int) -> tuple[int, int]:
    """Add a node and its ancestors to the `count` that are numbered, and list their arcs. Returns both sums.

    What may not belong is written and then overwritten, since a branch would often be mispredicted.
    """
    if flow.numbers[node] != OUTSIDE:
        return count, arcs
    flow.numbers[node], flow.nodes[count], flow.arcs[arcs] = count, node, node
    done, count, arcs = arcs, count + 1, arcs + 1
    while done < arcs:
        arc = links[at(flow.arcs[at(done)])]
        parent, number = arc.parent, flow.numbers[at(arc.parent)]
        flow.arcs[at(arcs)] = arc.next_in
        arcs += arc.next_in != END
        new = signed(number == OUTSIDE)
        flow.numbers[at(parent)] = number + new * (count - OUTSIDE)
        flow.nodes[at(count)] = flow.arcs[at(arcs)] = parent
        done, count, arcs = done + 1, count + new, arcs + new
    return count, arcs


@inlined
def _moralise(links: np.ndarray, flow: Flow, count: int, arcs: int, words: int) -> None:
    """Join each node to all members of the families that it is in."""
    for cell in range(count * words):
        flow.families[cell] = flow.moral[cell] = 0
    for record in flow.arcs[:arcs]:
        parent, child = flow.numbers[at(links[at(record)].parent)], flow.numbers[at(links[at(record)].child)]
        flow.families[at(child * words + _word(parent))] |= _bit(parent)
    for word in range(words):
        for record in flow.arcs[:arcs]:
            arc = links[at(record)]
            parent, child = flow.numbers[at(arc.parent)], flow.numbers[at(arc.child)]
            flow.moral[at(parent * words + word)] |= flow.families[at(child * words + word)]


@inlined
def _search(flow: Flow, source: int, words: int) -> int:
    """Search the residual network until the target is reached, if it is. Returns how many visits it made."""
    for word in range(words):
        flow.reached[word] = flow.left[word] = 0
    node, visits = source, 0
    while node != TARGET:
        flow.visits[at(visits)] = node
        flow.left[at(_word(node))] |= _bit(node)
        row, visits, node = flow.behind[at(node)] * words, visits + 1, TARGET
        word = words
        while word > 0:
            word -= 1
            flow.reached[at(word)] |= flow.moral[at(row + word)]
            waiting = flow.reached[at(word)] & ~flow.left[at(word)]
            if waiting:
                node = word * WORD + lowest_bit(waiting)
    return visits


@inlined
def _augment(flow: Flow, visits: int, words: int) -> None:
    """Trace a path back from the target through ever earlier visits, and make it one of the flow's."""
    node = TARGET
    for turn in range(visits - 1, -1, -1):
        visit = flow.visits[at(turn)]
        before = flow.behind[at(visit)]
        if flow.moral[at(before * words + _word(node))] & _bit(node):
            flow.behind[at(node)], node = before, visit


@inlined
def _list_cut(flow: Flow, visits: int, members: np.ndarray) -> None:
    """After a search that failed: write down the nodes whose entrance it reached, but not their exit."""
    for visit in flow.visits[:visits]:
        flow.left[at(_word(flow.behind[at(visit)]))] &= ~_bit(flow.behind[at(visit)])
    size = 0
    for visit in flow.visits[:visits]:
        if flow.left[at(_word(visit))] & _bit(visit):
            members[size] = flow.nodes[at(visit)]
            size += 1


@subroutine
def _nearest_cut(links: np.ndarray, flow: Flow, source: int, target: int, members: np.ndarray) -> int:
    """Write down the minimum d-separating set nearest the source. Returns its size."""
    parents = list_parents(links, source, members)
    count, arcs = _number_ancestors(links, flow, target, 0, 0)
    # The parents of a source that is no ancestor of the target separate them, and nothing is nearer.
    enough = parents if flow.numbers[source] == OUTSIDE else len(flow.numbers)
    count, arcs = _number_ancestors(links, flow, source, count, arcs)
    words, start, paths = _word(count - 1) + 1, flow.numbers[source], 0
    _moralise(links, flow, count, arcs, words)
    for node in range(count):
        flow.behind[node], flow.numbers[at(flow.nodes[node])] = node, OUTSIDE
    while paths < enough:
        visits = _search(flow, start, words)
        if not flow.reached[0] & _bit(TARGET):
            _list_cut(flow, visits, members)
            break
        _augment(flow, visits, words)
        paths += 1
    return paths


@kernel
def separators(
    links: np.ndarray,
    flow: Flow,
    sources: np.ndarray,
    targets: np.ndarray,
    minimum: bool,
    joined: bool,
    sets: np.ndarray,
) -> int:
    """For pairs that are not adjacent, the minimum d-separating set nearest the source, or else its parents.

    Sets are padded with NOBODY. None is larger than the parents of the pair's later node. Pairs that are
    `joined` are known to need a set, and have the source as their later node, so a lone parent needs no flow.
    Returns the number of flows.
    """
    flows = 0
    for pair in range(len(sources)):
        source, members = signed(sources[pair]), sets[pair]
        size = list_parents(links, source, members)
        isolated = size == 0 and links[source].next_out == END
        if minimum and not isolated and not (joined and size <= 1):
            size = _nearest_cut(links, flow, source, signed(targets[pair]), members)
            flows += 1
        for place in range(size, len(members)):
            members[place] = NOBODY
    return flows
