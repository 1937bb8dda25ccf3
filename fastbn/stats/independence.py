"""The G-squared test of conditional independence."""

from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastbn.data.dataset import Dataset, as_dataset
from fastbn.errors import InputError, known_options
from fastbn.kernels.engine.arrays import NOBODY, VARIABLE
from fastbn.stats.columns import as_names
from fastbn.stats.tester import Tester
from fastbn.workers import Workers


class TestResult(NamedTuple):
    """The statistic G-squared, its degrees of freedom and p-value, and the mutual information in nats."""

    statistic: float
    df: float
    p_value: float
    mutual_information: float


@known_options
def independence_test(
    data: Any, x: Hashable, y: Hashable, given: Any = (), *, df: str = "full"
) -> TestResult:
    """Test whether x and y are independent given some other columns.

    `df="adjusted"` counts only the states seen in each stratum, which keeps power in sparse tables.
    """
    statistic, degrees, p_value, information = (
        column.item() for column in _tests(as_dataset(data), [(x, y, given)], df, 1)
    )
    return TestResult(statistic, degrees, p_value, information)


@known_options
def independence_tests(
    data: Any,
    triples: Iterable[tuple[Hashable, Hashable, Any]],
    *,
    df: str = "full",
    threads: int | None = None,
) -> pd.DataFrame:
    """Test each (x, y, given): a frame with a row each, and the fields of `independence_test` as columns."""
    columns = _tests(as_dataset(data), list(triples), df, threads)
    return pd.DataFrame(dict(zip(TestResult._fields, columns, strict=True)), copy=False)


def _tests(data: Dataset, triples: list[Any], df: str, threads: int | None) -> tuple[np.ndarray, ...]:
    tester = Tester(data, df, Workers(threads))
    xs, ys, given = _numbered(data, triples)
    # Tests that share x and the conditions are counted together when they are neighbours.
    order = np.lexsort((xs, *given.T))
    values = np.empty(len(xs), np.int64)
    values[order] = tester.dependences(xs[order], ys[order], given[order])
    degrees, statistics = tester.degrees(xs, ys, given), tester.g_squared(values)
    whole = degrees.astype(np.int64) if degrees.max(initial=0) < 2.0**63 else degrees
    return statistics, whole, tester.p_values(values, degrees), statistics / (2 * data.n_rows)


def _numbered(data: Dataset, triples: list[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    try:
        xs, ys, sets = zip(*triples, strict=True) if triples else ((), (), ())
    except (TypeError, ValueError):
        raise InputError("each test must be a triple (x, y, given), with given a list of columns") from None
    if not set(map(type, sets)) <= {list, tuple}:
        sets = tuple(list(as_names(names)) for names in sets)
    numbers = data.indices([*xs, *ys, *chain.from_iterable(sets)])
    sizes = np.fromiter(map(len, sets), np.int64, len(sets))
    tests = np.full((len(sets), 2 + sizes.max(initial=0)), NOBODY, VARIABLE)
    tests[:, :2] = numbers[: 2 * len(sets)].reshape(2, -1).T
    tests[:, 2:][np.arange(tests.shape[1] - 2) < sizes[:, None]] = numbers[2 * len(sets) :]
    ranked = np.sort(tests, axis=1)
    for row in np.nonzero((ranked[:, 1:] == ranked[:, :-1]) & (ranked[:, 1:] != NOBODY))[0]:
        raise InputError(
            f"the test of {xs[row]!r} and {ys[row]!r} given {list(sets[row])} names a column twice"
        )
    return tests[:, 0].copy(), tests[:, 1].copy(), tests[:, 2:].copy()
