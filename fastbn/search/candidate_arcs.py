"""BENEDICT's list L of candidate arcs, with the pairs whose discrepancy it is to lower."""

import math
from collections.abc import Sequence

import numpy as np

from fastbn.kernels import discrepancy as kernels
from fastbn.kernels.cache import ENTRY_BYTES, new_cache
from fastbn.kernels.discrepancy import ANCESTRAL, BOUND, CHUNK, EXACT, HEAD, PAIR, TAIL, VERSION, Pairs, Trial
from fastbn.kernels.layout import NOBODY, VARIABLE
from fastbn.search.rules import Rules
from fastbn.stats.linked_graph import LinkedGraph
from fastbn.stats.separators import open_pairs
from fastbn.stats.tester import Tester

# Values of g this close, in nats and for weights up to 1, are equal but for rounding.
TIE = 1e-10
MEMO_BYTES = 64 << 20
# A kernel call computes terms over about this many rows in all.
BUDGET_ROWS = 1 << 27


class CandidateArcs:
    """The candidates into the nodes at some places of the order, and those nodes' part of g.

    Terms are integers, so that sums and ties do not depend on threads.
    """

    def __init__(
        self,
        graph: LinkedGraph,
        tester: Tester,
        weights: np.ndarray,
        rules: Rules,
        order: np.ndarray,
        places: Sequence[int],
    ) -> None:
        self._graph, self._tester, self._max_parents = graph, tester, rules.max_parents
        self._order = order[: places[-1] + 1].astype(np.int64)
        nodes = open_pairs(graph, order, places)
        later, earlier = nodes
        count = len(later)
        weights = weights[later, earlier]
        # A term is under ln(2^16) times its weight, so this leaves room for the sum of them all.
        self._unit = 2.0 ** min(44, 57 - count.bit_length()) / (weights.max(initial=0) or 1)
        self._tolerance = math.ceil(TIE * self._unit * (weights.max(initial=0) or 1))
        sides = np.empty((5, len(order), math.ceil(count / 64)), np.int64)
        terms, versions = np.zeros((2, count), np.int64)
        self._pairs = Pairs(nodes, weights * (self._unit / tester.nat), terms, versions, sides)
        self._dependences = np.zeros(count, np.int64)
        self._sets = np.full((count, graph.most_parents), NOBODY, VARIABLE)
        self._changed = np.zeros(len(order), np.int64)
        self._version = 0
        # Terms outlive an insertion only if it leaves some of the nodes alone.
        self._memo = new_cache(
            min(MEMO_BYTES, count * len(order) * 4 * ENTRY_BYTES) if len(places) > 1 else 0
        )
        # Pairs with no arc; those whose sides are out of date; those whose test is.
        self._open, self._unmarked, self._untested = np.ones((3, count), bool)

        full = [node for node in order[places].tolist() if len(graph.parents[node]) >= rules.max_parents]
        listed = rules.optional[later, earlier]
        chosen = (listed & ~np.isin(later, full) if full else listed).nonzero()[0]
        self._arcs = np.zeros((len(chosen), VERSION + 1), np.int64)
        self._arcs[:, TAIL], self._arcs[:, HEAD], self._arcs[:, PAIR] = earlier[chosen], later[chosen], chosen
        self._measure(np.arange(count))

    def __len__(self) -> int:
        return len(self._arcs)

    @property
    def g(self) -> float:
        """The discrepancy of these nodes."""
        return int(self._pairs.terms.sum()) / self._unit

    def g_by_node(self) -> np.ndarray:
        """Each node's part of it."""
        return np.bincount(self._pairs.nodes[0], self._pairs.terms, len(self._changed)) / self._unit

    def drop_independent(self, alpha: float) -> None:
        """Drop the candidates whose nodes are independent given their separator."""
        due = self._untested[self._arcs[:, PAIR]].nonzero()[0]
        pairs = self._arcs[due, PAIR]
        later, earlier = self._pairs.nodes.take(pairs, axis=1)
        kept = np.ones(len(self), bool)
        kept[due] = ~self._tester.independent(
            later, earlier, self._sets[pairs], alpha, self._dependences[pairs]
        )
        self._arcs = self._arcs[kept]
        self._untested[:] = False

    def best(self) -> tuple[int, int, float]:
        """The candidate that lowers g most, and by how much. Ties go to the earlier child, then parent."""
        self._mark_sides()
        graph, pairs, engine, workers = self._graph, self._pairs, self._tester.engine, self._tester.workers
        promise = np.where(self._arcs[:, EXACT], self._arcs[:, BOUND], pairs.terms[self._arcs[:, PAIR]])
        ranking = (-promise).argsort()
        arcs, best = self._arcs[ranking], np.array([-1 << 62])
        budget = max(BUDGET_ROWS // (engine.table.codes.shape[1] + 10_000), 1)

        def job(some: slice) -> None:
            trial = Trial(
                graph.lists.copy(),
                graph.flow,
                np.empty(len(pairs.terms), np.int64),
                np.empty((2, CHUNK), np.int64),
                np.empty((2, CHUNK), VARIABLE),
                np.empty((CHUNK, graph.most_parents + 1), VARIABLE),
            )
            shared = engine.table, engine.scratch, self._tester.statistic, pairs, trial, graph.minimum
            left = arcs[some]
            while len(left):
                workers.check_time()
                done = kernels.evaluate_arcs(
                    *shared, self._changed, self._memo, left, best, self._tolerance, budget
                )
                left = left[done:]

        workers.run("arcs", len(arcs), job)
        self._arcs[ranking] = arcs
        gains = self._arcs[:, BOUND]
        parent, child, _, gain = self._arcs[
            (gains >= gains.max() - self._tolerance).argmax(), : BOUND + 1
        ].tolist()
        return parent, child, gain / self._unit

    def insert(self, parent: int, child: int) -> None:
        """Move the candidate that `best` chose into the graph, and measure the pairs that it affects."""
        pairs, arcs = self._pairs, self._arcs
        affected = np.empty(len(pairs.terms), np.int64)
        affected = affected[: kernels.affected_pairs(pairs.sides, parent, child, affected)]
        self._graph.add(parent, child)
        self._version += 1
        self._changed[self._graph.descendants([child])] = self._version
        bits = pairs.sides[ANCESTRAL, child].view(np.uint8)
        self._unmarked |= np.unpackbits(bits, count=len(pairs.terms), bitorder="little").view(bool)
        pairs.versions[self._unmarked] = self._version

        into = arcs[:, HEAD] == child
        inserted = into & (arcs[:, TAIL] == parent)
        own = arcs[inserted.argmax(), PAIR]
        self._open[own], pairs.terms[own] = False, 0
        self._arcs = arcs[~(into if len(self._graph.parents[child]) >= self._max_parents else inserted)]
        self._measure(affected[affected != own])

    def _measure(self, chosen: np.ndarray) -> None:
        later, earlier = self._pairs.nodes.take(chosen, axis=1)
        sets = self._graph.separators(later, earlier)
        if sets.shape[1] > self._sets.shape[1]:
            self._sets = np.hstack([self._sets, np.full((len(self._sets), 1), NOBODY, VARIABLE)])
        values = self._tester.dependences(later, earlier, sets)
        self._sets[chosen], self._dependences[chosen], self._untested[chosen] = sets, values, True
        self._pairs.terms[chosen] = np.rint(values * self._pairs.weights[chosen])

    def _mark_sides(self) -> None:
        graph, pairs = self._graph, self._pairs
        kept = np.zeros(pairs.sides.shape[2], np.int64)
        kept.view(np.uint8)[: math.ceil(len(self._open) / 8)] = np.packbits(
            ~self._unmarked, bitorder="little"
        )
        np.bitwise_and(pairs.sides, kept, out=pairs.sides)
        chosen = (self._unmarked & self._open).nonzero()[0]

        def job(words: slice) -> None:
            # By whole words, so that no two threads write to one.
            first, end = chosen.searchsorted((64 * words.start, 64 * words.stop))
            kernels.mark_sides(graph.lists, graph.flow, pairs, self._sets, chosen[first:end], graph.minimum)

        self._tester.workers.run("sides", len(kept), job)
        kernels.spread_sides(graph.lists, pairs.sides, self._order)
        self._unmarked[:] = False
