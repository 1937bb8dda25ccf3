"""The searches that users wait for, beside the last release."""

from typing import NamedTuple

from benchmarks.commits import RELEASE, ROOT
from benchmarks.isolation import Process
from benchmarks.peers.cases import Case
from benchmarks.peers.release import Pair, search
from benchmarks.peers.tables import label
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.problems import sampled


class Task(NamedTuple):
    """A method on 5,000 rows of a random network of so many nodes, or on an observed table."""

    method: str
    source: int | str
    gain: float
    outcomes: tuple[str, ...]


NO_LOWER = ("same", "tied", "higher")
TASKS = [
    Task("order-search", 3000, 2, NO_LOWER),
    Task("benedict-step", 1000, 2, ("same",)),
    Task("benedict-dsep", 200, 2, ("same",)),
    Task("exact", "nltcs", 5, NO_LOWER),
]
GRAPHS = {
    "same": "The same arcs",
    "other": "Other arcs",
    "tied": "The same score",
    "higher": "A higher score",
    "lower": "A lower score",
}


def measure(bench):
    tasks = bench.sized(TASKS, TASKS[-1:])
    found = bench.map(timed, [(bench, task, source) for source in (bench.release(), ROOT) for task in tasks])
    rows = []
    for task, pair in zip(tasks, map(Pair, found[: len(tasks)], found[len(tasks) :]), strict=True):
        name = task.source if isinstance(task.source, str) else f"{task.source:,} columns"
        gain = marked(figure(pair.gain), pair.gain >= task.gain)
        graph = GRAPHS[pair.outcome]
        if pair.outcome in ("higher", "lower"):
            graph += f", by {abs(pair.new.score - pair.old.score):,.0f} in {abs(pair.old.score):,.0f}"
        graph = marked(graph, pair.outcome in task.outcomes)
        rows.append(
            [label(task.method), name, *(figure(side.seconds) for side in pair), gain, task.gain, graph]
        )
    yield (
        "wide",
        table(["Method", "Table", f"{RELEASE}, s", "Now, s", "Times as fast", "Target", "Graph"], rows),
    )


def timed(bench, task, source):
    if isinstance(task.source, str):
        problem = Case(task.source, task.source).load(bench)._replace(test=None)
    else:
        problem = sampled(task.source, 5000)
    with Process(source) as process:
        return process.call(search, task.method, problem, 0)
