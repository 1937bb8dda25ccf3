"""Variable elimination on numbered nodes, in logarithms so that nothing underflows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import numpy as np

from fastbn.errors import InputError
from fastbn.network.tables import MAX_CELLS, Floats, amount

# Above this many cells, a slower search for a better order pays for itself.
_WORTH_REPLANNING = 100_000

_Neighbours = dict[int, set[int]]


class Plan(NamedTuple):
    """How to sum out the hidden nodes, whatever the observed ones' states.

    Attributes:
        inputs: For each table used: its logarithms, observed axes first, and those axes' nodes.
        steps: For each step: the factors to multiply, each with the shape that aligns it. All steps but
            the last then sum out the first node. Factors are numbered inputs first, then steps' results.
        cells: The size of the largest product.
    """

    inputs: list[tuple[Floats, list[int]]]
    steps: list[list[tuple[int, list[int]]]]
    cells: int

    def run(self, codes: Mapping[int, Any]) -> Floats:
        """ln P(target, evidence), a row for each case. The codes are all integers, or all arrays of them."""
        factors: dict[int, Floats] = {
            i: table[tuple([codes[node] for node in nodes])] for i, (table, nodes) in enumerate(self.inputs)
        }
        for number, step in enumerate(self.steps, len(self.inputs)):
            total: Any = None
            for i, shape in step:
                factor = factors.pop(i).reshape(shape)
                total = factor if total is None else total + factor
            factors[number] = _log_sum(total) if step is not self.steps[-1] else total
        return np.zeros((1, 1)) if total is None else total


def _log_sum(logs: Floats) -> Floats:
    """The logarithm of the sum of the exponentials, along axis 1."""
    if logs.size < 500:
        return np.logaddexp.reduce(logs, axis=1)
    # Slice by slice, which is quicker than reducing a short axis and needs no second array of the full size.
    slices = logs.swapaxes(0, 1)
    top = np.full(slices.shape[1:], np.finfo(float).min)
    for part in slices:
        np.maximum(top, part, out=top)
    with np.errstate(divide="ignore"):
        return np.log(sum(np.exp(part - top) for part in slices)) + top


class Factors:
    """A network's tables as factors. Node i's family is its parents, then itself."""

    def __init__(self, families: Sequence[Sequence[int]], tables: Sequence[Floats]) -> None:
        self.families = families
        self.sizes = [table.shape[1] for table in tables]
        # A parent with one state needs no axis, and NumPy has only 64.
        self.scopes = [[*(p for p in family[:-1] if self.sizes[p] > 1), family[-1]] for family in families]
        self.has_zero = [not table.all() for table in tables]
        with np.errstate(divide="ignore"):
            self.logs = [
                np.log(table).reshape([self.sizes[node] for node in scope])
                for scope, table in zip(self.scopes, tables, strict=True)
            ]

    def ancestors(self, nodes: Collection[int]) -> list[int]:
        """The nodes and their ancestors. Every other table sums to 1 and can be left out."""
        found, seen = list(nodes), set(nodes)
        for node in found:
            for parent in self.families[node]:
                if parent not in seen:
                    seen.add(parent)
                    found.append(parent)
        return found

    def relevant(self, target: int, observed: Collection[int], *, zeros: bool) -> list[int]:
        """The tables that hidden nodes link to the target or, if `zeros`, to a table with a zero."""
        tables = self.ancestors([target, *observed])
        touching: dict[int, list[int]] = {}
        for table in tables:
            for node in self.scopes[table]:
                if node not in observed:
                    touching.setdefault(node, []).append(table)
        found = [table for table in tables if table == target or (zeros and self.has_zero[table])]
        seen = set(found)
        for table in found:
            for node in self.scopes[table]:
                for other in touching.pop(node, ()):
                    if other not in seen:
                        seen.add(other)
                        found.append(other)
        return found

    def plan(self, tables: Sequence[int], observed: Collection[int], target: int | None) -> Plan:
        """The steps that multiply these tables and sum out every hidden node but the target."""
        hidden = [[node for node in self.scopes[table] if node not in observed] for table in tables]
        order, cells = self._order(hidden, target, self._weight)
        if cells > _WORTH_REPLANNING:
            order, cells = min((order, cells), self._order(hidden, target, self._fill), key=lambda o: o[1])
        if cells > MAX_CELLS:
            raise InputError(
                f"this query needs a table of at least {amount(cells)} numbers, over the limit of "
                f"{MAX_CELLS:,}; observe more of the nodes in between, or estimate it from network.sample"
            )
        rank = {node: i for i, node in enumerate(order)}
        last = len(order)
        if target is not None:
            rank[target] = last
        sizes = [self.sizes[node] for node in rank]

        # Bucket elimination: a factor waits in the bucket of its first node, with its axes in that order.
        buckets: list[list[tuple[int, list[int]]]] = [[] for _ in range(last + 1)]
        inputs = []
        for i, table in enumerate(tables):
            scope = self.scopes[table]
            axes = sorted([(rank.get(node, -1), axis) for axis, node in enumerate(scope)])
            ranks = [place for place, _ in axes if place >= 0]
            known = [scope[axis] for place, axis in axes if place < 0]
            inputs.append((self.logs[table].transpose([axis for _, axis in axes]), known))
            buckets[ranks[0] if ranks else last].append((i, ranks))
        steps = []
        for place, bucket in enumerate(buckets):
            joint = sorted({place}.union(*[ranks for _, ranks in bucket]))
            steps.append([(i, [-1] + [sizes[r] if r in ranks else 1 for r in joint]) for i, ranks in bucket])
            if place < last:
                buckets[joint[1] if len(joint) > 1 else last].append((len(tables) + place, joint[1:]))
        return Plan(inputs, steps, cells)

    def _weight(self, node: int, neighbours: _Neighbours) -> int:
        return prod([self.sizes[other] for other in neighbours[node]])

    def _fill(self, node: int, neighbours: _Neighbours) -> int:
        pairs = combinations(neighbours[node], 2)
        return sum(self.sizes[a] * self.sizes[b] for a, b in pairs if b not in neighbours[a])

    def _order(
        self, scopes: list[list[int]], target: int | None, cost: Callable[[int, _Neighbours], int]
    ) -> tuple[list[int], int]:
        """A greedy order of elimination, and its largest product. It ends early past the limit."""
        # A node counts as its own neighbour.
        neighbours: _Neighbours = {}
        for scope in scopes:
            for node in scope:
                neighbours.setdefault(node, set()).update(scope)
        costs = {node: cost(node, neighbours) for node in neighbours if node != target}
        heap = [(value, node) for node, value in costs.items()]
        heapify(heap)
        order, cells = [], 1 if target is None else self.sizes[target]
        while heap and cells <= MAX_CELLS:
            value, node = heappop(heap)
            if costs.get(node) != value:
                continue
            del costs[node]
            order.append(node)
            cells = max(cells, self._weight(node, neighbours))
            around = neighbours.pop(node) - {node}
            for other in around:
                neighbours[other] |= around
                neighbours[other].discard(node)
            for other in around - {target}:
                costs[other] = cost(other, neighbours)
                heappush(heap, (costs[other], other))
        return order, cells
