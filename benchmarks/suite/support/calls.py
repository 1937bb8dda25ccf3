"""Short calls of the public functions. Each factory prepares the data and returns the call to time."""

from collections.abc import Callable
from typing import Any

import numpy as np

import fastbn

from .problems import sampled
from .sizes import sized
from .workloads import random_sets, random_tests

Call = Callable[[], Any]
BATCH = sized(2000, 50)


def _alarm() -> Any:
    return sampled("alarm", sized(10_000, 500)).frame


def one_test() -> Call:
    """A test whose tables are cached."""
    data = fastbn.Dataset(_alarm())
    return lambda: fastbn.independence_test(data, "v0", "v1", ["v2"])


def one_score() -> Call:
    """A family's score, its tables cached."""
    data = fastbn.Dataset(_alarm())
    return lambda: fastbn.family_scores(data, [("v0", ["v1", "v2"])], "bic")


def _positions() -> tuple[fastbn.Dataset, np.ndarray]:
    data = fastbn.Dataset(_alarm())
    return data, np.array(random_sets(range(len(data.columns)), 3, BATCH))


def tests_by_position() -> Call:
    """A batch of cached tests with one condition."""
    data, sets = _positions()
    return lambda: fastbn.independence_tests(data, sets, positions=True, threads=1)


def scores_by_position() -> Call:
    """A batch of cached families with two parents."""
    data, sets = _positions()
    return lambda: fastbn.family_scores(data, sets, "bic", positions=True, threads=1)


def small_table() -> Any:
    """Six columns and 300 rows."""
    return sampled(6, 300)


def learn_small() -> Call:
    """The default search, as a user calls it."""
    frame = small_table().frame
    return lambda: fastbn.learn(frame)


def from_empty_cache(batch: Callable[[fastbn.Dataset], Any], frame: Any) -> Call:
    data = fastbn.Dataset(frame)

    def call() -> Any:
        data.clear_cache()
        return batch(data)

    return call


def fresh_tests(conditions: int = 2, df: str = "full") -> Call:
    """A batch of random tests, from an empty cache."""
    tests = random_tests(frame := _alarm(), conditions, BATCH)
    return from_empty_cache(lambda data: fastbn.independence_tests(data, tests, df=df, threads=1), frame)


def fresh_scores(parents: int = 3, score: str = "bic") -> Call:
    """A batch of random families, from an empty cache."""
    frame = _alarm()
    families = [(child, rest) for child, *rest in random_sets(frame.columns, 1 + parents, BATCH)]
    return from_empty_cache(lambda data: fastbn.family_scores(data, families, score, threads=1), frame)


CALLS = {
    "one-test": one_test,
    "one-score": one_score,
    "tests-by-position": tests_by_position,
    "scores-by-position": scores_by_position,
    "learn-small": learn_small,
}
