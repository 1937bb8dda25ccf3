"""Minimum d-separating sets: Dinic's vertex cut on the moral graph of an ancestral set.

The moral graph is never built. Each family, a node with its parents, is a hub of unlimited capacity that
joins its members; each node is an entrance and an exit joined by an arc of capacity one.

A graph is one array of linked lists with a column for each arc. Column v is an arc from v to itself,
which makes v a member of its own hub, and the last column is free for a trial arc.
"""

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY
from fastbn.kernels.jit import at, inlined, kernel, signed, subroutine

# Rows of a graph. The first two have an entry for each node, the others for each arc; -1 ends a list.
FIRST_MEMBER, FIRST_HUB, PARENT, CHILD, NEXT_MEMBER, NEXT_HUB = range(6)
# Rows of the scratch array `flow`: whether a node is in the ancestral set, the list of those that are,
# the hubs by which flow enters and leaves a node or -1, and the search's own.
INSIDE, ANCESTORS, ENTERS, LEAVES, LEVEL, QUEUE = range(6)
# A vertex of the flow network is 4 * node + one of these.
ENTRANCE, EXIT, HUB = range(3)


def new_flow(nodes: int) -> np.ndarray:
    """Scratch for one thread."""
    return np.zeros((QUEUE + 1, 4 * nodes), np.int32)


@subroutine
def mark_ancestors(graph: np.ndarray, flow: np.ndarray, node: int, count: int) -> int:
    """Add the node and its ancestors to the `count` nodes that are INSIDE. Returns their new number."""
    done = count
    if not flow[INSIDE, node]:
        flow[INSIDE, node], flow[ANCESTORS, count] = 1, node
        count += 1
    while done < count:
        arc = graph[FIRST_MEMBER, at(flow[ANCESTORS, at(done)])]
        while arc >= 0:
            parent = at(graph[PARENT, at(arc)])
            flow[ANCESTORS, at(count)] = parent
            count += 1 - flow[INSIDE, parent]
            flow[INSIDE, parent] = 1
            arc = graph[NEXT_MEMBER, at(arc)]
        done += 1
    return count


@inlined
def _reach(flow: np.ndarray, vertex: int, level: int, end: int) -> int:
    if flow[LEVEL, at(vertex)] >= 0:
        return end
    flow[LEVEL, at(vertex)], flow[QUEUE, at(end)] = level, vertex
    return end + 1


@inlined
def _assign_levels(graph: np.ndarray, flow: np.ndarray, count: int, source: int, target: int) -> bool:
    """Breadth-first search of the residual network. Returns whether it reaches the target."""
    for place in range(count):
        for part in (ENTRANCE, EXIT, HUB):
            flow[LEVEL, at(4 * flow[ANCESTORS, place] + part)] = -1
    flow[LEVEL, 4 * source + ENTRANCE] = 0
    done, end = 0, _reach(flow, 4 * source + EXIT, 0, 0)
    while done < end and flow[LEVEL, at(4 * target + ENTRANCE)] < 0:
        vertex = flow[QUEUE, at(done)]
        node, part, level = vertex >> 2, vertex & 3, flow[LEVEL, at(vertex)] + 1
        done += 1
        if part == HUB:
            arc = graph[FIRST_MEMBER, at(node)]
            while arc >= 0:
                member = graph[PARENT, at(arc)]
                end = _reach(flow, 4 * member + ENTRANCE, level, end)
                if flow[LEAVES, at(member)] == node:
                    end = _reach(flow, 4 * member + EXIT, level, end)
                arc = graph[NEXT_MEMBER, at(arc)]
        elif part == ENTRANCE:
            hub = flow[ENTERS, at(node)]
            end = _reach(flow, 4 * hub + HUB if hub >= 0 else 4 * node + EXIT, level, end)
        else:
            arc = graph[FIRST_HUB, at(node)]
            while arc >= 0:
                if flow[INSIDE, at(graph[CHILD, at(arc)])]:
                    end = _reach(flow, 4 * graph[CHILD, at(arc)] + HUB, level, end)
                arc = graph[NEXT_HUB, at(arc)]
            if flow[ENTERS, at(node)] >= 0:
                end = _reach(flow, 4 * node + ENTRANCE, level, end)
    return flow[LEVEL, 4 * target + ENTRANCE] >= 0


@inlined
def _step_back(graph: np.ndarray, flow: np.ndarray, vertex: int) -> int:
    """A vertex one level nearer the source with a residual arc to this one, or -1."""
    node, part, level = vertex >> 2, vertex & 3, flow[LEVEL, at(vertex)] - 1
    if part == HUB:
        arc = graph[FIRST_MEMBER, at(node)]
        while arc >= 0:
            member = graph[PARENT, at(arc)]
            if flow[LEVEL, at(4 * member + EXIT)] == level:
                return 4 * member + EXIT
            if flow[ENTERS, at(member)] == node and flow[LEVEL, at(4 * member + ENTRANCE)] == level:
                return 4 * member + ENTRANCE
            arc = graph[NEXT_MEMBER, at(arc)]
        return -1
    if part == ENTRANCE:
        arc = graph[FIRST_HUB, at(node)]
        while arc >= 0:
            hub = graph[CHILD, at(arc)]
            if flow[INSIDE, at(hub)] and flow[LEVEL, at(4 * hub + HUB)] == level:
                return 4 * hub + HUB
            arc = graph[NEXT_HUB, at(arc)]
        previous = 4 * node + EXIT if flow[ENTERS, at(node)] >= 0 else -1
    else:
        previous = 4 * flow[LEAVES, at(node)] + HUB if flow[LEAVES, at(node)] >= 0 else 4 * node + ENTRANCE
    return previous if previous >= 0 and flow[LEVEL, at(previous)] == level else -1


