"""The methods' settings and the table of methods. Imports neither Numba nor pandas.

Each class lists its settings under "Attributes", which is also the command line's help.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, ClassVar, Literal, Self, TypeAlias

from fastbn.errors import InputError, check_choice, check_integer, check_number, unknown
from fastbn.stats.pair_weights import weighted_pairs
from fastbn.stats.score_names import Score, check_score

# Candidate parents are the bits of one signed 64-bit word.
MAX_CANDIDATES = 63
MAX_EXACT_CANDIDATES = 16


@dataclass(frozen=True)
class Method:
    """Settings of one way to learn a graph. `driver` names the function in `fastbn.search` that runs it."""

    name: ClassVar[str]
    driver: ClassVar[str]

    def __new__(cls, *_: Any, **settings: Any) -> Self:
        valid = [field.name for field in fields(cls)]
        for setting in settings:
            if setting not in valid:
                raise unknown(f"{cls.name} setting", setting, valid)
        return super().__new__(cls)


def _check_built_in_score(method: "OrderSearch | DeterministicAnnealing") -> None:
    check_score(method.score)
    if callable(method.score):
        raise InputError(f"{method.name} cannot take a score function; use k2, hill-climb, tabu or exact")


@dataclass(frozen=True)
class OrderSearch(Method):
    """Annealing over orders of the columns: the default method.

    Attributes:
        score: The score to maximise.
        effort: A multiple of the default amount of search, which follows the problem's size.
    """

    name = "order-search"
    driver = "order_search.order_search"

    score: Score = "bic"
    _: KW_ONLY
    effort: float = 1.0

    def __post_init__(self) -> None:
        _check_built_in_score(self)
        check_number("effort", self.effort, 0, 1e6)


@dataclass(frozen=True)
class Benedict(Method):
    """What the two BENEDICT algorithms share.

    Attributes:
        alpha: The level of the independence tests. By default 0.01, times (40/n)^2 for n over 40 columns.
        df: Degrees of freedom: "full", or "adjusted" to the states seen in each stratum.
        separator: What a pair is conditioned on: a "minimum" d-separating set or the later node's "parents".
        prune: Whether to test each arc again at the end and remove those that fail.
        stop: Stop when "tests" have removed every candidate, or when both "thresholds" hold.
        discrepancy_threshold: First threshold: g is under this fraction of the empty graph's.
        gain_threshold: Second threshold: the best arc lowers g by under this fraction of the empty graph's.
        pair_weights: The weight in g of pairs of columns, as {(a, b): weight}. Other pairs weigh 1.
    """

    alpha: float | None = None
    df: Literal["full", "adjusted"] = "full"
    separator: Literal["minimum", "parents"] = "minimum"
    prune: bool = True
    _: KW_ONLY
    stop: Literal["tests", "thresholds"] = "tests"
    discrepancy_threshold: float | None = None
    gain_threshold: float | None = None
    pair_weights: Any = ()

    def __post_init__(self) -> None:
        if self.alpha is not None:
            check_number("alpha", self.alpha, 0, 1)
        check_choice("df", self.df, ("full", "adjusted"))
        check_choice("separator", self.separator, ("minimum", "parents"))
        check_choice("prune", self.prune, (True, False))
        check_choice("stop", self.stop, ("tests", "thresholds"))
        for setting in ("discrepancy_threshold", "gain_threshold"):
            if getattr(self, setting) is not None:
                check_number(setting, getattr(self, setting), 0, 1, closed=True)
                if self.stop != "thresholds":
                    raise InputError(f'{setting} has no effect unless stop is "thresholds"')
        object.__setattr__(self, "pair_weights", weighted_pairs(self.pair_weights))


@dataclass(frozen=True)
class BenedictDsep(Benedict):
    """BENEDICT-dsep: insert the arc that most lowers the discrepancy g of the whole graph."""

    name = "benedict-dsep"
    driver = "benedict.benedict_dsep"


@dataclass(frozen=True)
class BenedictStep(Benedict):
    """BENEDICT-step: let the nodes enter in order, and choose each one's parents by its own part of g."""

    name = "benedict-step"
    driver = "benedict.benedict_step"


