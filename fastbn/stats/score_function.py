"""A score that the user wrote, as a function of a family's counts."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.errors import InputError
from fastbn.kernels.engine.arrays import NOBODY, padded
from fastbn.kernels.engine.cache import ENTRY_BYTES, new_cache
from fastbn.kernels.engine.requests import give
from fastbn.kernels.engine.scores import Scoring
from fastbn.kernels.engine.statistics import ASKED
from fastbn.stats.score_names import score_name
from fastbn.workers import Workers

QUICK_FUNCTION_CELLS, MAX_FUNCTION_CELLS = 1 << 16, 1 << 24


class ScoreFunction:
    """Calls the function, for batches of families and for kernels that ask."""

    def __init__(self, data: Dataset, function: Callable[[Any, int], float], workers: Workers) -> None:
        self.data, self.function, self.workers = data, function, workers
        self._given: dict[tuple[int, ...], float] = {}
        self._answers = new_cache(1024 * ENTRY_BYTES)

    def family(self, child: int, parents: Iterable[int]) -> float:
        """The score of one family."""
        self.workers.check_time()
        engine, family, name = self.data.engine, [*sorted(parents), child], self.data.names[child]
        cells = math.prod(self.data.n_states[family].tolist())
        if cells > MAX_FUNCTION_CELLS:
            raise InputError(
                f"{name!r} with {len(family) - 1} parents needs a table of {cells:,} cells, and a score "
                f"function takes at most {MAX_FUNCTION_CELLS:,}; set max_parents or use a built-in score"
            )
        counts = engine.family_counts(family)
        value = self.function(counts.reshape(-1, counts.shape[-1]), int(engine.own_rows[child]))
        if not isinstance(value, int | float | np.number) or not math.isfinite(value):
            raise InputError(
                f"the score {score_name(self.function)} gave {value!r:.40} for {name!r} with "
                f"{len(family) - 1} parents; it must return a finite number, for tables with empty cells too"
            )
        # The bits of -0.0 are those that mark an absent entry of the cache.
        return float(value) + 0.0

    def neighbours(self, child: int, parents: Sequence[int], changes: Sequence[int]) -> list[float]:
        """The family's score after each change."""
        members = set(parents) - {NOBODY}
        return [
            -np.inf if change == NOBODY else self.family(child, (members ^ {change}) - {child})
            for change in changes
        ]

    def serve(self, job: Callable[[Scoring], object], scoring: Scoring, state: Sequence[np.ndarray]) -> None:
        """Run a kernel's job until it asks for nothing, each time from the same state."""
        before, requests = [array.copy() for array in state], scoring.scratch.counts
        while True:
            requests[0] = 0
            job(scoring._replace(statistic=scoring.statistic._replace(kind=ASKED, cache=self._answers)))
            if not requests[0]:
                return
            for array, old in zip(state, before, strict=True):
                array[...] = old
            listed = requests[1 : 1 + requests[0]]
            parts = np.split(listed, np.flatnonzero(listed == NOBODY)[:-1] + 1)
            self._answer([*dict.fromkeys(tuple(part[:-1].tolist()) for part in parts)])

    def _answer(self, families: list[tuple[int, ...]]) -> None:
        """Score a batch of requests, each a child and its parents."""
        lost = families[0] in self._given
        self._given |= {own: self.family(own[0], own[1:]) for own in families if own not in self._given}
        # A full pair of slots loses an entry, so a table that has lost one is made larger.
        if lost and len(self._answers) < 256 * len(self._given):
            self._answers, families = new_cache(2 * self._answers.nbytes), [*self._given]
        scores = np.array([self._given[family] for family in families])
        give(self.data.engine.table.variables, self._answers, padded(families), scores.view(np.int64))
