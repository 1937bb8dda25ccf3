"""One child's parent sets, less those that no best graph can use."""

from collections import Counter
from typing import Any

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY
from fastbn.search.run import Run
from fastbn.stats.scorer import Scorer
from fastbn.workers import Workers

# Parent sets extended at once.
SETS_AT_ONCE = 1 << 12


class ParentSets:
    """One child's parent sets, as masks over all nodes."""

    def __init__(self, run: Run, scorer: Scorer, child: int) -> None:
        self.run, self.scorer, self.child = run, scorer, child
        self.required, self.candidates = run.rules.required[child], run.rules.candidates(child)
        self.room = min(run.rules.max_parents - len(self.required), len(self.candidates))
        self.floor = scorer.unhurried().families([child], [self.required])[0]
        everyone = [*self.required, *self.candidates]
        self._likelihood = Scorer(run.data, "loglik", Workers(1)).families([child], [everyone])[0]
        self._strata = run.data.n_states[self.required].prod(dtype=float)

    def most(self) -> int:
        """How many sets have a bound high enough to beat the empty one."""
        counts, by_strata = Counter({(0, 1.0): 1}), self._bound(2.0, 0) != self._bound(1.0, 0)
        for states in self.run.data.n_states[self.candidates].tolist():
            for (size, strata), count in list(counts.items()):
                if size < self.room and self._bound(strata * states, size + 1) > self.floor:
                    counts[size + 1, strata * states if by_strata else 1.0] += count
        return counts.total()

    def _bound(self, strata: Any, size: int) -> Any:
        """What no set passes that adds this many parents and configurations to the required ones."""
        return self.scorer.upper_bound(
            self.child, self._strata * strata, len(self.required) + size, self._likelihood
        )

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
        hopeful = self._bound(strata, size + 1) > below
        rows, columns = rows[hopeful], columns[hopeful]
        changes = np.full((len(sets), len(bits)), NOBODY)
        changes[rows, columns] = self.candidates[columns]
        parents = np.hstack([np.tile(self.required, (len(sets), 1)), members])
        scores = self.scorer.neighbours(np.full(len(sets), self.child), parents, changes)
        return masks[hopeful], scores[rows, columns], below[hopeful]