@dataclass(frozen=True)
class DeterministicAnnealing(Method):
    """Deterministic annealing of a matrix of arc probabilities.

    Attributes:
        score: The score whose expectation is maximised.
        update: The closed-form "mean-field" update, or the paper's "random" proposals.
        beta_start: The first inverse temperature. The default follows the update and the number of rows.
        beta_growth: The factor by which beta rises: by default 1.5, 2 with no order, 1.3 for random.
        beta_max: Annealing ends at this beta at the latest.
        entropy_threshold: Annealing ends when a candidate arc's mean entropy, in nats, falls under this.
        samples: Graphs drawn for the Monte Carlo score. By default 8, 4 with no order, 100 for random.
        exact_expectation: Sum over all parent sets instead of sampling, for up to 16 candidates.
        tabu_length: How many recent matrices the random update may not return to.
        proposals: Random proposals for each candidate arc at each beta.
        candidates: The most candidate parents that a node has at a time.
        measure: How candidates are ranked, given the parents found so far.
        filter_alpha: Drop a pair whose chi-square p-value is above this and that fails filter_information.
        filter_information: The mutual information, in nats, under which a pair fails the second test.
        explore: The chance that a node tries an arc from outside its candidates, at each beta.
        passes: The most times that candidates are picked and annealed.
    """

    name = "annealing"
    driver = "annealing.anneal"

    score: Score = "k2"
    update: Literal["mean-field", "random"] = "mean-field"
    _: KW_ONLY
    beta_start: float | None = None
    beta_growth: float | None = None
    beta_max: float = 1e4
    entropy_threshold: float = 0.01
    samples: int | None = None
    exact_expectation: bool = False
    tabu_length: int = 10
    proposals: int = 5
    candidates: int = 8
    measure: Literal["gain", "mutual-information", "discrepancy", "shielding"] = "gain"
    filter_alpha: float | None = None
    filter_information: float = 0.001
    explore: float = 0.0
    passes: int = 4

    def __post_init__(self) -> None:
        _check_built_in_score(self)
        check_choice("update", self.update, ("mean-field", "random"))
        check_choice("measure", self.measure, ("gain", "mutual-information", "discrepancy", "shielding"))
        check_choice("exact_expectation", self.exact_expectation, (True, False))
        check_number("beta_max", self.beta_max, 0)
        if self.beta_start is not None:
            check_number("beta_start", self.beta_start, 0)
            if self.beta_start > self.beta_max:
                raise InputError(f"beta_start ({self.beta_start:g}) is above beta_max ({self.beta_max:g})")
        if self.beta_growth is not None:
            check_number("beta_growth", self.beta_growth, 1.001, closed=True)
        check_number("entropy_threshold", self.entropy_threshold, 0, 0.693)
        if self.samples is not None:
            check_integer("samples", self.samples, 1, 100_000)
        check_integer("tabu_length", self.tabu_length, 0, 10_000)
        check_integer("proposals", self.proposals, 1, 10_000)
        most = MAX_EXACT_CANDIDATES if self.exact_expectation else MAX_CANDIDATES - 1
        check_integer("candidates", self.candidates, 1, most)
        if self.filter_alpha is not None:
            check_number("filter_alpha", self.filter_alpha, 0, 1)
        check_number("filter_information", self.filter_information, 0, closed=True)
        check_number("explore", self.explore, 0, 1, closed=True)
        check_integer("passes", self.passes, 1)


@dataclass(frozen=True)
class K2(Method):
    """The K2 algorithm: give each node the earlier node that most raises its score, while one does.

    Attributes:
        score: The score to maximise.
    """

    name = "k2"
    driver = "k2.k2"

    score: Score = "k2"

    def __post_init__(self) -> None:
        check_score(self.score)


