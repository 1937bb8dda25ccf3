"""Replicates of hill climbing on 10,000 rows of Alarm, on one thread."""

import fastbn
from benchmarks.report.markdown import figure, in_b, marked, table
from benchmarks.suite.support.problems import sampled
from benchmarks.suite.support.rivals import BASELINE, RIVALS
from benchmarks.suite.support.timing import best_time


def measure(bench):
    bench.needs("pybnesian")
    replicates, problem = bench.sized(200, 2), sampled("alarm", bench.sized(10_000, 500))
    unit = RIVALS[BASELINE].timed(problem).seconds
    seconds = best_time(lambda: fastbn.bootstrap(problem.frame, "hill-climb", replicates, threads=1)).seconds
    row = [replicates, figure(seconds), marked(in_b(seconds / unit), seconds <= 40 * unit), "40 B"]
    yield "bootstrap-time", table(["Replicates", "Seconds", "In B", "Target"], [row])
