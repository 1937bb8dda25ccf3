"""Where a search's time goes, and what a second thread gains."""

import math
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.synchronize import Barrier
from time import perf_counter
from typing import Any

from numba.core.dispatcher import Dispatcher

import fastbn
from benchmarks.cases import CASES, LARGE, SMALL, TARGETS
from benchmarks.isolation import FORKED
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.learners import HEADLINE, OURS
from benchmarks.suite.support.problems import Problem
from benchmarks.suite.support.timing import best_time
from benchmarks.targets.bench import Bench, Row

TURNS = 3


def _searches(bench: Bench, usual: list[str]) -> Iterator[tuple[str, Problem, str]]:
    """Each case with the methods asked for, or else with those that have a target on it."""
    for case, problem in bench.problems(usual):
        for name in bench.methods or [name for name in HEADLINE if case in TARGETS[name]]:
            yield case, problem, name


def python_share(bench: Bench) -> Iterator[str]:
    """Shares of a search from a frame. Python includes NumPy, and kernels include their calls' overhead."""
    rows = (
        [CASES[case].label, OURS[name].label, *bench.cells(_shares, problem, name)]
        for case, problem, name in _searches(bench, ["alarm", "andes"])
    )
    return table(["Table", "Method", "Seconds", "Encoding", "Kernels", "Python", "Kernel calls"], rows)


def _shares(problem: Problem, name: str) -> Row:
    OURS[name].warm_up()
    OURS[name].learn(problem)
    calls = _time_kernels()
    runs = []

    def search() -> None:
        began = perf_counter()
        data = fastbn.Dataset(problem.frame)
        data.engine  # noqa: B018 (built on first use)
        calls.clear()
        encoding = perf_counter() - began
        OURS[name].learn(problem._replace(frame=data))
        runs.append((perf_counter() - began, encoding, sum(calls), len(calls)))

    best_time(search)
    total, encoding, kernels, count = min(runs)
    parts = (encoding, kernels, total - encoding - kernels)
    return [figure(total), *(f"{part / total:.0%}" for part in parts), f"{count:,}"]


def _time_kernels() -> list[float]:
    """Wrap every kernel, for good, so that each call from Python adds its seconds to the list returned."""
    calls: list[float] = []

    def timed(kernel: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began = perf_counter()
            value = kernel(*arguments)
            calls.append(perf_counter() - began)
            return value

        return call

    for module in [module for name, module in sys.modules.items() if name.startswith("fastbn.")]:
        for name, value in list(vars(module).items()):
            if isinstance(value, Dispatcher):
                setattr(module, name, timed(value))
    return calls


def threads(bench: Bench) -> Iterator[str]:
    """Gains over one thread. Targets: 85% of two processes' gain on large tables, and no loss on small."""
    rows = (
        [CASES[case].label, OURS[name].label, *_gains(bench, case, problem, name)]
        for case, problem, name in _searches(bench, [*SMALL, *LARGE])
    )
    return table(["Table", "Method", "One thread, s", "Two threads", "Two processes", "Share"], rows)


def _gains(bench: Bench, case: str, problem: Problem, name: str) -> Row:
    barrier = FORKED.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        sides = list(
            pool.map(
                lambda first: bench.run(_side, first, barrier, problem, name, parts=3 * TURNS), [True, False]
            )
        )
    if reasons := [side for side in sides if isinstance(side, str)]:
        return reasons[:1]
    (one, two, beside), (_, _, other) = sides
    threaded, apart = one / two, one / beside + one / other
    return [
        figure(one),
        marked(f"{threaded:.2f}", threaded >= 1 or case in LARGE),
        f"{apart:.2f}",
        marked(f"{threaded / apart:.0%}", threaded >= 0.85 * apart or case in SMALL),
    ]


def _side(first: bool, barrier: Barrier, problem: Problem, name: str) -> list[float]:
    """Seconds alone on one thread and on two, if this is the `first` process, and then beside the other."""

    def seconds(threads: int) -> float:
        return best_time(lambda: OURS[name].learn(problem, threads=threads), perf_counter).seconds

    OURS[name].warm_up()
    turns = []
    # In turns, so that a drift in the machine's speed reaches all three times alike.
    for _ in range(TURNS):
        barrier.wait()
        alone = [seconds(count) if first else math.inf for count in (1, 2)]
        barrier.wait()
        turns.append([*alone, seconds(1)])
    return [min(times) for times in zip(*turns, strict=True)]
