"""The settings of exact search."""

from dataclasses import KW_ONLY, dataclass

from fastbn.errors import check_number
from fastbn.search.settings import ScoredMethod
from fastbn.stats.score_names import Score, check_score


@dataclass(frozen=True)
class Exact(ScoredMethod):
    """The graph of the highest score, by dynamic programming over subsets, for about 25 columns.

    Attributes:
        score: The score to maximise.
        memory_gb: Problems that could need more memory than this are refused.
    """

    name = "exact"
    driver = "exact.driver.exact"

    score: Score = "bic"
    _: KW_ONLY
    memory_gb: float = 2.0

    def __post_init__(self) -> None:
        check_score(self.score)
        check_number("memory_gb", self.memory_gb, 0, 1e6)
