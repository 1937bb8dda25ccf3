"""The families that order search has scored, and how it finds more."""

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY, VARIABLE, padded
from fastbn.kernels.engine.bits import VECTOR_WORDS
from fastbn.kernels.orders.family_pool import Pool, offer
from fastbn.search.candidate_parents import ROWS_CELLS, gain_rows, ranks_within, strongest, watchers
from fastbn.search.rules import Rules
from fastbn.search.settings import MAX_CANDIDATES
from fastbn.stats.scorer import Scorer

SLOTS = np.arange(MAX_CANDIDATES)
# The bit of each slot, then none for the slot NOBODY.
BITS = np.append(1 << SLOTS, 0)
# The last slots are kept for candidates that a node's own gains call for.
GUEST_SLOTS = 47


class Families:
    """Each node's candidate parents and its pool of families.

    A graph here is an array of masks, one for each node. Required parents are in every family, unmasked.
    """

    def __init__(self, scorer: Scorer, rules: Rules) -> None:
        n = len(rules.required)
        self.scorer, self.rules, self.nodes = scorer, rules, np.arange(n)
        self.pool = Pool(
            candidates=np.full((n, MAX_CANDIDATES), NOBODY, VARIABLE),
            slots=np.zeros(n, np.int64),
            used=np.zeros(n, np.int64),
            masks=np.zeros((n, 64), np.int64),
            scores=np.zeros((n, 64)),
            sizes=np.ones(n, np.int64),
        )
        self.pool.scores[:, 0] = self.empty_scores = scorer.families(self.nodes, rules.required)
        self.watchers = watchers(self.pool.candidates)
        self._required = padded(rules.required)
        self._fixed = (self._required != NOBODY).sum(axis=1)
        self.room = min(rules.max_parents, n) - self._fixed
        self._states = np.append(scorer.data.n_states, 1).astype(float)
        self._unlisted = rules.candidate_counts() * (self.room > 0)
        # For how many of its node's candidates each family's additions have been scored.
        self._explored: dict[tuple[int, int], int] = {}
        self._widened: set[tuple[int, int]] = set()

    def parents(self, graph: np.ndarray) -> list[list[int]]:
        """Each node's parents."""
        return [[node for node in row if node != NOBODY] for row in self.members(self.nodes, graph).tolist()]

    def start(self, count: int) -> None:
        """Give each node all the candidates that fit or else its `count` strongest, and score them alone."""
        empty = np.zeros_like(self.nodes)
        few = np.flatnonzero(self._unlisted <= MAX_CANDIDATES)
        rows, parents = np.nonzero(self.rules.rows(few))
        self._enlist(few[rows], parents, MAX_CANDIDATES)
        self._add_strongest(np.flatnonzero(self._unlisted > 0), empty, count)
        self._explore(set(enumerate(empty.tolist())))

    def widen(self, graph: np.ndarray, count: int) -> None:
        """Add as candidates each node's spouses in the graph, and the `count` that its family gains most by.

        Marginal strength misses both kinds.
        """
        if not self._unlisted.any():
            return
        if count:
            fresh = [family not in self._widened for family in enumerate(graph.tolist())]
            self._widened.update(enumerate(graph.tolist()))
            open_ = (self._unlisted > 0) & (self.pool.slots < MAX_CANDIDATES)
            self._add_strongest(np.flatnonzero(open_ & fresh & (graph != 0)), graph, count)
        parents, _, spouses = self._arcs(graph)
        rows, places = np.nonzero(spouses != NOBODY)
        self._enlist(parents[rows], spouses[rows, places], GUEST_SLOTS)

    def explore(self, graphs: np.ndarray, turned: np.ndarray | None = None) -> bool:
        """Score what adding, dropping or swapping a parent makes of the graphs' families, if not done yet.

        For each arc of the graph `turned`, also explore the families that reversing it would start from.
        """
        wanted = {family for graph in graphs.tolist() for family in enumerate(graph)}
        for child, mask in list(wanted):
            rest = mask
            while rest:
                wanted.add((child, mask ^ (rest & -rest)))
                rest &= rest - 1
        if turned is not None:
            parents, children, spouses = self._arcs(turned)
            for masks in (
                self._masks(parents, children[:, None]),
                self._masks(parents, np.c_[children, spouses]),
            ):
                fits = np.bitwise_count(masks) <= self.room[parents]
                wanted.update(zip(parents[fits].tolist(), masks[fits].tolist(), strict=True))
        return self._explore(wanted)

    def explore_these(self, children: np.ndarray, masks: np.ndarray) -> None:
        """Score these families, and what adding a parent makes of them."""
        self._explore(set(zip(children.tolist(), masks.tolist(), strict=True)))

    def adopt(self, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """Pool these families, or as much of each as the rules and the slots allow. Returns their masks."""
        rows, places = np.nonzero(parents != NOBODY)
        self._enlist(children[rows], parents[rows, places], MAX_CANDIDATES)
        masks = self._masks(children, parents)
        masks[np.bitwise_count(masks) > self.room[children]] = 0
        ranking = np.argsort(children, kind="stable")
        children, ranked = children[ranking], masks[ranking]
        scores = self.scorer.neighbours(children, self.members(children, ranked), children[:, None])
        self._offer(children, ranked, scores[:, 0].copy())
        return masks

    def additions(
        self, children: np.ndarray, masks: np.ndarray, open_: np.ndarray, floors: np.ndarray
    ) -> np.ndarray:
        """Each family's score with each open slot added, if that is allowed and could reach its floor."""
        width = open_.shape[1]
        parents, candidates = self.members(children, masks), self.pool.candidates[children, :width]
        open_ = (
            open_
            & (masks[:, None] & BITS[:width] == 0)
            & (np.bitwise_count(masks) < self.room[children])[:, None]
        )
        strata = self._states[parents].prod(axis=1)[:, None] * self._states[candidates]
        sizes = (parents != NOBODY).sum(axis=1)[:, None] + 1
        open_ &= self.scorer.upper_bound(children[:, None], strata, sizes) >= floors[:, None]
        return self.scorer.neighbours(children, parents, np.where(open_, candidates, NOBODY))

    def _masks(self, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """For each child, the mask of those in its row of `parents` that are candidates."""
        candidates = self.pool.candidates[children]
        listed = (candidates[:, None, :] == parents[:, :, None]).any(axis=1) & (candidates != NOBODY)
        return np.packbits(listed, axis=1, bitorder="little").view("<i8").ravel()

    def members(self, children: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """The parents in each family, padded."""
        rows, slots = np.nonzero(
            np.unpackbits(masks.view(np.uint8), bitorder="little").reshape(-1, 64).view(bool)
        )
        places = self._fixed[children[rows]] + ranks_within(rows)
        width = self._required.shape[1]
        parents = np.full((len(children), max(places.max(initial=0) + 1, width)), NOBODY, VARIABLE)
        parents[:, :width] = self._required[children]
        parents[rows, places] = self.pool.candidates[children[rows], slots]
        return parents

    def _arcs(self, graph: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each arc: its parent, its child, and all of that child's parents."""
        parents = self.members(self.nodes, graph)
        children, places = np.nonzero(parents != NOBODY)
        return parents[children, places].astype(np.int64), children, parents[children]

    def _add_strongest(self, children: np.ndarray, graph: np.ndarray, count: int) -> None:
        """A new candidate gets the node as a candidate too, so that the arc can point either way."""
        if not len(children):
            return
        parts = np.array_split(children, len(children) * len(self.nodes) // ROWS_CELLS + 1)
        best = np.vstack([self._strongest_unlisted(part, graph[part], count) for part in parts])
        ranks, rows = np.nonzero(best.T != NOBODY)
        chosen = best[rows, ranks].astype(np.int64)
        self._enlist(children[rows], chosen, MAX_CANDIDATES)
        self._enlist(chosen, children[rows], GUEST_SLOTS)

    def _strongest_unlisted(self, children: np.ndarray, masks: np.ndarray, count: int) -> np.ndarray:
        unlisted, candidates = self.rules.rows(children), self.pool.candidates[children]
        unlisted[np.nonzero(candidates != NOBODY)[0], candidates[candidates != NOBODY]] = False
        gains = gain_rows(self.scorer, children, self.members(children, masks), unlisted)
        return np.vstack([strongest(some, count) for some in gains])

    def _enlist(self, children: np.ndarray, parents: np.ndarray, most: int) -> None:
        """Add candidates, first come first served, to nodes that have under `most`."""
        pool, n = self.pool, len(self.nodes)
        new = self.rules.allows(parents, children) & (self._masks(children, parents[:, None]) == 0)
        new &= self._unlisted[children] > 0
        pairs, firsts = np.unique(children[new].astype(np.int64) * n + parents[new], return_index=True)
        children, parents = np.divmod(pairs[np.lexsort((firsts, pairs // n))], n)
        slots = pool.slots[children] + ranks_within(children)
        children, parents, slots = children[slots < most], parents[slots < most], slots[slots < most]
        pool.candidates[children, slots] = parents
        added = np.bincount(children, minlength=n)
        pool.slots[:] += added
        self._unlisted -= added

    def _explore(self, wanted: set[tuple[int, int]]) -> bool:
        explored, slots = self._explored, self.pool.slots.tolist()
        due = sorted(
            (*family, done) for family in wanted if (done := explored.get(family, 0)) < slots[family[0]]
        )
        if not due:
            return False
        explored.update(((child, mask), slots[child]) for child, mask, _ in due)
        children, masks, done = np.array(due).T.copy()
        own = self.scorer.neighbours(children, self.members(children, masks), children[:, None])
        fresh = SLOTS[: max(slots)] >= done[:, None]
        scores = np.hstack([self.additions(children, masks, fresh, self.empty_scores[children]), own])
        useful = scores > own
        useful[:, -1] = True
        rows, columns = np.nonzero(useful)
        self._offer(
            children[rows], masks[rows] | np.append(BITS[: max(slots)], 0)[columns], scores[rows, columns]
        )
        return True

    def _offer(self, children: np.ndarray, masks: np.ndarray, scores: np.ndarray) -> None:
        starts = np.searchsorted(children, np.arange(len(self.nodes) + 1))
        pool = self.pool
        if (needed := (pool.sizes + np.diff(starts)).max() + VECTOR_WORDS) > pool.masks.shape[1]:
            extra = (0, 0), (0, needed * 3 // 2 - pool.masks.shape[1])
            pool = self.pool = pool._replace(
                masks=np.pad(pool.masks, extra), scores=np.pad(pool.scores, extra)
            )

        def job(nodes: slice) -> None:
            some = slice(starts[nodes.start], starts[nodes.stop])
            offer(pool, children[some], masks[some], scores[some], self.scorer.tolerance)

        self.scorer.workers.run("offers", len(self.nodes), job)
        self.watchers = watchers(np.where(pool.used[:, None] & BITS[:-1], pool.candidates, NOBODY))
