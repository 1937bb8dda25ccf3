"""What a driver is given, and what it hands back."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.graph.constraints import Constraints
from fastbn.kernels.clock import running_time
from fastbn.search.result import Stopped
from fastbn.search.rules import Rules
from fastbn.search.settings import Method
from fastbn.workers import TimeUp, Workers

REPORT_SECONDS = 0.05


class Progress(NamedTuple):
    """What a `progress` callback is told. `fraction` is how much of the stage is done, if that is known."""

    stage: str
    fraction: float | None
    seconds: float


class Found(NamedTuple):
    """A driver's answer, by column number. `learn` fills in what is left out."""

    parents: Sequence[Sequence[int]]
    method: Method | None = None  # the settings, if defaults were filled in
    g: float | None = None
    probabilities: tuple[np.ndarray, np.ndarray] | None = None  # each child's padded parents, and theirs
    pattern: tuple[list[tuple[int, int]], list[tuple[int, int]]] | None = None  # arcs and edges


@dataclass
class Run:
    """One call of `learn`."""

    data: Dataset
    constraints: Constraints
    rules: Rules
    seed: int
    workers: Workers
    progress: Callable[[Progress], object] | None
    began: float
    stopped: Stopped = "converged"
    steps: dict[str, list[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    work: Counter[str] = field(default_factory=Counter)
    start: Sequence[Sequence[int]] | None = None  # a graph within the rules, for a search to go on from
    reported: float = -math.inf

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.data.names)

    @property
    def seconds(self) -> float:
        """The time since the call began, compiling aside."""
        return running_time() - self.began

    def record(self, **figures: Any) -> None:
        """Add a row to the trace."""
        for name, value in {"seconds": self.seconds, **figures}.items():
            self.steps.setdefault(name, []).append(value)

    def report(self, stage: str, fraction: float | None = None) -> None:
        """Tell the user's callback how far the search is, and raise TimeUp if it must end."""
        if self.progress and (fraction == 1 or self.seconds > self.reported + REPORT_SECONDS):
            self.reported = self.seconds
            self.progress(Progress(stage, fraction, self.reported))
        self.workers.check_time()

    @contextmanager
    def until_time_limit(self, share: float = 1.0) -> Iterator[None]:
        """Leave the block quietly when this share of the time left is up, and note why the search stopped."""
        deadline, now = self.workers.deadline, running_time()
        self.workers.deadline = now + share * (deadline - now)
        try:
            yield
        except TimeUp:
            self.stopped = "time limit"
        finally:
            self.workers.deadline = deadline
