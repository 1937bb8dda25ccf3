"""How soon fastbn starts, and how soon it stops when told to."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from time import perf_counter

from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.commands import Workspace
from benchmarks.suite.support.learners import OURS, Ours
from benchmarks.suite.support.problems import Problem, sampled
from benchmarks.targets.bench import Bench, Row
from fastbn.kernels.clock import running_time
from fastbn.search.benedict.driver import MAX_DSEP_COLUMNS


def startup(bench: Bench) -> Iterator[str]:
    """`fastbn learn` on Asia. Targets: 1.5 and 15. The floor imports pandas and Numba, and calls a kernel."""
    methods = dict.fromkeys(OURS[name].method for name in bench.chosen_methods(["order-search"]))
    rows = ([method, *bench.cells(_startup, method, parts=3)] for method in methods)
    return table(["Method", "Floor, s", "Warm, s", "First, s", "Warm / floor", "First / warm"], rows)


def _startup(method: str) -> Row:
    def seconds(work: Callable[[], None]) -> float:
        began = perf_counter()
        work()
        return perf_counter() - began

    with closing(Workspace(cold=True)) as workspace:
        workspace.floor()
        first = seconds(lambda: workspace.learn(method))
        turns = [(seconds(workspace.floor), seconds(lambda: workspace.learn(method))) for _ in range(4)]
    floor, warm = map(min, zip(*turns, strict=True))
    ratios = [
        marked(figure(ratio), ratio <= most) for ratio, most in [(warm / floor, 1.5), (first / warm, 15)]
    ]
    return [figure(floor), figure(warm), figure(first), *ratios]


def latency(bench: Bench) -> Iterator[str]:
    """Seconds from a time limit, or from Ctrl-C, to the return of `learn`. Target: at most 1."""
    sizes = [(300, 5000)] if bench.small else [(5000, 5000), ("alarm", 10_000_000)]
    moments = [0.05] if bench.small else [0.1, 1.5]

    def rows() -> Iterator[Row]:
        for source, count in sizes:
            name = f"{'Alarm' if source == 'alarm' else f'{source:,} variables'}, {count:,} rows"
            lines = bench.run(_latencies, source, count, bench.chosen_methods(), moments, parts=3)
            yield from ([name, *line] for line in ([[lines]] if isinstance(lines, str) else lines))

    heads = [f"{cause} at {moment:g} s" for cause in ("Limit", "Ctrl-C") for moment in moments]
    return table(["Table", "Method", *heads], rows())


def _latencies(source: str | int, rows: int, names: Sequence[str], moments: list[float]) -> list[Row]:
    problem, lines = sampled(source, rows), []
    for learner in (OURS[name] for name in names):
        if learner.method == "benedict-dsep" and problem.frame.shape[1] > MAX_DSEP_COLUMNS:
            lines.append([learner.label, "refused: too many columns"])
            continue
        learner.warm_up()
        delays = [stop(learner, problem, moment) for stop in (_limited, _interrupted) for moment in moments]
        cells = ["ends first" if delay < 0 else marked(f"{delay:.2f}", delay <= 1) for delay in delays]
        lines.append([learner.label, *cells])
    return lines


def _limited(learner: Ours, problem: Problem, moment: float) -> float:
    # Like the limit, this clock leaves out compiling.
    began = running_time()
    learner.learn(problem, threads=None, time_limit=moment)
    return running_time() - began - moment


def _interrupted(learner: Ours, problem: Problem, moment: float) -> float:
    # The system's timer strikes on time whoever holds the GIL, and gets the handler of Ctrl-C.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    began = perf_counter()
    with suppress(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, moment)
        learner.learn(problem, threads=None)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return perf_counter() - began - moment
