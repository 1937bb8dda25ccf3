"""The first run of `fastbn learn`, which compiles, beside a warm run of the last release."""

import resource
from contextlib import closing

from benchmarks.commits import RELEASE, ROOT
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.commands import Workspace

MOST_WARM_RUNS = 6
FIRST_RUNS = ["", "--score bayes", "--method benedict-step", "--method annealing"]
ALL_METHODS = """
import fastbn
for method in "order-search hill-climb tabu exact pc k2 benedict-step benedict-dsep annealing".split():
    order = open("order.txt").read().split() if method == "k2" else None
    fastbn.learn(fastbn.read_table("asia.csv"), method, constraints=fastbn.Constraints(order=order))
"""


def measure(bench):
    with closing(Workspace(source=bench.release())) as old:
        unit = min(old.learn() for _ in range(bench.sized(3, 1)))
    rows = []
    for options in bench.sized(FIRST_RUNS, FIRST_RUNS[:1]):
        with closing(Workspace(cold=not bench.small, source=ROOT)) as new:
            first = new.learn(options)
            warm = first if bench.small else new.learn(options)
        ratio = marked(figure(first / unit), first <= MOST_WARM_RUNS * unit)
        rows.append(
            [f"`{options}`" if options else "None", figure(warm), figure(first), ratio, MOST_WARM_RUNS]
        )
    heads = [
        "Options",
        "Warm, s",
        "First, s",
        f"First, in warm runs of {RELEASE} ({figure(unit)} s)",
        "Target",
    ]
    yield "first-run", table(heads, rows)

    old, new = bench.map(compiling, [(bench, bench.release()), (bench, ROOT)])
    yield (
        "compile-all",
        f"{marked(f'{new:.0f} s', new <= old)} of processor time, against {old:.0f} s in {RELEASE}",
    )


def compiling(bench, source):
    """The processor seconds of one program that runs the release's methods from an empty cache of kernels."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with closing(Workspace(cold=True, source=source)) as workspace:
        workspace.python("-c", bench.sized(ALL_METHODS, "pass"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
