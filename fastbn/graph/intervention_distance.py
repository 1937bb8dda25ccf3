"""The structural intervention distance (Peters and Bühlmann 2015), by one search for each node."""

from collections.abc import Container, Hashable, Iterable, Mapping

from fastbn.graph.dag import Dag
from fastbn.graph.pdag import Pdag


def intervention_distance(learned: Dag, true: Dag) -> int:
    """The ordered pairs (x, y) for which adjusting for x's learned parents misjudges x's effect on y."""
    graph = Pdag(true.nodes, true.arcs)
    return sum(len(_misjudged(graph, cause, set(learned.parents(cause)))) for cause in true.nodes)


def _misjudged(graph: Pdag[Hashable], cause: Hashable, adjusted: set[Hashable]) -> set[Hashable]:
    """The nodes to which the adjusted ones block a causal walk from `cause`, or leave another walk open."""
    if adjusted == graph.parents[cause]:
        return set()
    effects = _reached(graph.children, [cause]) & adjusted
    # A walk stops being causal when it first goes against an arc: at the cause, or at an adjusted node.
    turns = {cause} | (_reached(graph.children, [cause], adjusted) & adjusted)
    rising, falling = set[Hashable](), set[Hashable]()
    stack = [(parent, True) for node in turns for parent in graph.parents[node]]
    while stack:
        node, from_child = stack.pop()
        seen = rising if from_child else falling
        if node == cause or node in seen:
            continue
        seen.add(node)
        if node not in adjusted:
            stack += [(child, False) for child in graph.children[node]]
        if from_child != (node in adjusted):
            stack += [(parent, True) for parent in graph.parents[node]]
    # A learned parent is taken to feel no effect, which is wrong only if it is among the effects.
    return _reached(graph.children, effects) | ((rising | falling) - adjusted)


def _reached(
    links: Mapping[Hashable, set[Hashable]], starts: Iterable[Hashable], ends: Container[Hashable] = ()
) -> set[Hashable]:
    """The starts, and all that links lead to without going on from any of `ends`."""
    stack = list(starts)
    seen = set(stack)
    while stack:
        if (node := stack.pop()) not in ends:
            stack += links[node] - seen
            seen |= links[node]
    return seen
