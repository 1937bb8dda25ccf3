"""Minimum d-separating sets: Dinic's vertex cut on the moral graph of an ancestral set.

The moral graph is never built. Each family, a node with its parents, is a hub of unlimited capacity that
joins its members; each node is an entrance and an exit joined by an arc of capacity one. So a path runs
from an exit to a hub, to the entrance of one of its members, and on to that member's exit.
"""

from typing import NamedTuple

import numpy as np

from fastbn.kernels.benedict.links import END, add_ancestors, list_parents
from fastbn.kernels.engine.arrays import NOBODY
from fastbn.kernels.jit import at, inlined, kernel, signed, subroutine

# A vertex of the flow network is PARTS * node + one of these; a hub goes by its child.
ENTRANCE, EXIT, HUB = range(3)
PART_BITS = 2
PARTS = 1 << PART_BITS
NO_HUB = NO_VERTEX = UNREACHED = -1


class Flow(NamedTuple):
    """One thread's scratch."""

    inside: np.ndarray  # whether each node is in the ancestral set; all False between uses
    ancestors: np.ndarray  # the nodes that are
    enters: np.ndarray  # the hub from which a path enters each node
    leaves: np.ndarray  # the hub to which it goes on
    level: np.ndarray  # each vertex's distance from the source in the residual network
    queue: np.ndarray  # vertices: those to visit, or the path in hand


def new_flow(nodes: int) -> Flow:
    """Scratch for a graph of this size."""
    by_node, by_vertex = np.empty((3, nodes + 1), np.int32), np.empty((2, PARTS * nodes), np.int32)
    return Flow(np.zeros(nodes, np.bool_), *by_node, *by_vertex)


@inlined
def _vertex(node: int, part: int) -> int:
    return PARTS * node + part


@inlined
def _node(vertex: int) -> int:
    return vertex >> PART_BITS


@inlined
def _part(vertex: int) -> int:
    return vertex & (PARTS - 1)


@inlined
def _level(flow: Flow, node: int, part: int) -> int:
    return flow.level[at(_vertex(node, part))]


@inlined
def _reach(flow: Flow, vertex: int, level: int, queued: int) -> int:
    """Queue a vertex that has no level yet. Returns the queue's length."""
    if flow.level[at(vertex)] != UNREACHED:
        return queued
    flow.level[at(vertex)], flow.queue[at(queued)] = level, vertex
    return queued + 1


@inlined
def _assign_levels(links: np.ndarray, flow: Flow, count: int, source: int, target: int) -> bool:
    """Breadth-first search of the residual network. Returns whether it reaches the target."""
    for node in flow.ancestors[:count]:
        for part in range(PARTS):
            flow.level[at(_vertex(node, part))] = UNREACHED
    flow.level[_vertex(source, ENTRANCE)] = 0
    done, queued = 0, _reach(flow, _vertex(source, EXIT), 0, 0)
    while done < queued and _level(flow, target, ENTRANCE) == UNREACHED:
        vertex = flow.queue[at(done)]
        node, part, level = _node(vertex), _part(vertex), flow.level[at(vertex)] + 1
        done, arc = done + 1, node
        if part == HUB:
            while arc != END:
                member = links[at(arc)].parent
                queued = _reach(flow, _vertex(member, ENTRANCE), level, queued)
                if flow.leaves[at(member)] == node:
                    queued = _reach(flow, _vertex(member, EXIT), level, queued)
                arc = links[at(arc)].next_in
        elif part == ENTRANCE:
            hub = flow.enters[at(node)]
            queued = _reach(flow, _vertex(node, EXIT) if hub == NO_HUB else _vertex(hub, HUB), level, queued)
        else:
            while arc != END:
                hub = links[at(arc)].child
                if flow.inside[at(hub)]:
                    queued = _reach(flow, _vertex(hub, HUB), level, queued)
                arc = links[at(arc)].next_out
            if flow.enters[at(node)] != NO_HUB:
                queued = _reach(flow, _vertex(node, ENTRANCE), level, queued)
    return _level(flow, target, ENTRANCE) != UNREACHED


