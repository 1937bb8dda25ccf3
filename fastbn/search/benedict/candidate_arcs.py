"""BENEDICT's list L of candidate arcs, with the pairs whose discrepancy it is to lower."""

import math
from collections.abc import Sequence

import numpy as np

from fastbn.kernels.benedict import candidate_list, discrepancy
from fastbn.kernels.benedict.discrepancy import (
    BOUND,
    CHUNK,
    OPEN,
    PAIR,
    UNMARKED,
    UNTESTED,
    VERSION,
    Pairs,
    Trial,
)
from fastbn.kernels.engine.arrays import NOBODY, VARIABLE
from fastbn.kernels.engine.cache import ENTRY_BYTES, new_cache
from fastbn.search.rules import Rules
from fastbn.stats.linked_graph import LinkedGraph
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
        alpha: float,
        weights: np.ndarray,
        rules: Rules,
        order: np.ndarray,
    ) -> None:
        self._graph, self._tester, self._weights, self._order = graph, tester, weights, order
        self._optional, self._alpha, self._critical = (
            rules.optional,
            alpha,
            tester.critical_dependences(alpha),
        )
        self._room = np.array([rules.max_parents - len(parents) for parents in graph.parents])
        self._budget = max(BUDGET_ROWS // (tester.engine.table.codes.shape[1] + 10_000), 1)
        self._changed = np.zeros(len(order), np.int64)
        self._memo = new_cache(0)
        self._version = 0

    def open(self, places: Sequence[int]) -> None:
        """Make the list that of the arcs into the nodes at these places."""
        n, nodes = len(self._order), self._graph.open_pairs(self._order, places)
        count, weights = nodes.shape[1], self._weights[nodes[0], nodes[1]]
        heaviest = float(weights.max(initial=0)) or 1
        # A term is under ln(2^16) times its weight, so this leaves room for the sum of them all.
        self._unit = 2.0 ** min(44, 57 - count.bit_length()) / heaviest
        self._tolerance = math.ceil(TIE * self._unit * heaviest)
        self._entered, self._total = self._order[: places[-1] + 1], 0
        self._pairs = Pairs(
            nodes=nodes,
            weights=weights * (self._unit / self._tester.nat),
            sets=np.empty((count, self._graph.most_parents), VARIABLE),
            dependences=np.empty(count, np.int64),
            terms=np.zeros(count, np.int64),
            flags=np.full(count, OPEN | UNMARKED, np.uint8),
            versions=np.zeros(count, np.int64),
            sides=np.zeros((5, n, math.ceil(count / 64)), np.int64),
        )
        # Terms outlive an insertion only if it leaves some of the nodes alone.
        if len(places) > 1:
            self._memo = new_cache(min(MEMO_BYTES, count * n * 4 * ENTRY_BYTES))
        arcs = np.zeros((count, VERSION + 1), np.int64)
        self._arcs = arcs[: candidate_list.list_candidates(nodes, self._optional, self._room, arcs)]
        self._measure(np.arange(count), nodes, joined=False)

    def __len__(self) -> int:
        return len(self._arcs)

    @property
    def g(self) -> float:
        """The discrepancy of these nodes."""
        return self._total / self._unit

    def g_by_node(self) -> np.ndarray:
        """Each node's part of it."""
        return np.bincount(self._pairs.nodes[0], self._pairs.terms, len(self._order)) / self._unit

    def drop_independent(self) -> None:
        """Drop the candidates whose nodes are independent given their separator."""
        pairs, variables = self._pairs, self._tester.engine.table.variables
        count, untested = candidate_list.drop_independent(variables, pairs, self._arcs, self._critical)
        self._arcs = self._arcs[:count]
        if untested:
            rows = (pairs.flags[self._arcs[:, PAIR]] & UNTESTED).nonzero()[0]
            due = self._arcs[rows, PAIR]
            later, earlier = pairs.nodes.take(due, axis=1)
            found = self._tester.independent(
                later, earlier, pairs.sets[due], self._alpha, pairs.dependences[due]
            )
            self._arcs = np.delete(self._arcs, rows[found], axis=0)
            pairs.flags[due] ^= UNTESTED

    def choose(self, *, weigh: bool) -> float:
        """Find the candidate that lowers g most. Ties go to the earlier child, then parent.

        Returns by how much; unless asked to `weigh` it, a candidate with no rival is chosen unseen.
        """
        self._mark_sides()
        self._chosen = 0
        if len(self._arcs) == 1 and not weigh:
            return math.nan
        graph, pairs, engine, workers = self._graph, self._pairs, self._tester.engine, self._tester.workers
        keys = np.empty(len(self._arcs), np.int64)
        candidate_list.rank_candidates(self._arcs, pairs.terms, keys)
        arcs, best = self._arcs.take(keys.argsort(), axis=0), np.array([-1 << 62])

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
                done = discrepancy.evaluate_arcs(
                    *shared, self._changed, self._memo, left, best, self._tolerance, self._budget
                )
                left = left[done:]

        workers.run("arcs", len(arcs), job)
        self._arcs, self._chosen = arcs, candidate_list.winner(arcs, self._tolerance)
        return arcs.item(self._chosen, BOUND) / self._unit

    def insert(self) -> tuple[int, int]:
        """Move the chosen candidate into the graph, and measure the pairs it affects. Returns the arc."""
        parent, child, own = self._arcs[self._chosen, : PAIR + 1].tolist()
        pairs, affected = self._pairs, np.empty(len(self._pairs.terms), np.int64)
        self._graph.add(parent, child)
        self._room[child] -= 1
        self._version += 1
        self._total -= pairs.terms.item(own)
        for node in self._graph.descendants([child]):
            self._changed[node] = self._version
        full = self._room.item(child) <= 0
        kept, count = candidate_list.close_pair(
            pairs, self._arcs, self._chosen, full, self._version, affected
        )
        self._arcs, affected = self._arcs[:kept], affected[:count]
        if self._graph.most_parents > pairs.sets.shape[1]:
            wider = np.hstack([pairs.sets, np.full((len(pairs.sets), 1), NOBODY, VARIABLE)])
            self._pairs = pairs._replace(sets=wider)
        self._measure(affected, pairs.nodes.take(affected, axis=1), joined=True)
        return parent, child

    def _measure(self, chosen: np.ndarray, nodes: np.ndarray, *, joined: bool) -> None:
        later, earlier = nodes[0], nodes[1]
        sets = self._graph.separators(later, earlier, joined=joined)
        dependences = self._tester.dependences(later, earlier, sets)
        self._total += candidate_list.store_terms(self._pairs, chosen, sets, dependences)

    def _mark_sides(self) -> None:
        graph, pairs = self._graph, self._pairs

        def job(words: slice) -> None:
            # By whole words, so that no two threads write to one.
            discrepancy.mark_sides(graph.lists, graph.flow, pairs, words.start, words.stop, graph.minimum)

        self._tester.workers.run("sides", pairs.sides.shape[2], job)
        discrepancy.spread_sides(graph.lists, pairs.sides, self._entered)
