"""A graph in the form that the separation kernels walk."""

import threading
from collections.abc import Sequence

import numpy as np

from fastbn.kernels.benedict import separation
from fastbn.kernels.benedict.separation import CHILD, FIRST_HUB, FIRST_MEMBER, NEXT_HUB, NEXT_MEMBER, PARENT
from fastbn.kernels.engine.arrays import VARIABLE
from fastbn.workers import Workers


class LinkedGraph:
    """An acyclic graph by column number, which can gain and lose arcs.

    A pair's separator is a minimum d-separating set, or with `minimum=False` its first node's parents.
    """

    def __init__(self, parents: Sequence[Sequence[int]], workers: Workers, *, minimum: bool = True) -> None:
        n = self._used = len(parents)
        self.workers, self.minimum = workers, minimum
        self.parents: list[list[int]] = [[] for _ in parents]
        self.most_parents = 0
        self.lists = np.full((NEXT_HUB + 1, 2 * n + 2), -1, np.int32)
        self.lists[: CHILD + 1, :n] = np.arange(n)
        self._local = threading.local()
        for child, members in enumerate(parents):
            for parent in members:
                self.add(parent, child)

    @property
    def flow(self) -> np.ndarray:
        """The calling thread's scratch."""
        if not hasattr(self._local, "flow"):
            self._local.flow = separation.new_flow(len(self.parents))
        return self._local.flow

    def add(self, parent: int, child: int) -> None:
        """Add an arc."""
        if self._used + 1 == self.lists.shape[1]:
            self.lists = np.hstack([self.lists, self.lists])
        lists, arc = self.lists, self._used
        lists[PARENT:, arc] = parent, child, lists[FIRST_MEMBER, child], lists[FIRST_HUB, parent]
        lists[FIRST_MEMBER, child] = lists[FIRST_HUB, parent] = arc
        self._used += 1
        self.parents[child].append(parent)
        self.most_parents = max(self.most_parents, len(self.parents[child]))

    def remove(self, parent: int, child: int) -> None:
        """Remove an arc."""
        lists = self.lists
        for first, following, owner, end, other in (
            (FIRST_MEMBER, NEXT_MEMBER, child, PARENT, parent),
            (FIRST_HUB, NEXT_HUB, parent, CHILD, child),
        ):
            pointer = first, owner
            while lists[end, lists[pointer]] != other:
                pointer = following, lists[pointer]
            lists[pointer] = lists[following, lists[pointer]]
        self.parents[child].remove(parent)

    def descendants(self, nodes: Sequence[int]) -> list[int]:
        """The nodes and all that descend from them."""
        lists, found = self.lists, list(set(nodes))
        seen = set(found)
        for node in found:
            arc = lists.item(FIRST_HUB, node)
            while arc != node:
                if (child := lists.item(CHILD, arc)) not in seen:
                    seen.add(child)
                    found.append(child)
                arc = lists.item(NEXT_HUB, arc)
        return found

    def open_pairs(self, order: np.ndarray, places: Sequence[int]) -> np.ndarray:
        """(2, pairs): the nodes at these places of the order, each with every earlier non-parent."""
        pairs = np.empty((2, sum(place - len(self.parents[order[place]]) for place in places)), VARIABLE)
        separation.list_pairs(self.lists, order, np.array(places, np.int64), pairs)
        return pairs

    def separators(self, sources: np.ndarray, targets: np.ndarray, *, joined: bool = False) -> np.ndarray:
        """The separator of each pair, nearest its source; padded. See the kernel for `joined`."""
        sets = np.empty((len(sources), self.most_parents), VARIABLE)

        def job(some: slice) -> None:
            separation.separators(
                self.lists, self.flow, sources[some], targets[some], self.minimum, joined, sets[some]
            )

        self.workers.run("separators", len(sources), job)
        return sets
