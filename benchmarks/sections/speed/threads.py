"""What more threads gain on the large tables, by the clock."""

import os
from time import perf_counter

from benchmarks.peers.cases import CASES, LARGE
from benchmarks.peers.tables import label
from benchmarks.report.markdown import marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.timing import best_time

TARGET = 1.5
TABLES = {
    "hill-climb": list(LARGE),
    "benedict-step": list(LARGE),
    "order-search": ["andes", "alarm-1m"],
    "annealing": ["andes", "pigs"],
}


def measure(bench):
    problems = {case: CASES[case].load(bench) for case in bench.sized(LARGE, ["andes"])}
    counts = [count for count in (2, 4, 8, 16) if count <= max(os.cpu_count(), 2)]
    rows = []
    for name, cases in TABLES.items():
        cells = [gains(name, problem, counts) if case in cases else "-" for case, problem in problems.items()]
        rows.append([label(name), ", ".join(map(str, counts)), *cells])
    yield "threads", table(["Method", "Threads", *(CASES[case].label for case in problems)], rows)


def gains(name, problem, counts):
    OURS[name].warm_up()
    one, *more = (
        best_time(lambda threads=threads: OURS[name].learn(problem, threads=threads), clock=perf_counter)
        for threads in [1, *counts]
    )
    if any(run.value.dag != one.value.dag for run in more):
        raise RuntimeError(f"{name} gives other arcs on more threads")
    return ", ".join(
        marked(f"{gain:.2f}", gain >= TARGET) for gain in (one.seconds / run.seconds for run in more)
    )
