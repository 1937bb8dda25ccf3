"""The local score: all that a search knows of the table and of the score."""

import math
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.kernels.engine.arrays import VARIABLE, padded
from fastbn.kernels.engine.scores import Scoring, neighbour_scores
from fastbn.stats.bayes import fitted
from fastbn.stats.formulas import formula
from fastbn.stats.score_function import QUICK_FUNCTION_CELLS, ScoreFunction
from fastbn.stats.score_names import Bayes, Score, check_score
from fastbn.workers import Workers


class Scorer:
    """One score on one dataset, by column number.

    Attributes:
        score: The score, with all that it learns from the table filled in.
        tolerance: Differences below this are rounding, as between the two directions of one arc.
        quick_cells: A family with a larger table than this is slow to score.
    """

    def __init__(self, data: Dataset, score: Score, workers: Workers) -> None:
        check_score(score)
        if score == "bayes" or isinstance(score, Bayes):
            # The fit is the table's own, so no time limit may cut it short.
            trial = partial(Scorer, data, workers=Workers(workers.threads))
            score = fitted(data.engine, score if isinstance(score, Bayes) else Bayes(), trial)
        self.data, self.score, self.workers, self.engine = data, score, workers, data.engine
        self.tolerance = 1e-9 + 1e-13 * data.n_rows
        self._statistic, self._penalty = formula(self.engine, score)
        self._function = ScoreFunction(data, score, workers) if callable(score) else None
        self.quick_cells = math.inf if self._function is None else QUICK_FUNCTION_CELLS

    def unhurried(self) -> "Scorer":
        """The same, with no time limit."""
        other = copy(self)
        other.workers = Workers(self.workers.threads)
        if self._function:
            other._function = ScoreFunction(self.data, self._function.function, other.workers)
        return other

    def neighbours(self, children: np.ndarray, parents: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Each family's score after each of its changes, as `neighbour_scores` defines them."""
        children = np.ascontiguousarray(children, VARIABLE)
        parents, changes = np.ascontiguousarray(parents, VARIABLE), np.ascontiguousarray(changes, VARIABLE)
        scores = np.empty(changes.shape)

        def job(some: slice) -> None:
            neighbour_scores(self._scoring(), children[some], parents[some], changes[some], scores[some])

        if self._function is None:
            self.workers.run(("scores", changes.shape[1]), len(children), job)
        else:
            for row, child in enumerate(children.tolist()):
                scores[row] = self._function.neighbours(child, parents[row].tolist(), changes[row].tolist())
        return scores

    def families(self, children: Sequence[int] | np.ndarray, parents: Sequence[Sequence[int]]) -> np.ndarray:
        """The score of each child given its parents."""
        nodes = np.array(children, VARIABLE)
        return self.neighbours(nodes, padded(parents), nodes[:, None])[:, 0]

    def family(self, child: int, parents: list[int]) -> np.ndarray:
        """`families` for one family under a built-in score, with none of a batch's cost."""
        row, score = np.array([[child, *parents]], VARIABLE), np.empty((1, 1))
        neighbour_scores(self._scoring(), row[0, :1], row[:, 1:], row[:, :1], score)
        return score[0]

    def total(self, parents: Sequence[Sequence[int]]) -> float:
        """The score of a graph, given each node's parents."""
        return math.fsum(self.families(range(len(parents)), parents))

    def upper_bound(self, children: Any, strata: Any, sizes: Any, likelihood: Any = 0.0) -> Any:
        """What no family passes that has at least `sizes` parents, with at least `strata` configurations.

        `likelihood` is the most that their log-likelihood can be. Arrays broadcast.
        """
        parameters = strata * (self.data.n_states[children] - 1)
        penalty = self._penalty.per_parameter[children] * parameters + self._penalty.for_parents[sizes]
        return (likelihood if self._function is None else np.inf) - penalty

    def run(
        self,
        kind: Hashable,
        count: int,
        job: Callable[[Scoring, slice], object],
        state: Sequence[np.ndarray],
        *,
        in_turn: bool = False,
    ) -> None:
        """`Workers.run`, for a kernel that picks its families as it goes and calls `family_score` on them.

        `state` is the arrays that it changes. A score function is asked in batches, and they are put back.
        """

        def served(some: slice) -> None:
            if self._function is None:
                job(self._scoring(), some)
            else:
                self._function.serve(lambda scoring: job(scoring, some), self._scoring(), state)

        (self.workers.in_turn() if in_turn or self._function else self.workers).run(kind, count, served)

    def _scoring(self) -> Scoring:
        return Scoring(self.engine.table, self.engine.scratch, self._statistic, self._penalty)