@inlined
def _blocking_flow(graph: np.ndarray, flow: np.ndarray, source: int, target: int) -> int:
    """Saturate every shortest path, searching back from the target. Returns how many there were."""
    path, paths, depth = flow[QUEUE], 0, 0
    path[0] = 4 * target + ENTRANCE
    while depth >= 0:
        if path[at(depth)] == 4 * source + EXIT:
            for place in range(depth):
                start, end = path[place + 1], path[place]
                if start & 3 == HUB and end & 3 == ENTRANCE and end >> 2 != target:
                    flow[ENTERS, end >> 2] = start >> 2
                elif start & 3 == HUB and flow[LEAVES, end >> 2] == start >> 2:
                    flow[LEAVES, end >> 2] = -1
                elif end & 3 == HUB and start & 3 == ENTRANCE:
                    flow[ENTERS, start >> 2] = -1
            # Apart, so that a node's old way out is cancelled before its new one is set.
            for place in range(depth - 1):
                if path[place] & 3 == HUB and path[place + 1] & 3 == EXIT:
                    flow[LEAVES, path[place + 1] >> 2] = path[place] >> 2
            paths, depth = paths + 1, 0
        previous = _step_back(graph, flow, signed(path[at(depth)]))
        if previous >= 0:
            depth += 1
            path[at(depth)] = previous
        else:
            flow[LEVEL, at(path[at(depth)])] = -1
            depth -= 1
    return paths


@kernel
def separators(
    graph: np.ndarray,
    flow: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    minimum: bool,
    joined: bool,
    sets: np.ndarray,
) -> None:
    """For pairs that are not adjacent, the minimum d-separating set nearest the source, or else its parents.

    Sets are padded with NOBODY. None is larger than the parents of the pair's later node. Pairs that are
    `joined` are known to need a set, and have the source as their later node, so a lone parent needs no flow.
    """
    for pair in range(len(sources)):
        source, target, size = signed(sources[pair]), signed(targets[pair]), 0
        arc = graph[FIRST_MEMBER, source]
        while arc != source:
            sets[pair, size] = graph[PARENT, arc]
            size, arc = size + 1, graph[NEXT_MEMBER, arc]
        # The parents of a source that is no ancestor of the target separate them, and nothing is nearer.
        if minimum and (size > 1 if joined else size > 0 or graph[FIRST_HUB, source] != source):
            count = mark_ancestors(graph, flow, target, 0)
            enough = -1 if flow[INSIDE, source] else size
            count = mark_ancestors(graph, flow, source, count)
            for place in range(count):
                flow[ENTERS, at(flow[ANCESTORS, place])] = flow[LEAVES, at(flow[ANCESTORS, place])] = -1
            paths = 0
            while paths != enough and _assign_levels(graph, flow, count, source, target):
                paths += _blocking_flow(graph, flow, source, target)
            size = size if paths == enough else 0
            for place in range(count):
                node = flow[ANCESTORS, place]
                flow[INSIDE, at(node)] = 0
                if (
                    size < paths
                    and flow[LEVEL, at(4 * node + EXIT)] < 0 <= flow[LEVEL, at(4 * node + ENTRANCE)]
                ):
                    sets[pair, size] = node
                    size += 1
        for place in range(size, sets.shape[1]):
            sets[pair, place] = NOBODY


@kernel
def list_pairs(graph: np.ndarray, order: np.ndarray, places: np.ndarray, pairs: np.ndarray) -> None:
    """Fill (2, pairs) with the node at each place of the order, and every earlier node but its parents."""
    count = 0
    for place in places:
        later = order[place]
        for earlier in order[:place]:
            arc = graph[FIRST_MEMBER, later]
            while arc != later and graph[PARENT, arc] != earlier:
                arc = graph[NEXT_MEMBER, arc]
            if arc == later:
                pairs[0, count], pairs[1, count] = later, earlier
                count += 1


@inlined
def link(graph: np.ndarray, arc: int, parent: int, child: int) -> None:
    """Store an arc in a free column."""
    graph[PARENT, arc], graph[CHILD, arc] = parent, child
    graph[NEXT_MEMBER, arc], graph[NEXT_HUB, arc] = graph[FIRST_MEMBER, child], graph[FIRST_HUB, parent]
    graph[FIRST_MEMBER, child] = graph[FIRST_HUB, parent] = arc
