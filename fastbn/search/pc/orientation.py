"""Pointing the edges of PC's skeleton."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from fastbn.graph.pdag import Pdag
from fastbn.search.run import Run

Edge = tuple[int, int]


def known_directions(run: Run, adjacent: np.ndarray) -> Pdag[int]:
    """The skeleton, with the required arcs and the edges that may point only one way as arcs."""
    rules, pairs, dropped = run.rules, np.argwhere(adjacent), 0
    required = [(parent, child) for child, parents in enumerate(rules.required) for parent in parents]
    children, parents = pairs.T
    graph = Pdag(range(run.n), required, pairs[children < parents].tolist())
    for child, parent in pairs[rules.allows(parents, children) & ~rules.allows(children, parents)].tolist():
        if rules.order is not None or not graph.leads(child, parent):
            graph.point(parent, child)
        else:
            graph.cut(parent, child)
            dropped += 1
    if dropped:
        run.notes.append(f"{dropped} edges were left out, as their only allowed direction closes a cycle.")
    return graph


def point_colliders(graph: Pdag[int], separators: Mapping[Edge, tuple[int, ...]], tested: np.ndarray) -> None:
    """Point the v-structures, skipping any that contradicts an earlier one."""
    for middle, neighbours in graph.neighbours.items():
        for a, b in combinations(sorted(neighbours), 2) if graph.undirected[middle] else ():
            if tested[a, b] and b not in graph.neighbours[a] and middle not in separators.get((a, b), ()):
                loose = {a, b} - graph.parents[middle]
                if all(end in graph.undirected[middle] and not graph.leads(middle, end) for end in loose):
                    for end in loose:
                        graph.point(end, middle)
