"""The posterior with its default settings, on one thread."""

import fastbn
from benchmarks.report.markdown import figure, in_b, marked, table
from benchmarks.suite.support.memory import peak_megabytes
from benchmarks.suite.support.problems import sampled
from benchmarks.suite.support.rivals import BASELINE, RIVALS
from benchmarks.suite.support.timing import best_time

HEADS = ["Network", "Rows", "Seconds", "In B", "Target", "Peak, MB", "Target", "Agreement"]
MOST_MEGABYTES = 1000


def measure(bench):
    bench.needs("pybnesian")
    cases = [("Alarm", "alarm", bench.sized(10_000, 300), 10)]
    if not bench.small:
        cases.append(("Pigs", bench.file("networks/pigs.bif"), 5000, 2))
    lines = []
    for name, source, rows, most in cases:
        problem = sampled(source, rows)
        unit = RIVALS[BASELINE].timed(problem).seconds
        seconds, peak, agreement = bench.run(time_and_peak, problem.frame)
        time = figure(seconds), marked(in_b(seconds / unit), seconds <= most * unit), f"{most} B"
        memory = marked(figure(peak), peak <= MOST_MEGABYTES), figure(MOST_MEGABYTES)
        lines.append([name, f"{rows:,}", *time, *memory, f"{agreement:.2f}"])
    yield "posterior-time", table(HEADS, lines)


def time_and_peak(frame):
    """The best time, the process's peak memory and the chains' agreement."""
    fastbn.posterior(frame.iloc[:, :5], threads=1, samples=4)
    seconds, found = best_time(lambda: fastbn.posterior(frame, threads=1))
    return seconds, peak_megabytes(), found.agreement