@dataclass(frozen=True)
class HillClimb(Method):
    """Hill climbing: add, remove or reverse the arc that most raises the score, while one does.

    Attributes:
        score: The score to maximise.
        start: The graph to start from, or its arcs.
        restarts: How many times to disturb the best graph and search again.
        perturbation: The random moves that make up one disturbance.
        max_steps: The most moves to make.
    """

    name = "hill-climb"
    driver = "hill_climb.hill_climb"

    score: Score = "bic"
    _: KW_ONLY
    start: Any = ()
    restarts: int = 0
    perturbation: int = 10
    max_steps: int | None = None

    def __post_init__(self) -> None:
        check_score(self.score)
        check_integer("restarts", self.restarts, 0)
        check_integer("perturbation", self.perturbation, 1)
        if self.max_steps is not None:
            check_integer("max_steps", self.max_steps, 0)
        graph = getattr(self.start, "dag", self.start)
        try:
            arcs = tuple((parent, child) for parent, child in getattr(graph, "arcs", graph) or ())
        except (TypeError, ValueError):
            raise InputError("start must be a graph or a list of (parent, child) pairs") from None
        object.__setattr__(self, "start", arcs)


@dataclass(frozen=True)
class Tabu(HillClimb):
    """Tabu search: hill climbing that goes on past a local optimum without undoing its recent moves.

    Attributes:
        tabu_length: For how many moves a changed pair of nodes is left alone.
        patience: How many moves in a row may fail to beat the best graph.
    """

    name = "tabu"
    driver = "hill_climb.hill_climb"

    _: KW_ONLY
    tabu_length: int = 20
    patience: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("tabu_length", self.tabu_length, 1)
        check_integer("patience", self.patience, 1)


@dataclass(frozen=True)
class Exact(Method):
    """The graph of the highest score, by dynamic programming over subsets, for about 25 columns.

    Attributes:
        score: The score to maximise.
        memory_gb: Problems that could need more memory than this are refused.
    """

    name = "exact"
    driver = "exact.exact"

    score: Score = "bic"
    _: KW_ONLY
    memory_gb: float = 2.0

    def __post_init__(self) -> None:
        check_score(self.score)
        check_number("memory_gb", self.memory_gb, 0, 1e6)


@dataclass(frozen=True)
class PC(Method):
    """PC-stable: remove the edges of pairs that test independent, then orient the rest.

    Attributes:
        alpha: The level of the independence tests. By default 0.01, times (40/n)^2 for n over 40 columns.
        df: Degrees of freedom: "full", or "adjusted" to the states seen in each stratum.
        max_conditions: The most columns that a test conditions on.
    """

    name = "pc"
    driver = "pc.pc"

    alpha: float | None = None
    df: Literal["full", "adjusted"] = "adjusted"
    _: KW_ONLY
    max_conditions: int | None = None

    def __post_init__(self) -> None:
        if self.alpha is not None:
            check_number("alpha", self.alpha, 0, 1)
        check_choice("df", self.df, ("full", "adjusted"))
        if self.max_conditions is not None:
            check_integer("max_conditions", self.max_conditions, 0)


METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        OrderSearch,
        BenedictDsep,
        BenedictStep,
        DeterministicAnnealing,
        K2,
        HillClimb,
        Tabu,
        Exact,
        PC,
    )
}

# A callable is the user's own method: (data, constraints, seed) -> Dag.
AnyMethod: TypeAlias = Method | Callable[..., Any]


def make_method(name: str, /, **settings: Any) -> Method:
    """The method of this name, with the given settings and its defaults for the rest."""
    check_choice("method", name, METHODS)
    return METHODS[name](**settings)


def as_method(method: "AnyMethod | str | None") -> AnyMethod:
    """A method from whatever stands for one: nothing, its name, its class, its settings or a function."""
    if method is None:
        return OrderSearch()
    if isinstance(method, type) and issubclass(method, Method):
        return method()
    return method if isinstance(method, Method) or callable(method) else make_method(method)


def method_name(method: AnyMethod) -> str:
    """The name of a built-in method, or "module:function" for the user's own."""
    if isinstance(method, Method):
        return method.name
    named = method if hasattr(method, "__qualname__") else type(method)
    return f"{named.__module__}:{named.__qualname__}"