@inlined
def _step_back(links: np.ndarray, flow: Flow, vertex: int) -> int:
    """A vertex one level nearer the source with a residual arc to this one, or NO_VERTEX."""
    node, part, level = _node(vertex), _part(vertex), flow.level[at(vertex)] - 1
    arc = node
    if part == HUB:
        while arc != END:
            member = links[at(arc)].parent
            if _level(flow, member, EXIT) == level:
                return _vertex(member, EXIT)
            if flow.enters[at(member)] == node and _level(flow, member, ENTRANCE) == level:
                return _vertex(member, ENTRANCE)
            arc = links[at(arc)].next_in
    elif part == ENTRANCE:
        while arc != END:
            hub = links[at(arc)].child
            if flow.inside[at(hub)] and _level(flow, hub, HUB) == level:
                return _vertex(hub, HUB)
            arc = links[at(arc)].next_out
        if flow.enters[at(node)] != NO_HUB and _level(flow, node, EXIT) == level:
            return _vertex(node, EXIT)
    else:
        hub = flow.leaves[at(node)]
        previous = _vertex(node, ENTRANCE) if hub == NO_HUB else _vertex(hub, HUB)
        if flow.level[at(previous)] == level:
            return previous
    return NO_VERTEX


@inlined
def _augment(flow: Flow, path: np.ndarray) -> None:
    """Send a unit along a path, listed from the target back. A step against an earlier path cancels it."""
    for place in range(1, len(path) - 1):
        if _part(path[place]) == HUB:
            hub, before, after = _node(path[place]), path[place + 1], path[place - 1]
            if _part(after) == ENTRANCE:
                flow.enters[_node(after)] = hub
            elif flow.leaves[_node(after)] == hub:
                flow.leaves[_node(after)] = NO_HUB
            if _part(before) == EXIT:
                flow.leaves[_node(before)] = hub
            else:
                flow.enters[_node(before)] = NO_HUB


@inlined
def _blocking_flow(links: np.ndarray, flow: Flow, source: int, target: int) -> int:
    """Saturate every shortest path, searching back from the target. Returns how many there were."""
    path, paths, depth = flow.queue, 0, 0
    path[0] = _vertex(target, ENTRANCE)
    while depth >= 0:
        if path[at(depth)] == _vertex(source, EXIT):
            _augment(flow, path[: depth + 1])
            flow.enters[target] = NO_HUB  # Any number of paths may end there.
            paths, depth = paths + 1, 0
        previous = _step_back(links, flow, signed(path[at(depth)]))
        if previous != NO_VERTEX:
            depth += 1
            path[at(depth)] = previous
        else:
            flow.level[at(path[at(depth)])] = UNREACHED
            depth -= 1
    return paths


@subroutine
def _nearest_cut(links: np.ndarray, flow: Flow, source: int, target: int, members: np.ndarray) -> int:
    """Write down the minimum d-separating set nearest the source. Returns its size."""
    parents = list_parents(links, source, members)
    count = add_ancestors(links, target, flow.inside, flow.ancestors, 0)
    # The parents of a source that is no ancestor of the target separate them, and nothing is nearer.
    enough = len(flow.inside) if flow.inside[source] else parents
    count = add_ancestors(links, source, flow.inside, flow.ancestors, count)
    for node in flow.ancestors[:count]:
        flow.enters[at(node)] = flow.leaves[at(node)] = NO_HUB
    paths = 0
    while paths < enough and _assign_levels(links, flow, count, source, target):
        paths += _blocking_flow(links, flow, source, target)
    size = parents if paths == enough else 0
    for node in flow.ancestors[:count]:
        flow.inside[at(node)] = False
        if size < paths and _level(flow, node, ENTRANCE) != UNREACHED == _level(flow, node, EXIT):
            members[size] = node
            size += 1
    return size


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
