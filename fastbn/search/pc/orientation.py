"""Pointing the edges of PC's skeleton. Each step returns what the user should be told."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from fastbn.graph.pdag import Pdag
from fastbn.search.pc.skeleton import Edge, Skeleton, pairs_of
from fastbn.search.rules import Rules


def known_directions(
    rules: Rules, edges: np.ndarray, check: Callable[[], None], *, together: bool
) -> tuple[Pdag[int], list[str]]:
    """The skeleton, with the required arcs and the edges that may point only one way as arcs."""
    required = [(parent, child) for child, parents in enumerate(rules.required) for parent in parents]
    graph = Pdag(range(len(rules.required)), required, pairs_of(edges), check)
    both = np.vstack([edges, edges[:, ::-1]])
    one_way = both[rules.allows(*both.T) & ~rules.allows(*both.T[::-1])]
    arcs, dropped = pairs_of(one_way[np.lexsort(one_way.T)]), set()
    if together and rules.order is None:
        dropped = graph.point_together(arcs)
    else:
        for parent, child in arcs:
            check()
            if rules.order is None and graph.leads(child, parent):
                dropped.add((parent, child))
            else:
                graph.point(parent, child)
    for arc in dropped:
        graph.cut(*arc)
    note = f"{len(dropped)} edges were left out, as their only allowed direction closes a cycle."
    return graph, [note] if dropped else []


def by_first_separator(graph: Pdag[int], skeleton: Skeleton) -> list[str]:
    """Point the v-structures in turn, skipping any against an earlier one, then apply Meek's rules."""
    middles = _unshielded(graph)
    skeleton.separate_ruled_out(middles)
    colliders = []
    for pair, nodes in middles.items():
        if skeleton.separated[pair]:
            given = skeleton.separators[pair].given if pair in skeleton.separators else ()
            colliders += [(node, pair) for node in nodes.difference(given) if _can_collide(graph, node, pair)]
    conflict = False
    for middle, pair in sorted(colliders):
        if _can_collide(graph, middle, pair):
            for end in pair:
                graph.point(end, middle)
        else:
            conflict = True
    before = set(graph.arcs())
    graph.propagate()
    if conflict or graph.is_contested(set(graph.arcs()) - before) or skeleton.has_rival(middles):
        return [
            "The tests conflict about some directions, and the order of the columns' names settled that, so "
            'other names may give another CPDAG. With orientation="majority" names play no part.'
        ]
    return []


def by_majority(graph: Pdag[int], skeleton: Skeleton) -> list[str]:
    """The majority rule: a collider is in under half of the sets that separate its ends."""
    middles = _unshielded(graph)
    votes, arcs, ties = skeleton.votes(middles), [], 0
    for (a, b), nodes in middles.items():
        graph.check()
        for middle in nodes:
            lead = 2 * votes[a, b][middle] - votes[a, b][None]
            ties += lead == 0
            if lead <= 0:
                graph.may_collide |= {(a, middle, b), (b, middle, a)}
            if lead < 0 and _can_collide(graph, middle, (a, b)):
                arcs += [(a, middle), (b, middle)]
    conflicts = graph.propagate_together(arcs)
    note = (
        f"Edges that the tests point both ways ({conflicts}) and triples on which their votes tie ({ties}) "
        "were left undirected."
    )
    return [note] if conflicts or ties else []


def _unshielded(graph: Pdag[int]) -> dict[Edge, set[int]]:
    """The pairs that are not adjacent, with each common neighbour that has an edge to one of them."""
    middles = defaultdict(set)
    for middle, ends in graph.undirected.items():
        for a in ends:
            graph.check()
            for b in graph.neighbours[middle] - graph.neighbours[a] - {a}:
                middles[(a, b) if a < b else (b, a)].add(middle)
    return middles


def _can_collide(graph: Pdag[int], middle: int, pair: Edge) -> bool:
    graph.check()
    return all(end in graph.parents[middle] or not graph.leads(middle, end) for end in pair)
