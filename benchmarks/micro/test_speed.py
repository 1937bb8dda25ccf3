"""A quick look at speed while editing: `pytest benchmarks/micro`."""

import pytest

import fastbn
from benchmarks.suite.support.learners import HEADLINE, OURS
from benchmarks.suite.support.problems import sampled
from benchmarks.suite.support.workloads import random_sets, random_tests

# The warm-up keeps compiling out of the figures.
pytestmark = pytest.mark.benchmark(max_time=0.3, warmup=True, warmup_iterations=1)


@pytest.fixture(scope="module")
def alarm():
    return sampled("alarm", 10_000)


@pytest.mark.parametrize("method", HEADLINE)
def test_learn(benchmark, alarm, method):
    result = benchmark(OURS[method].learn, alarm)
    assert fastbn.compare(result, alarm.truth).cpdag_shd < len(alarm.truth.arcs)


@pytest.mark.parametrize("conditions", [0, 2])
def test_g_squared(benchmark, alarm, conditions):
    data, tests = fastbn.Dataset(alarm.frame), random_tests(alarm.frame, conditions, 1000)

    def batch():
        data.clear_cache()
        return fastbn.independence_tests(data, tests, threads=1)

    assert benchmark(batch)["p_value"].between(0, 1).all()


@pytest.mark.parametrize("parents", [2, 6])
def test_family_scores(benchmark, alarm, parents):
    data = fastbn.Dataset(alarm.frame)
    families = [(child, rest) for child, *rest in random_sets(data.columns, 1 + parents, 1000)]

    def batch():
        data.clear_cache()
        return fastbn.family_scores(data, families, "bic", threads=1)

    assert (benchmark(batch) < 0).all()
