"""What the settings of all methods share. No module of settings imports Numba or pandas.

Each class lists its settings under "Attributes", which is also the command line's help.
"""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from fastbn.errors import InputError, unknown
from fastbn.stats.score_names import check_score

# Candidate parents are the bits of one signed 64-bit word.
MAX_CANDIDATES = 63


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


def check_built_in_score(method: Any) -> None:
    check_score(method.score)
    if callable(method.score):
        raise InputError(f"{method.name} cannot take a score function; use k2, hill-climb, tabu or exact")
