"""The tables of the comparison page."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmarks.peers.cases import CASES, OBSERVED, TARGETS
from benchmarks.peers.runs import Record
from benchmarks.report.markdown import figure, in_b, marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.rivals import BASELINE, RIVALS

LEARNERS = OURS | RIVALS
# For each case, each learner's run.
Sheets = dict[str, dict[str, Record]]


class Measure(NamedTuple):
    """A figure of a run. `sign` is 1 where higher is better."""

    label: str
    sign: int
    show: Callable[[float], str]


MEASURES = {
    "seconds": Measure("seconds", -1, figure),
    "shd": Measure("SHD", -1, str),
    "bic": Measure("BIC", 1, lambda value: f"{round(value):+,}"),
    "test": Measure("test log-likelihood", 1, "{:.3f}".format),
}
# The peers that do the same job as each of fastbn's methods.
MATCHES = {
    "order-search": [name for name, rival in RIVALS.items() if not rival.ordered],
    "hill-climb": ["pybnesian", "pyagrum", "bnlearn", "pgmpy"],
    "ges": ["andrey"],
    "k2": ["pyagrum-k2"],
}
HEADLINE_CASES = ["alarm", "andes", "pigs", "alarm-1m"]


def label(name: str) -> str:
    """A learner's name in print."""
    return LEARNERS[name].label + " †" * LEARNERS[name].ordered


def figures(sheets: Sheets, *, observed: bool) -> Iterator[str]:
    """Each run's figures, on the observed tables or on the samples."""

    def cell(case: str, name: str) -> str:
        run = sheets[case][name]
        shown = " / ".join(measure.show(run[key]) for key, measure in MEASURES.items() if key in run)
        return shown + " ‡" * run.get("saved", False)

    return _grid(
        {case: runs for case, runs in sheets.items() if (case in OBSERVED) == observed}, LEARNERS, cell
    )


def multiples(sheets: Sheets) -> Iterator[str]:
    """fastbn's times in B, each beside its target if it has one."""

    def cell(case: str, name: str) -> str:
        multiple = sheets[case][name]["seconds"] / sheets[case][BASELINE]["seconds"]
        target = TARGETS.get(name, {}).get(case)
        return f"{marked(in_b(multiple), multiple <= target)} ({in_b(target)})" if target else in_b(multiple)

    return _grid({case: runs for case, runs in sheets.items() if BASELINE in runs}, OURS, cell)


def losses(sheets: Sheets) -> Iterator[str]:
    """The best peer, on each measure where it beats the method that does its job."""
    rows = []
    for name, rivals in MATCHES.items():
        for case, runs in sheets.items():
            for key, (what, sign, show) in MEASURES.items():
                theirs = {rival: runs[rival][key] for rival in rivals if key in runs.get(rival, {})}
                if name not in runs or not theirs:
                    continue
                ours, best = runs[name][key], max(theirs, key=lambda rival: sign * theirs[rival])
                if sign * ours < sign * theirs[best] and show(ours) != show(theirs[best]):
                    rows.append(
                        [label(name), CASES[case].label, what, show(ours), show(theirs[best]), label(best)]
                    )
    return table(["Method", "Table", "Measure", "fastbn", "Peer", "Which peer"], rows)


def headline(sheets: Sheets) -> Iterator[str]:
    """The default search beside the fastest peer, and the one that scores best."""

    def cell(run: Record) -> str:
        return f"{figure(run['seconds'])} s, {MEASURES['bic'].show(run['bic'])}"

    rows = []
    for case, runs in sheets.items():
        peers = [name for name in MATCHES["order-search"] if name in runs]
        if case in HEADLINE_CASES and peers:
            fastest = min(peers, key=lambda name: runs[name]["seconds"])
            best = max(peers, key=lambda name: runs[name]["bic"])
            theirs = [f"{cell(runs[name])} ({label(name)})" for name in (fastest, best)]
            rows.append([CASES[case].label, cell(runs["order-search"]), *theirs])
    return table(["Table", "fastbn's default", "The fastest peer", "The best score of the peers run"], rows)


def _grid(sheets: Sheets, names: Iterable[str], cell: Callable[[str, str], str]) -> Iterator[str]:
    rows = [
        [label(name), *(cell(case, name) if name in runs else "-" for case, runs in sheets.items())]
        for name in names
        if any(name in runs for runs in sheets.values())
    ]
    return table(["Learner", *(CASES[case].label for case in sheets)], rows)
