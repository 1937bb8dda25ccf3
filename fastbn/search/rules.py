"""Constraints by column number, in the form that searches use."""

import heapq
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.graph.constraints import Constraints
from fastbn.graph.dag import Arc
from fastbn.stats.columns import numbered_order


class Rules(NamedTuple):
    """What a search may do."""

    optional: np.ndarray  # [child, parent]: the arc is neither required nor ruled out
    required: list[list[int]]  # each node's required parents
    max_parents: int
    order: np.ndarray | None
    tiers: np.ndarray  # each node's tier, or -1

    def under(self, order: np.ndarray) -> "Rules":
        """These rules, and an order that agrees with the required arcs."""
        position = np.argsort(order)
        return self._replace(optional=self.optional & (position < position[:, None]), order=order)


def numbered_rules(constraints: Constraints, data: Dataset, threads: int = 1) -> Rules:
    """The rules that the constraints set for this dataset, whose engine is built once they are checked."""
    n = len(data.names)

    def cells(arcs: Iterable[Arc]) -> tuple[list[int], list[int]]:
        return [data.index(child) for _, child in arcs], [data.index(parent) for parent, _ in arcs]

    order = None if constraints.order is None else numbered_order(constraints.order, data)
    optional = np.full((n, n), constraints.allowed is None)
    optional[cells(constraints.allowed or ())] = True
    optional[cells(constraints.forbidden)] = False
    np.fill_diagonal(optional, False)
    tiers = np.full(n, -1)
    for name, number in constraints.tier_numbers().items():
        tiers[data.index(name)] = number
    if constraints.tiers:
        optional &= (tiers <= tiers[:, None]) | (tiers[:, None] < 0)
    required: list[list[int]] = [[] for _ in range(n)]
    for child, parent in sorted(zip(*cells(constraints.required), strict=True)):
        required[child].append(parent)
        optional[child, parent] = optional[parent, child] = False
    # A constant column depends on nothing, though some scores would be indifferent to its arcs.
    constant = data.prepare(threads).constant
    optional[constant] = optional[:, constant] = False
    rules = Rules(
        optional, required, n if constraints.max_parents is None else constraints.max_parents, None, tiers
    )
    return rules if order is None else rules.under(order)


def topological_order(parents: Sequence[Sequence[int]], priority: Sequence[float] | np.ndarray) -> np.ndarray:
    """The nodes of an acyclic graph, parents first, and otherwise by rising priority."""
    children: list[list[int]] = [[] for _ in parents]
    for child, members in enumerate(parents):
        for parent in members:
            children[parent].append(child)
    waiting = [len(members) for members in parents]
    ready = sorted((priority[node], node) for node, count in enumerate(waiting) if not count)
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        for child in children[order[-1]]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (priority[child], child))
    return np.array(order, np.int64)
