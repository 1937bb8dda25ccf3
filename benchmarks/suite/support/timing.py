"""The best of a few runs."""

from collections.abc import Callable
from time import process_time
from typing import Any, NamedTuple

from fastbn.kernels.clock import on_first_compile

from .sizes import sized

MOST_RUNS = sized(30, 1)
ENOUGH_SECONDS = 1.0


class Timed(NamedTuple):
    """The least time, and what the last run returned."""

    seconds: float
    value: Any


def best_time(work: Callable[[], Any], clock: Callable[[], float] = process_time) -> Timed:
    """Repeat `work` while it is short. A run that had to compile a kernel does not count."""
    times: list[float] = []
    compiled: list[bool] = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        compiled.clear()
        with on_first_compile(lambda: compiled.append(True)):
            began = clock()
            value = work()
            seconds = clock() - began
        if not compiled:
            times.append(seconds)
    return Timed(min(times), value)
