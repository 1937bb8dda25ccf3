"""fastbn's methods as the benchmarks run them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import fastbn
from fastbn.search.methods import make_method

from .problems import Problem, sampled
from .timing import ENOUGH_SECONDS, Timed, best_time


@dataclass(frozen=True)
class Learner:
    """One way to learn a graph, from `package`. An `ordered` one is given an order of the true graph."""

    label: str
    package: str
    ordered: bool = False

    def learn(self, problem: Problem) -> Any:
        """A Result or a Dag, from the frame and on one thread."""
        raise NotImplementedError

    def version(self) -> str | None:
        """The package's version, or None if it is not installed."""
        try:
            return version(self.package)
        except ModuleNotFoundError:
            return None

    def warm_up(self) -> None:
        """Import, and compile or load, what a search needs."""
        # Order search takes another path on the smallest tables.
        self.learn(sampled("asia", 500))
        self.learn(sampled(12, 500))

    def timed(self, problem: Problem, enough: float = ENOUGH_SECONDS) -> Timed:
        """The least processor time of a few searches, and the graph."""
        self.warm_up()
        return best_time(lambda: self.learn(problem), enough)


@dataclass(frozen=True, kw_only=True)
class Ours(Learner):
    """A method of fastbn. Each search encodes the frame anew, so it starts with an empty cache.

    A `released` one is in the release that speed is measured against.
    """

    package: str = "fastbn"
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    released: bool = True

    def learn(self, problem: Problem, *, threads: int | None = 1, **options: Any) -> fastbn.Result:
        order = problem.truth.topological_order() if self.ordered else None
        method, constraints = make_method(self.method, **self.settings), fastbn.Constraints(order=order)
        return fastbn.learn(problem.frame, method, constraints=constraints, threads=threads, **options)

    def version(self) -> str:
        return fastbn.__version__


OURS = {
    "order-search": Ours("fastbn order search", method="order-search"),
    "order-search-bayes": Ours(
        "fastbn order search, Bayes score", method="order-search", settings={"score": "bayes"}, released=False
    ),
    "hill-climb": Ours("fastbn hill climbing", method="hill-climb"),
    "tabu": Ours("fastbn tabu search", method="tabu"),
    "pc": Ours("fastbn PC", method="pc"),
    "ges": Ours("fastbn GES", method="ges", released=False),
    "mmhc": Ours("fastbn MMHC", method="mmhc", released=False),
    "exact": Ours("fastbn exact search", method="exact"),
    "annealing-no-order": Ours("fastbn annealing, no order", method="annealing", settings={"score": "bic"}),
    "k2": Ours("fastbn K2", method="k2", settings={"score": "bic"}, ordered=True),
    "benedict-step": Ours("fastbn BENEDICT-step", method="benedict-step", ordered=True),
    "benedict-dsep": Ours("fastbn BENEDICT-dsep", method="benedict-dsep", ordered=True),
    "annealing": Ours("fastbn mean-field annealing", method="annealing", ordered=True),
    "annealing-random": Ours(
        "fastbn annealing, the paper's update",
        method="annealing",
        settings={"update": "random"},
        ordered=True,
    ),
}
# The methods that have targets for their speed.
HEADLINE = ("hill-climb", "order-search", "benedict-step", "benedict-dsep", "annealing")
