"""Inference on Alarm, beside pyAgrum."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import fastbn
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.timing import Timed, best_time
from benchmarks.suite.support.workloads import random_sets


def measure(bench):
    bench.needs("pyagrum")
    count, rows = bench.sized((300, 100_000), (20, 2000))
    lines = [
        ["A query given 3 nodes", *_queries(count)],
        [f"A row of `predict` on {rows:,}", *_predictions(count, rows)],
    ]
    yield "query-time", table(["Work", "fastbn, µs", "pyAgrum, µs", "Times as fast", "Target"], lines)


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


def _queries(count: int) -> list[str]:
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


def _predictions(count: int, rows: int) -> list[str]:
    alarm = fastbn.load_network("alarm")
    frame = alarm.sample(rows, seed=1).drop(columns="BP")
    ours = best_time(lambda: alarm.predict(frame, "BP", probabilities=True))
    theirs = _pyagrum_queries(alarm, [("BP", row) for row in frame.head(count).to_dict("records")])
    np.testing.assert_allclose(ours.value.head(count), theirs.value, atol=1e-5)
    return _compared(ours.seconds / rows, theirs.seconds / count, 20)


def _compared(ours: float, theirs: float, target: float) -> list[str]:
    gain = theirs / ours
    return [figure(ours * 1e6), figure(theirs * 1e6), marked(figure(gain), gain >= target), figure(target)]
