"""Each method's `result.work`, which the tests compare with the baseline that this section writes."""

import json

from benchmarks.commits import ROOT
from benchmarks.compare.probes import problem
from benchmarks.peers.tables import label
from benchmarks.report.markdown import table
from benchmarks.suite.support.learners import OURS

BASELINE = ROOT / "benchmarks" / "work.json"


def work_of(name):
    """From an empty cache, on one thread."""
    return dict(sorted(OURS[name].learn(problem(name)).work.items()))


def measure(bench):
    work = {name: work_of(name) for name in bench.sized(OURS, ["k2"])}
    if not bench.small:
        BASELINE.write_text(json.dumps(work, indent=2) + "\n")
    counts = {
        name: ", ".join(f"{count:,} {kind}" for kind, count in own.items()) for name, own in work.items()
    }
    yield "work", table(["Method", "Work"], ([label(name), text] for name, text in counts.items()))
