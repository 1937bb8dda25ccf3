"""Time and peak memory on the largest tables."""

import math
import resource
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from benchmarks.cases import Case
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import Problem, sampled
from benchmarks.targets.bench import Bench, Row


def rows(bench: Bench) -> Iterator[str]:
    """Seconds on Alarm, and the factor over a tenth of the rows. Target: at most 10."""
    sizes = [1000, 10_000] if bench.small else [10_000, 100_000, 1_000_000, 10_000_000]
    names = bench.chosen_methods()
    columns = []
    for size in sizes:
        # Sampling takes longer than most of the searches, so one process does it for them all.
        times = bench.run(_times, names, size, parts=len(names))
        columns.append([times] * len(names) if isinstance(times, str) else times)
    lines = (
        [OURS[name].label, *(_factor(*pair) for pair in pairwise([None, *times]))]
        for name, *times in zip(names, *columns, strict=True)
    )
    return table(["Method", *(f"{size:,} rows" for size in sizes)], lines)


def _times(names: Sequence[str], size: int) -> list[float]:
    problem = sampled("alarm", size)
    return [OURS[name].timed(problem).seconds for name in names]


def _factor(before: float | str | None, seconds: float | str) -> str:
    if isinstance(seconds, str):
        return seconds
    if not isinstance(before, float):
        return figure(seconds)
    return f"{figure(seconds)} ({marked(f'x{seconds / before:.1f}', seconds <= 10 * before)})"


def variables(bench: Bench) -> Iterator[str]:
    """Random networks of degree 3 with 2 to 4 states, at 5,000 rows. Target: 5,000 variables in 4 GB."""
    sizes = [20, 40] if bench.small else [50, 200, 1000, 5000]
    problems = {size: sampled(size, 5000) for size in sizes}
    lines = (row for name in bench.chosen_methods() for row in _by_variables(bench, name, problems))
    return table(["Method", "Variables", "Seconds", "Peak, MB", "Time as a power of the variables"], lines)


def _by_variables(bench: Bench, name: str, problems: dict[int, Problem]) -> Iterator[Row]:
    last: tuple[int, float] | None = None
    for size, problem in problems.items():
        start = [OURS[name].label, f"{size:,}"]
        if last and last[1] * size / last[0] > bench.timeout:
            yield [*start, "not run: even linear growth would pass the timeout"]
            return
        measured = bench.run(_time_and_peak, name, problem, fresh=True)
        if isinstance(measured, str):
            yield [*start, measured]
            return
        seconds, peak = measured
        power = f"{math.log(seconds / last[1], size / last[0]):.2f}" if last else ""
        yield [*start, figure(seconds), marked(figure(peak), peak <= 4000), power]
        last = size, seconds


def munin(bench: Bench) -> Iterator[str]:
    """Munin at 10,000 rows. Target: 2 GB."""
    try:
        problem = Case("Munin", "munin", 200 if bench.small else 10_000).load(bench.networks)
    except FileNotFoundError as error:
        return iter([f"Skipped: {error}."])

    def cells(name: str) -> Row:
        measured = bench.run(_time_and_peak, name, problem, fresh=True)
        if isinstance(measured, str):
            return [measured]
        return [figure(measured[0]), marked(figure(measured[1]), measured[1] <= 2000)]

    names = bench.chosen_methods(["hill-climb", "order-search"])
    return table(["Method", "Seconds", "Peak, MB"], ([OURS[name].label, *cells(name)] for name in names))


def _time_and_peak(name: str, problem: Problem) -> tuple[float, float]:
    """The peak, in megabytes, is the whole process's, with the imports and the frame."""
    seconds = OURS[name].timed(problem).seconds
    if sys.platform == "darwin":
        return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux, ru_maxrss starts from the parent's peak.
    kilobytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return seconds, int(kilobytes) * 1024 / 1e6
