"""Tests, annealing, the bootstrap and inference, each beside another library."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import fastbn
from benchmarks.cases import CASES, TARGETS
from benchmarks.report.markdown import figure, in_b, marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import Problem
from benchmarks.suite.support.rivals import BASELINE, RIVALS
from benchmarks.suite.support.timing import Timed, best_time
from benchmarks.suite.support.workloads import random_sets, random_tests
from benchmarks.targets.bench import Bench, Row


def tests(bench: Bench) -> Iterator[str]:
    """Random G-squared tests on Alarm 10k, from an empty cache. Target: 10 times, up to two conditions."""
    rows = ([given, *bench.cells(_tests, given, 200 if bench.small else 2000)] for given in range(4))
    return table(["Conditions", "Tests", "fastbn, µs a test", "PyBNesian, µs", "Times as fast"], rows)


def _tests(conditions: int, count: int) -> Row:
    from pybnesian import MutualInformation

    frame = CASES["alarm"].load(None).frame
    # A test that came twice would be answered from the cache.
    drawn = random_tests(frame, conditions, count)
    triples = list({(frozenset(test[:2]), frozenset(test[2])): test for test in drawn}.values())
    data = fastbn.Dataset(frame)
    with pd.option_context("future.infer_string", False):
        peer = MutualInformation(frame)

    def batch() -> pd.DataFrame:
        data.clear_cache()
        return fastbn.independence_tests(data, triples, threads=1)

    # Its overloads for no condition and for one are quicker than the one for a list.
    calls = [(x, y, *given) if conditions < 2 else (x, y, given) for x, y, given in triples]
    ours, theirs = best_time(batch), best_time(lambda: [peer.pvalue(*call) for call in calls])
    np.testing.assert_allclose(ours.value["p_value"], theirs.value, atol=1e-6)
    gain = theirs.seconds / ours.seconds
    each = [figure(side.seconds / len(triples) * 1e6) for side in (ours, theirs)]
    return [len(triples), *each, marked(figure(gain), gain >= 10 or conditions > 2)]


def annealing(bench: Bench) -> Iterator[str]:
    """Annealing's other forms, in B. Target: the paper's update within 10 B on Alarm 10k."""
    rows = (
        [CASES[case].label, *bench.cells(_annealing, problem, case)]
        for case, problem in bench.problems(["alarm", "insurance"])
    )
    return table(["Table", "B, s", "Mean-field, with an order", "With no order", "The paper's update"], rows)


def _annealing(problem: Problem, case: str) -> Row:
    unit = RIVALS[BASELINE].timed(problem).seconds
    names = ("annealing", "annealing-no-order", "annealing-random")
    ordered, free, random = (OURS[name].timed(problem).seconds / unit for name in names)
    met = random <= TARGETS["annealing-random"].get(case, np.inf)
    return [figure(unit), in_b(ordered), in_b(free), marked(in_b(random), met)]


def bootstrap(bench: Bench) -> Iterator[str]:
    """Replicates of hill climbing on Alarm 10k, on one thread. Target: 200 within 40 B."""
    replicates = 10 if bench.small else 200
    return table(["Replicates", "Seconds", "In B"], [[replicates, *bench.cells(_bootstrap, replicates)]])


def _bootstrap(replicates: int) -> Row:
    problem = CASES["alarm"].load(None)
    unit = RIVALS[BASELINE].timed(problem).seconds
    fastbn.bootstrap(problem.frame, "hill-climb", 2, threads=1)
    seconds = best_time(lambda: fastbn.bootstrap(problem.frame, "hill-climb", replicates, threads=1)).seconds
    return [figure(seconds), marked(in_b(seconds / unit), seconds / unit <= 40 * replicates / 200)]


def queries(bench: Bench) -> Iterator[str]:
    """Inference on Alarm. Targets: a query at least 0.5 times as fast as pyAgrum's, `predict` 20 times."""
    count, rows = (20, 2000) if bench.small else (300, 100_000)
    lines = [
        ["A query given 3 nodes", *bench.cells(_queries, count)],
        [f"A row of `predict` on {rows:,}", *bench.cells(_predictions, count, rows)],
    ]
    return table(["Work", "fastbn, µs", "pyAgrum, µs", "Times as fast"], lines)


def _pyagrum_queries(network: fastbn.Network, questions: list[tuple[str, dict[str, str]]]) -> Timed:
    """By the quicker of two exact engines, each built once."""
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    with TemporaryDirectory() as folder:
        network.save(path := Path(folder, "network.bif"))
        model = pyagrum.loadBN(str(path))

    def answer(engine: Any) -> Iterator[np.ndarray]:
        for target, evidence in questions:
            engine.setEvidence(evidence)
            engine.eraseAllTargets()
            engine.addTarget(target)
            yield engine.posterior(target).toarray()

    engines = [pyagrum.LazyPropagation(model), pyagrum.VariableElimination(model)]
    timings = [best_time(lambda engine=engine: list(answer(engine))) for engine in engines]
    return min(timings, key=lambda timed: timed.seconds)


def _queries(count: int) -> Row:
    alarm = fastbn.load_network("alarm")
    rows, sets = alarm.sample(count, seed=1).to_dict("records"), random_sets(alarm.dag.nodes, 4, count)
    questions = [
        (target, {node: row[node] for node in given})
        for row, (target, *given) in zip(rows, sets, strict=True)
    ]

    def answers() -> list[pd.Series]:
        # A new network remembers nothing of the run before.
        network = fastbn.Network(alarm.dag, alarm.states, alarm.tables)
        return [network.query(*question) for question in questions]

    ours, theirs = best_time(answers), _pyagrum_queries(alarm, questions)
    np.testing.assert_allclose(np.concatenate(ours.value), np.concatenate(theirs.value), atol=1e-5)
    return _compared(ours.seconds / count, theirs.seconds / count, 0.5)


def _predictions(count: int, rows: int) -> Row:
    alarm = fastbn.load_network("alarm")
    frame = alarm.sample(rows, seed=1).drop(columns="BP")
    ours = best_time(lambda: alarm.predict(frame, "BP", probabilities=True))
    theirs = _pyagrum_queries(alarm, [("BP", row) for row in frame.head(count).to_dict("records")])
    np.testing.assert_allclose(ours.value.head(count), theirs.value, atol=1e-5)
    return _compared(ours.seconds / rows, theirs.seconds / count, 20)


def _compared(ours: float, theirs: float, target: float) -> Row:
    return [figure(ours * 1e6), figure(theirs * 1e6), marked(figure(theirs / ours), theirs / ours >= target)]
