from itertools import combinations

import pandas as pd
import pytest

import fastbn
from tests.naive.counting import Table
from tests.naive.problems import chain_frame

pytestmark = pytest.mark.filterwarnings("ignore::fastbn.DataWarning")


@pytest.mark.parametrize("df", ["full", "adjusted"])
def test_a_batch_equals_its_tests_in_either_direction(df, monkeypatch):
    monkeypatch.setattr("fastbn.workers.SHARE_SECONDS", 1e-9)
    monkeypatch.setattr("fastbn.workers.TRIAL_SECONDS", 1e-9)
    frame = chain_frame(150, [2, 3, 20, 1, 4])
    triples = [
        (x, y, given)
        for x, y in combinations(range(5), 2)
        for size in range(3)
        for given in combinations(set(range(5)) - {x, y}, size)
    ] * 8
    data = fastbn.Dataset(frame, cache_bytes=0)
    singles = [fastbn.independence_test(data, y, x, given[::-1], df=df) for x, y, given in triples]
    batch = fastbn.independence_tests(frame, triples, df=df, threads=3)
    assert list(batch.itertuples(index=False, name=None)) == singles


def test_exact_independence_gives_zero():
    frame = pd.DataFrame({"A": [0, 0, 0, 1, 1, 1] * 7, "B": [0, 1, 2] * 14})
    assert fastbn.independence_test(frame, "A", "B") == (0, 2, 1, 0)


def test_more_degrees_of_freedom_than_an_integer_holds():
    frame, given = chain_frame(30, [2] * 72), tuple(range(2, 72))
    assert fastbn.independence_test(frame, 0, 1, given)[1:3] == (2.0**70, 1)
    adjusted = fastbn.independence_test(frame, 0, 1, given, df="adjusted")
    assert adjusted.df == Table(frame).degrees(0, 1, given, "adjusted")


def test_one_condition_needs_no_list_and_a_batch_may_be_empty():
    frame = chain_frame(50, [2, 2, 3]).set_axis(["x", "y", "zed"], axis=1)
    assert fastbn.independence_test(frame, "x", "y", "zed") == fastbn.independence_test(
        frame, "x", "y", ["zed"]
    )
    assert fastbn.independence_tests(frame, []).shape == (0, 4)


@pytest.mark.parametrize(
    ("triple", "df", "message"),
    [
        ((0, 0, []), "full", "twice"),
        ((0, 1, [1]), "full", "twice"),
        ((0, 1, [2, 2]), "full", "twice"),
        ((0, 7, []), "full", "7"),
        ((0, 1), "full", "triple"),
        ((0, 1, []), "adjust", "did you mean 'adjusted'"),
    ],
)
def test_bad_tests(triple, df, message):
    with pytest.raises(fastbn.InputError, match=message):
        fastbn.independence_tests(chain_frame(10, [2, 2, 2]), [triple], df=df)
