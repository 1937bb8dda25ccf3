"""The settings of the K2 algorithm."""

from dataclasses import dataclass

from fastbn.search.settings import ScoredMethod
from fastbn.stats.score_names import Score, check_score


@dataclass(frozen=True)
class K2(ScoredMethod):
    """The K2 algorithm: give each node the earlier node that most raises its score, while one does.

    Attributes:
        score: The score to maximise.
    """

    name = "k2"
    driver = "k2.driver.k2"

    score: Score = "k2"

    def __post_init__(self) -> None:
        check_score(self.score)
