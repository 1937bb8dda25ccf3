"""Calls that others build on: single ones beside the last release, and batches beside PyBNesian."""

import numpy as np
import pandas as pd

import fastbn
from benchmarks.commits import RELEASE
from benchmarks.isolation import Process
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support import calls
from benchmarks.suite.support.problems import sampled
from benchmarks.suite.support.rivals import BASELINE, RIVALS
from benchmarks.suite.support.timing import best_time
from benchmarks.suite.support.workloads import random_tests


def measure(bench):
    bench.needs("pybnesian")
    with Process(bench.release()) as old:
        test, learn = (old.call(microseconds, name) for name in ("one-test", "learn-small"))
    peer = RIVALS[BASELINE].timed(calls.small_table()).seconds * 1e6
    of_a_test = test / 10, f"A tenth of a test's {figure(test)} in {RELEASE}"
    small, small_table = microseconds("learn-small"), "`learn`, 6 columns of 300 rows"
    rows = [
        ["One cached test", microseconds("one-test"), *of_a_test],
        ["One cached family score", microseconds("one-score"), *of_a_test],
        ["A cached test in a batch by position", microseconds("tests-by-position") / calls.BATCH, 1, ""],
        ["A cached score in a batch by position", microseconds("scores-by-position") / calls.BATCH, 1, ""],
        [small_table, small, learn / 8, f"An eighth of {figure(learn)} in {RELEASE}"],
        [small_table, small, peer, "PyBNesian's hill climbing"],
    ]
    rows = [[call, marked(figure(ours), ours <= most), figure(most), why] for call, ours, most, why in rows]
    yield "small-calls", table(["Call", "µs", "Target", "Which is"], rows)

    frame = sampled("alarm", bench.sized(10_000, 500)).frame
    rows = ([given, *beside_pybnesian(frame, given)] for given in range(4))
    yield "batched-tests", table(["Conditions", "fastbn, µs a test", "PyBNesian, µs", "Times as fast"], rows)


def microseconds(name):
    """Ten calls at a time, since the processor's clock is slow to read."""
    call = calls.CALLS[name]()
    call()
    return best_time(lambda: [call() for _ in range(10)]).seconds * 1e5


def beside_pybnesian(frame, conditions):
    from pybnesian import MutualInformation

    # A test that came twice would be answered from the cache.
    drawn = random_tests(frame, conditions, calls.BATCH)
    triples = list({(frozenset(test[:2]), frozenset(test[2])): test for test in drawn}.values())
    with pd.option_context("future.infer_string", False):
        peer = MutualInformation(frame)
    # Its overloads for no condition and for one are quicker than the one for a list.
    asked = [(x, y, *given) if conditions < 2 else (x, y, given) for x, y, given in triples]
    ours = best_time(
        calls.from_empty_cache(lambda data: fastbn.independence_tests(data, triples, threads=1), frame)
    )
    theirs = best_time(lambda: [peer.pvalue(*test) for test in asked])
    np.testing.assert_allclose(ours.value["p_value"], theirs.value, atol=1e-6)
    gain = theirs.seconds / ours.seconds
    each = [figure(side.seconds / len(triples) * 1e6) for side in (ours, theirs)]
    return [*each, marked(figure(gain), gain >= 10 or conditions > 2)]
