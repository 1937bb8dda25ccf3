import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fastbn import DataWarning, InputError, summarize

OURS, THEIRS = np.array([3, 5, 4, 9, 2, 6.5]), np.array([4, 8, 3.5, 14, 4, 10.5])


@pytest.fixture
def runs():
    frame = pd.DataFrame(
        {"label": ["ours"] * 6 + ["theirs"] * 6, "seed": [*range(6)] * 2, "cpdag_shd": [*OURS, *THEIRS]}
    )
    return frame.assign(network="asia", rows=100, method=frame["label"], stopped="converged", error=None)


def test_means_intervals_and_tests_are_scipys_whatever_the_order_of_the_runs(runs):
    options = {"baseline": "theirs", "confidence": 0.9}
    summary = summarize(runs.sample(frac=1, random_state=0), "cpdag_shd", **options).set_index("label")
    ours, expected = summary.loc["ours"], stats.ttest_rel(OURS, THEIRS)
    assert ours[["runs", "mean", "sd", "pairs", "difference", "low", "high", "p"]].tolist() == pytest.approx(
        [6, OURS.mean(), OURS.std(ddof=1), 6, -14.5 / 6, *expected.confidence_interval(0.9), expected.pvalue]
    )
    assert summary.loc["theirs", "pairs"] == 0
    ranked = summarize(runs, "cpdag_shd", test="wilcoxon", **options)
    assert ranked["p"][0] == stats.wilcoxon(OURS, THEIRS).pvalue


def test_runs_that_did_not_finish_are_counted_apart_and_break_their_pairs(runs):
    runs.loc[0, "stopped"], runs.loc[7, "error"] = "time limit", "MemoryError"
    with pytest.warns(DataWarning) as caught:
        left, kept = (summarize(runs, baseline="theirs", keep_timed_out=keep) for keep in (False, True))
    assert left[["runs", "timed_out", "failed", "pairs"]].to_numpy().tolist() == [[5, 1, 0, 4], [5, 0, 1, 0]]
    assert (left["mean"][0], left["difference"][0]) == (OURS[1:].mean(), (OURS - THEIRS)[2:].mean())
    assert (kept["mean"][0], kept["pairs"][0]) == (OURS.mean(), 5)
    assert "1 run of theirs failed" in str(caught[0].message)
    assert "1 of 12 runs hit their time limit, and are left out" in str(caught[1].message)


@pytest.mark.parametrize(("gap", "seeds", "p"), [(0, 6, 1), (1, 6, 1 / 32), (1, 2, 0.5), (1, 1, np.nan)])
def test_differences_with_no_spread_prove_little(runs, gap, seeds, p):
    runs["cpdag_shd"] = [*OURS, *(OURS + gap)]
    summary = summarize(runs[runs["seed"] < seeds], baseline="theirs")
    assert summary["p"][0] == pytest.approx(p, nan_ok=True)


def test_rounding_is_no_difference(runs):
    runs["bic"] = [*(-1e4 * OURS), *(-1e4 * OURS * (1 + 2e-15))]
    assert summarize(runs, "bic", baseline="theirs")["p"][0] == 1


def test_counts_of_work_are_measures(runs):
    runs["work"] = [{"tables": 4}] * 6 + [{}] * 6
    means = summarize(runs, ["work.tables", "work.flows"])["mean"].tolist()
    assert means == pytest.approx([4, 0, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("column", "values", "words"),
    [
        ("version", ["0.1.0", "0.2.0"], "versions of fastbn are mixed: '0.1.0', '0.2.0'"),
        ("machine", [{"host": "a"}, {"host": "b"}], "machines are mixed: 'host a', 'host b'"),
        ("libraries", [{"numba": "1"}, {"numba": "2"}], "libraries are mixed"),
        ("given_settings", [{"alpha": 1}, {"alpha": 2}], "settings are mixed under 'ours', 'theirs'"),
        ("network_digest", ["a", "b"], "contents are mixed under 'asia'"),
        ("table_rows", [500, 500], "share rows"),
    ],
)
def test_what_spoils_a_comparison_is_said(runs, column, values, words):
    with pytest.warns(DataWarning, match=words):
        summarize(runs.assign(**{column: values * 6}))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"measures": ["shd"]}, "unknown measure 'shd'"),
        ({"baseline": "their"}, "did you mean 'theirs'"),
        ({"baseline": "pc"}, "several labels"),
        ({"test": "z"}, "unknown test"),
        ({"confidence": 95}, "confidence"),
    ],
)
def test_mistakes(runs, options, words):
    with pytest.raises(InputError, match=words):
        summarize(runs.assign(method="pc"), **options)
