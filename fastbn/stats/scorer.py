"""Batches of family scores, by column number."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.errors import InputError
from fastbn.kernels.engine.arrays import NOBODY, VARIABLE
from fastbn.kernels.engine.scores import Penalty, neighbour_scores
from fastbn.kernels.engine.statistics import BDEU, K2, LIKELIHOOD
from fastbn.stats.score_names import BDeu, Score, check_score, score_name
from fastbn.workers import Workers

MAX_FUNCTION_CELLS = 1 << 24


def padded(lists: Sequence[Sequence[int]]) -> np.ndarray:
    """Lists of variables as the rows of one array."""
    if len(lists) == 1:
        return np.array(lists, VARIABLE)
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    rows = np.full((len(lists), sizes.max(initial=0)), NOBODY, VARIABLE)
    rows[np.arange(rows.shape[1]) < sizes[:, None]] = list(chain.from_iterable(lists))
    return rows


class Scorer:
    """One score on one dataset."""

    def __init__(self, data: Dataset, score: Score, workers: Workers) -> None:
        check_score(score)
        self.data, self.score, self.workers, self.engine = data, score, workers, data.engine
        if score == "bdeu" or isinstance(score, BDeu):
            self.statistic = self.engine.statistic(BDEU, getattr(score, "sample_size", 1.0))
        else:
            self.statistic = self.engine.statistic(K2 if score == "k2" else LIKELIHOOD)
        per_parameter = math.log(data.n_rows) / 2 if score == "bic" else float(score == "aic")
        self.penalty = Penalty(per_parameter, float(data.n_rows if score == "qnml" else 0))
        # Differences below this are rounding, as between the two directions of one arc.
        self.tolerance = 1e-9 + 1e-13 * data.n_rows

    def neighbours(self, children: np.ndarray, parents: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Each family's score after each of its changes, as `neighbour_scores` defines them."""
        children = children.astype(VARIABLE, copy=False)
        parents, changes = np.ascontiguousarray(parents, VARIABLE), np.ascontiguousarray(changes, VARIABLE)
        scores = np.empty(changes.shape)
        engine, statistic, penalty = self.engine, self.statistic, self.penalty

        def compiled(some: slice) -> None:
            families = children[some], parents[some], changes[some]
            neighbour_scores(engine.table, engine.scratch, statistic, penalty, *families, scores[some])

        if not callable(self.score):
            self.workers.run(("scores", changes.shape[1]), len(children), compiled)
            return scores
        for family, child in enumerate(children.tolist()):
            members = set(parents[family].tolist()) - {NOBODY}
            scores[family] = [
                -np.inf if change == NOBODY else self._by_function(child, (members ^ {change}) - {child})
                for change in changes[family].tolist()
            ]
        return scores

    def families(self, children: Sequence[int] | np.ndarray, parents: Sequence[Sequence[int]]) -> np.ndarray:
        """The score of each child given its parents."""
        nodes = np.array(children, VARIABLE)
        return self.neighbours(nodes, padded(parents), nodes[:, None])[:, 0]

    def total(self, parents: Sequence[Sequence[int]]) -> float:
        """The score of a graph, given each node's parents."""
        return math.fsum(self.families(range(len(parents)), parents))

    def _by_function(self, child: int, parents: set[int]) -> float:
        assert callable(self.score)
        self.workers.check_time()
        family, name = [*sorted(parents), child], self.data.names[child]
        cells = math.prod(self.data.n_states[family].tolist())
        if cells > MAX_FUNCTION_CELLS:
            raise InputError(
                f"{name!r} with {len(parents)} parents needs a table of {cells:,} cells, and a score "
                f"function takes at most {MAX_FUNCTION_CELLS:,}; set max_parents or use a built-in score"
            )
        counts = self.engine.counts(family)
        value = self.score(counts.reshape(-1, counts.shape[-1]), self.data.n_rows)
        if not isinstance(value, int | float | np.number) or not math.isfinite(value):
            raise InputError(
                f"the score {score_name(self.score)} gave {value!r:.40} for {name!r} with {len(parents)} "
                "parents; it must return a finite number, for tables with empty cells too"
            )
        return float(value)
