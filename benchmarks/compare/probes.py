"""The work that is compared. These functions run in a process that has imported one commit's fastbn."""

import gc
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from time import process_time
from typing import Any

import fastbn
from benchmarks.suite.support import calls
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import Problem, sampled

BATCHES = {
    "tests": calls.fresh_tests,
    "scores": calls.fresh_scores,
    "one-test": calls.one_test,
    "learn-small": calls.learn_small,
}
NAMES = [*OURS, *BATCHES]


@cache
def problem(name: str) -> Problem:
    """The table of a method: 5,000 rows of Alarm or, for exact search, of a network of 12 nodes."""
    return sampled(12 if name == "exact" else "alarm", 5000)


@cache
def _call(name: str) -> Callable[[], Any]:
    return partial(OURS[name].learn, problem(name)) if name in OURS else BATCHES[name]()


def prepare(name: str) -> float | None:
    """Load the kernels, and return the seconds of one call; None if this commit lacks the method."""
    try:
        _call(name)()
    except fastbn.InputError:
        if name in OURS and not OURS[name].released:
            return None
        raise
    gc.collect()
    gc.freeze()  # A full collection of the imports' objects would take longer than most calls.
    return seconds(name, 1)


def seconds(name: str, repeats: int) -> float:
    """The processor time of so many calls."""
    call, began = _call(name), process_time()
    for _ in range(repeats):
        call()
    return process_time() - began


def facts(name: str) -> dict[str, float]:
    """The figures that no other process can disturb. In each, more is worse."""
    tracemalloc.start()
    result = _call(name)()
    found: dict[str, float] = {"memory": tracemalloc.get_traced_memory()[1]}
    tracemalloc.stop()
    if name in OURS:
        frame, truth, _ = problem(name)
        found["SHD"] = fastbn.compare(result, truth).cpdag_shd
        found["minus BIC"] = round(-fastbn.score(result, frame, "bic"), 3)
        # Release 0.1.0 counted no work.
        found |= {f"work: {kind}": count for kind, count in getattr(result, "work", {}).items()}
    return found
