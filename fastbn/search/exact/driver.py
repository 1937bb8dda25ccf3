"""The graph of the highest score: pruned parent sets, then dynamic programming over subsets."""

import math
from collections import Counter

import numpy as np

from fastbn.errors import InputError
from fastbn.kernels.engine.arrays import NOBODY
from fastbn.kernels.exact import best_graphs
from fastbn.search.exact.settings import Exact
from fastbn.search.hill_climb.climber import Climber
from fastbn.search.hill_climb.driver import uphill_moves
from fastbn.search.run import Found, Run
from fastbn.stats.scorer import Scorer
from fastbn.workers import Workers

SUBSET_BYTES = 9
FAMILY_BYTES = 48
MAX_FAMILIES = 300_000_000
MAX_COLUMNS = 40
# Parent sets extended at once, and subsets of the nodes solved at once.
SETS_AT_ONCE = 1 << 12
SUBSETS_AT_ONCE = 1 << 14


def exact(run: Run, method: Exact) -> Found:
    """Hill climbing goes first: its score prunes the subsets, and its graph stands if time runs out."""
    _check_memory(run, method, 0)
    scorer = Scorer(run.data, method.score, run.workers)
    sets = [_ParentSets(run, scorer, child) for child in range(run.n)]
    counts = [own.most() for own in sets]
    if sum(counts) > MAX_FAMILIES:
        raise InputError(
            f"exact search could have to score {sum(counts):,} parent sets, over its limit of "
            f"{MAX_FAMILIES:,}; set max_parents, or use order-search"
        )
    _check_memory(run, method, max(counts))
    climber = Climber(scorer, run.rules, run.rules.required)
    parents = climber.parents
    with run.until_time_limit():
        for move in uphill_moves(climber):
            climber.make(move)
        run.record(stage="hill climbing", score=climber.score())
        families = []
        for own in sets:
            families.append(own.worthwhile())
            _check_memory(run, method, sum(len(masks) for masks, _ in families))
        known = (climber.scores - [own.floor for own in sets]).sum()
        parents = _best_graph(run, families, known - 1e3 * scorer.tolerance)
        run.record(stage="optimum", score=scorer.total(parents))
    return Found(parents)


def _check_memory(run: Run, method: Exact, families: int) -> None:
    needed = (SUBSET_BYTES * 2.0 ** min(run.n, 1000) + FAMILY_BYTES * families) / 1e9
    if needed > method.memory_gb or run.n > MAX_COLUMNS:
        raise InputError(
            f"exact search on {run.n:,} columns needs {needed:.3g} GB, over memory_gb={method.memory_gb:g}; "
            f"use order-search, choose fewer columns{', set max_parents' * (families > 0)} or raise memory_gb"
        )


class _ParentSets:
    """One child's parent sets, as masks over all nodes."""

    def __init__(self, run: Run, scorer: Scorer, child: int) -> None:
        self.run, self.scorer, self.child = run, scorer, child
        self.required, self.candidates = run.rules.required[child], np.flatnonzero(run.rules.optional[child])
        self.room = min(run.rules.max_parents - len(self.required), len(self.candidates))
        states = run.data.n_states
        self.penalty = (
            scorer.penalty.per_parameter * (states[child] - 1) * states[self.required].prod(dtype=float)
        )
        unhurried = Workers(1)
        self.floor = Scorer(run.data, scorer.score, unhurried).families([child], [self.required])[0]
        # No built-in score passes the likelihood given every candidate, less the set's own penalty.
        likelihood = Scorer(run.data, "loglik", unhurried).families(
            [child], [[*self.required, *self.candidates]]
        )
        self.ceiling = math.inf if callable(scorer.score) else likelihood[0]

    def most(self) -> int:
        """How many sets have a penalty small enough to beat the empty one."""
        counts = Counter({(0, 1.0): 1})
        for states in self.run.data.n_states[self.candidates].tolist():
            for (size, strata), count in list(counts.items()):
                if size < self.room and self.ceiling - self.penalty * strata * states > self.floor:
                    counts[size + 1, strata * states if self.penalty else 1.0] += count
        return counts.total()

    def worthwhile(self) -> tuple[np.ndarray, np.ndarray]:
        """The sets that beat all their subsets, best first, and their gains over the required parents."""
        level, best_within = np.zeros(1, np.int64), np.array([self.floor])
        kept = [(level, best_within)]
        for size in range(self.room):
            parts = []
            for first in range(0, len(level), SETS_AT_ONCE):
                self.run.report("scoring parent sets", self.child / self.run.n)
                masks, scores, below = self._extend(
                    level[first : first + SETS_AT_ONCE], size, level, best_within
                )
                better = scores > below + self.scorer.tolerance
                kept.append((masks[better], scores[better]))
                parts.append((masks, np.maximum(scores, below)))
            if not parts:
                break
            level, best_within = map(np.concatenate, zip(*parts, strict=True))
        masks, scores = map(np.concatenate, zip(*kept, strict=True))
        ranking = np.argsort(-scores, kind="stable")
        return masks[ranking] | sum(1 << parent for parent in self.required), scores[ranking] - self.floor

    def _extend(
        self, sets: np.ndarray, size: int, level: np.ndarray, best_within: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The promising sets with one more member, below their lowest; their scores; their subsets' best.

        Sorted sets give sorted extensions. A set with a subset missing from `level` was ruled out with it.
        """
        states, bits = self.run.data.n_states, 1 << self.candidates
        members = self.candidates[np.nonzero(sets[:, None] & bits)[1]].reshape(len(sets), size)
        rows, columns = np.nonzero(bits < np.where(sets, sets & -sets, 1 << 62)[:, None])
        masks = sets[rows] | bits[columns]
        subsets = masks[:, None] ^ 1 << np.column_stack([members[rows], self.candidates[columns]])
        places = np.minimum(level.searchsorted(subsets), len(level) - 1)
        below = np.where(level[places] == subsets, best_within[places], np.inf).max(axis=1)
        strata = states[members].prod(axis=1, dtype=float)[rows] * states[self.candidates[columns]]
        hopeful = self.ceiling - self.penalty * strata > below
        rows, columns = rows[hopeful], columns[hopeful]
        changes = np.full((len(sets), len(bits)), NOBODY)
        changes[rows, columns] = self.candidates[columns]
        parents = np.hstack([np.tile(self.required, (len(sets), 1)), members])
        scores = self.scorer.neighbours(np.full(len(sets), self.child), parents, changes)
        return masks[hopeful], scores[rows, columns], below[hopeful]


def _best_graph(
    run: Run, families: list[tuple[np.ndarray, np.ndarray]], known: float
) -> list[tuple[int, ...]]:
    starts = np.cumsum([0, *(len(masks) for masks, _ in families)])
    masks, scores = map(np.concatenate, zip(*families, strict=True))
    best, sinks = np.zeros(1 << run.n), np.zeros(1 << run.n, np.int8)
    for first in range(1, len(best), SUBSETS_AT_ONCE):
        run.report("ordering subsets", first / len(best))
        best_graphs(starts, masks, scores, known, best, sinks, first, min(first + SUBSETS_AT_ONCE, len(best)))
    parents: list[tuple[int, ...]] = [()] * run.n
    subset = len(best) - 1
    for _ in range(run.n):
        sink = int(sinks[subset])
        subset ^= 1 << sink
        own = families[sink][0]
        mask = int(own[own & ~subset == 0][0])
        parents[sink] = tuple(node for node in range(run.n) if mask >> node & 1)
    return parents
