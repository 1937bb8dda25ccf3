"""Every method beside other libraries and beside the last release, on the same tables."""

import platform
from collections import defaultdict
from importlib.metadata import version

import fastbn
from benchmarks.isolation import Process
from benchmarks.peers import release, tables
from benchmarks.peers.cases import CASES, ONLY_ON, SMALL
from benchmarks.peers.plot import plot
from benchmarks.peers.runs import peer_run, quality
from benchmarks.report.markdown import machine
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.rivals import BASELINE, RIVALS

# The longest first, so that two processes end together.
ORDER = [
    "andes",
    "link",
    "bbc",
    "alarm-1m",
    "hailfinder",
    "pigs",
    "plants",
    "accidents",
    "alarm",
    "insurance",
    "nltcs",
]
SAME_ARCS = [*SMALL, "andes"]
SEEDED = ["order-search", "annealing", "annealing-no-order", "annealing-random"]


def measure(bench):
    cases = bench.sized(ORDER, ["alarm"])
    found = dict(zip(cases, bench.map(on_table, [(bench, case) for case in cases]), strict=True))
    sheets, pairs, outcomes = {}, {}, defaultdict(list)
    for case in (case for case in CASES if case in found):
        sheets[case], by_method = found[case]
        for name, by_seed in by_method.items():
            pairs[name, case] = by_seed[0]
            outcomes[name] += [pair.outcome for pair in by_seed if case in SAME_ARCS]
    yield "release-speed", release.gains(pairs)
    yield "release-arcs", release.sameness(outcomes)
    yield "peers-sampled", tables.figures(sheets, observed=False)
    yield "peers-observed", tables.figures(sheets, observed=True)
    yield "peers-multiples", tables.multiples(sheets)
    yield "peers-losses", tables.losses(sheets)
    yield "peers-headline", tables.headline(sheets)
    yield "machine", machine()
    yield "versions", versions(sheets)
    bench.save_image("comparison.png", plot(sheets))


def on_table(bench, case):
    """Each learner's figures; and each released method beside the release, a pair for each seed."""
    problem = CASES[case].load(bench)
    table = problem._replace(test=None)
    names = [
        name
        for name, learner in tables.LEARNERS.items()
        if name != "exact"
        and case in ONLY_ON.get(name, CASES)
        and not (learner.ordered and problem.truth is None)
    ]
    runs, pairs = {}, {}
    with Process(bench.release()) as old:
        for name in bench.sized(names, ["order-search", "hill-climb", "pybnesian"]):
            if name in RIVALS:
                # B is the unit of the targets, so it is always from this run.
                keep = name != BASELINE and not bench.small
                runs[name] = peer_run(RIVALS[name], problem, timed=True, keep=keep)
                continue
            if OURS[name].released:
                pairs[name] = [release.in_turns(old, name, table, bench.sized(3, 1))]
                for seed in (1, 2) if name in SEEDED and case in SAME_ARCS else ():
                    job = name, table, 0, seed
                    pairs[name].append(release.Pair(old.call(release.search, *job), release.search(*job)))
            ours = pairs[name][0].new if name in pairs else release.search(name, table)
            runs[name] = {"seconds": ours.seconds} | quality(ours.arcs, problem)
    return {name: run for name, run in runs.items() if run}, pairs


def versions(sheets):
    found = {
        RIVALS[name].package: run["version"]
        for runs in sheets.values()
        for name, run in runs.items()
        if name in RIVALS
    }
    found |= {name: version(name) for name in ("numba", "numpy", "pandas")}
    found |= {"fastbn": fastbn.__version__, "Python": platform.python_version()}
    return ", ".join(f"{name} {found[name]}" for name in sorted(found, key=str.lower))
