"""How a score is named. Imports nothing heavy, since the methods' settings hold these values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from fastbn.errors import check_choice, check_number

SCORE_NAMES = ("bic", "aic", "k2", "bdeu", "qnml", "loglik")
MAX_SAMPLE_SIZE = 1e6


@dataclass(frozen=True)
class BDeu:
    """The BDeu score, or prior, with an equivalent sample size of `sample_size` rows."""

    sample_size: float = 1.0

    def __post_init__(self) -> None:
        check_number("BDeu's sample_size", self.sample_size, 0, MAX_SAMPLE_SIZE)


# A callable gets a family's counts (parent configurations by child states) and the number of rows.
Score: TypeAlias = str | BDeu | Callable[[Any, int], float]


def check_score(score: Score) -> None:
    """Refuse anything but a score's name, a `BDeu` or a function."""
    if score is BDeu or not (isinstance(score, BDeu) or callable(score)):
        check_choice("score", score, SCORE_NAMES)


def score_name(score: Score) -> str:
    """A short text for a score, such as "bic" or "bdeu(10)"."""
    if isinstance(score, BDeu):
        return f"bdeu({score.sample_size:g})"
    return score if isinstance(score, str) else getattr(score, "__name__", type(score).__name__)
