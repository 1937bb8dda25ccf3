"""The best of a few runs."""

from collections.abc import Callable
from time import process_time
from typing import Any, NamedTuple

from numba.core.event import install_recorder

from .sizes import sized

MOST_RUNS = sized(30, 1)
ENOUGH_SECONDS = 0.5


class Timed(NamedTuple):
    """The least time, and what the last run returned."""

    seconds: float
    value: Any


def best_time(
    work: Callable[[], Any], enough: float = ENOUGH_SECONDS, clock: Callable[[], float] = process_time
) -> Timed:
    """Repeat `work` for `enough` seconds. A run that had to compile a kernel does not count."""
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) <= enough:
        with install_recorder("numba:compile") as compiled:
            began = clock()
            value = work()
            seconds = clock() - began
        if not compiled.buffer:
            times.append(seconds)
    return Timed(min(times), value)
