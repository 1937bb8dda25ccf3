"""Seconds from a time limit, or from Ctrl-C, to the return of `learn`."""

import signal
from contextlib import suppress
from time import perf_counter

from benchmarks.peers.tables import label
from benchmarks.report.markdown import marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import sampled
from fastbn.kernels.clock import running_time

METHODS = ["order-search", "hill-climb", "benedict-step", "annealing"]


def measure(bench):
    nodes, moment = bench.sized((5000, 0.7), (20, 0.001))
    problem, rows = sampled(nodes, bench.sized(5000, 300)), []
    for name in METHODS:
        OURS[name].warm_up()
        delays = [stop(OURS[name], problem, moment) for stop in (limited, interrupted)]
        rows.append([label(name), *(marked(f"{delay:.2f}", delay <= 1) for delay in delays)])
    yield "latency", table(["Method", f"After a limit of {moment} s", f"After Ctrl-C at {moment} s"], rows)


def limited(learner, problem, moment):
    # Like the limit, this clock leaves out compiling.
    began = running_time()
    learner.learn(problem, threads=None, time_limit=moment)
    return running_time() - began - moment


def interrupted(learner, problem, moment):
    # The system's timer strikes on time whoever holds the GIL, and gets the handler of Ctrl-C.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    began = perf_counter()
    with suppress(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, moment)
        learner.learn(problem, threads=None)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return perf_counter() - began - moment
