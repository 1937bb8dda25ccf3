"""Pointing the edges of PC's skeleton."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from fastbn.search.rules import Rules, topological_order

Edge = tuple[int, int]


class Pattern:
    """A partially directed graph whose arcs never form a cycle and never break the rules."""

    def __init__(self, adjacent: np.ndarray, rules: Rules) -> None:
        self.neighbours = [set(np.flatnonzero(row).tolist()) for row in adjacent]
        self.undirected = [set(own) for own in self.neighbours]
        self.parents: list[set[int]] = [set() for _ in adjacent]
        self.dropped = 0
        for child, parents in enumerate(rules.required):
            for parent in parents:
                self._point(parent, child)
        for child, parent in np.argwhere(adjacent & rules.optional & ~rules.optional.T).tolist():
            if rules.order is not None or not self._leads(child, parent):
                self._point(parent, child)
            else:
                self.dropped += 1
                for lists in (self.neighbours, self.undirected):
                    lists[child].remove(parent)
                    lists[parent].remove(child)

    def arcs(self) -> list[Edge]:
        """The directed edges."""
        return [(parent, child) for child, parents in enumerate(self.parents) for parent in parents]

    def edges(self) -> list[Edge]:
        """The others, each once."""
        return [(a, b) for a, others in enumerate(self.undirected) for b in sorted(others) if a < b]

    def orient(self, separators: Mapping[Edge, tuple[int, ...]], tested: np.ndarray) -> None:
        """Point the v-structures, skipping any that contradicts an earlier one, then apply Meek's rules."""
        for middle, neighbours in enumerate(self.neighbours):
            for a, b in combinations(sorted(neighbours), 2) if self.undirected[middle] else ():
                if tested[a, b] and b not in self.neighbours[a] and middle not in separators.get((a, b), ()):
                    loose = {a, b} - self.parents[middle]
                    if all(end in self.undirected[middle] and not self._leads(middle, end) for end in loose):
                        for end in loose:
                            self._point(end, middle)
        changed = True
        while changed:
            changed = False
            for edge in self.edges():
                for a, b in (edge, edge[::-1]):
                    if b in self.undirected[a] and self._compelled(a, b) and not self._leads(b, a):
                        self._point(a, b)
                        changed = True

    def extension(self) -> tuple[list[list[int]], bool]:
        """Each node's parents in a graph with these arcs, and whether it has no v-structure of its own.

        Dor and Tarsi's method: take off, one by one, a sink whose edges can all point into it.
        """
        left = set(range(len(self.parents)))
        children = np.bincount([parent for parent, _ in self.arcs()], minlength=len(left)).tolist()
        parents = [sorted(own) for own in self.parents]
        progress = True
        while progress:
            progress = False
            for node in sorted(left, reverse=True):
                around, loose = self.neighbours[node] & left, self.undirected[node] & left
                if not children[node] and all(around - {other} <= self.neighbours[other] for other in loose):
                    parents[node] += sorted(loose)
                    left.remove(node)
                    progress = True
                    for parent in self.parents[node]:
                        children[parent] -= 1
        position = np.argsort(topological_order(parents, range(len(parents))))
        for node in left:
            parents[node] += sorted(
                other for other in self.undirected[node] & left if position[other] < position[node]
            )
        return parents, not left

    def _point(self, parent: int, child: int) -> None:
        self.undirected[parent].discard(child)
        self.undirected[child].discard(parent)
        self.parents[child].add(parent)

    def _leads(self, start: int, end: int) -> bool:
        """Whether arcs lead from start to end."""
        seen, frontier = {end}, {end}
        while frontier and start not in seen:
            frontier = set().union(*(self.parents[node] for node in frontier)) - seen
            seen |= frontier
        return start in seen

    def _compelled(self, a: int, b: int) -> bool:
        """Whether one of Meek's four rules points the edge from a to b."""
        into_b, near_b = self.parents[b], self.neighbours[b]
        return (
            not self.parents[a] <= near_b
            or any(a in self.parents[c] for c in into_b)
            or any(d not in self.neighbours[c] for c, d in combinations(into_b & self.undirected[a], 2))
            or any(self.parents[c] & self.undirected[a] - near_b - {b} for c in into_b & self.neighbours[a])
        )
