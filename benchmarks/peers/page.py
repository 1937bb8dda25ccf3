"""The comparison page, written whole from the saved runs."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmarks.cases import CASES, OBSERVED, TARGETS
from benchmarks.peers.runs import LEARNERS, Record
from benchmarks.report.markdown import figure, in_b, marked, table
from benchmarks.suite.support.rivals import BASELINE, RIVALS
from benchmarks.suite.support.timing import ENOUGH_SECONDS, MOST_RUNS

Sheets = dict[str, Record]

METHOD = f"""\
- Every learner gets the same sample, as a frame of categoricals whose columns are renamed and shuffled at
  random. Constant columns and unused states are dropped first, for all alike.
- Each runs in a process of its own, on one thread, with its imports done, its kernels compiled and an empty
  cache. Times are processor seconds: the best of up to {MOST_RUNS} searches, repeated until they add up to
  {ENOUGH_SECONDS:g} s. They include encoding the frame, which pyAgrum does through a CSV file.
- Searches by score maximise BIC, except annealing with an order, which keeps its K2 score. BENEDICT and PC
  use tests. Other settings are the defaults; a restart of bnlearn makes 20 random moves.
- fastbn scores every graph. BIC is in nats, and higher is better. SHD counts the pairs of nodes that the
  learned and the true CPDAG join differently.
- A learner marked † is given an order of the true graph, so compare it only with others so marked.
- Each table is one sample, so small differences in score and SHD can go either way on another.
  A dash is a run that was not made."""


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
    "k2": ["pyagrum-k2"],
}


def label(name: str) -> str:
    """A learner's name in print."""
    return LEARNERS[name].label + " †" * LEARNERS[name].ordered


def summary(run: Record | None) -> str:
    """A run's figures, or why it has none."""
    if run is None:
        return "-"
    if "seconds" not in run:
        return "failed" if "error" in run else f"over {run['timeout']:g} s"
    return " / ".join(measure.show(run[key]) for key, measure in MEASURES.items() if key in run)


def page(sheets: Sheets, plot: str) -> Iterator[str]:
    """The page's lines."""
    sampled = {case: sheet for case, sheet in sheets.items() if case not in OBSERVED}
    observed = {case: sheet for case, sheet in sheets.items() if case in OBSERVED}
    yield "# Comparison with other libraries\n"
    yield "`python -m benchmarks.peers` writes this page; [Benchmarks](benchmarks.md) has its options.\n"
    yield f"![BIC against time, for each learner on each table]({plot})"
    if sampled:
        yield "\n## Samples of known networks\n\nSeconds / SHD / BIC minus the true graph's.\n"
        yield from _grid(sampled, LEARNERS, lambda _, name, runs: summary(runs.get(name)))
    if observed:
        yield "\n## Observed tables\n\nSeconds / BIC / mean log-likelihood of a row of the test file."
        yield "Every graph is fitted to the training file by `fastbn.fit`, with its default prior.\n"
        yield from _grid(observed, LEARNERS, lambda _, name, runs: summary(runs.get(name)))
    yield "\n## Time in multiples of B\n"
    yield "B is the time of PyBNesian's hill climbing on the same table. Targets are in brackets.\n"
    yield from _grid(sheets, [name for name in LEARNERS if name != BASELINE], _multiple)
    yield from _missed(sheets)
    yield "\n## Where fastbn loses\n"
    yield "Order search is set against every peer that has no order, hill climbing against the other hill"
    yield "climbers, and K2 against K2. Each row names the best peer on a measure where it beats fastbn.\n"
    losses = list(_losses(sheets))
    heads = ["Method", "Table", "Measure", "fastbn", "Peer", "Which peer"]
    yield from table(heads, losses) if losses else ["No peer won in these runs."]
    yield from _failures(sheets)
    yield f"\n## Method\n\n{METHOD}\n"
    yield from _setting(sheets)


def _grid(sheets: Sheets, names: Iterable[str], cell: Callable[[str, str, Record], str]) -> Iterator[str]:
    rows = [
        [label(name), *(cell(case, name, sheet["runs"]) for case, sheet in sheets.items())]
        for name in names
        if any(name in sheet["runs"] for sheet in sheets.values())
    ]
    return table(["Learner", *(CASES[case].label for case in sheets)], rows)


def _verdict(case: str, name: str, runs: Record) -> bool | None:
    """Whether a run met its target, if that can be told."""
    target, unit = TARGETS.get(name, {}).get(case), runs.get(BASELINE, {}).get("seconds")
    if target is None or unit is None or name not in runs:
        return None
    return "seconds" in runs[name] and runs[name]["seconds"] <= target * unit


def _multiple(case: str, name: str, runs: Record) -> str:
    seconds, unit = (runs.get(learner, {}).get("seconds") for learner in (name, BASELINE))
    cell = summary(runs.get(name)) if seconds is None else in_b(seconds / unit) if unit else "no B"
    met = _verdict(case, name, runs)
    return cell if met is None else f"{marked(cell, met)} ({in_b(TARGETS[name][case])})"


def _missed(sheets: Sheets) -> Iterator[str]:
    verdicts = {
        (name, case): _verdict(case, name, sheets[case]["runs"]) if case in sheets else None
        for name, cases in TARGETS.items()
        for case in cases
    }
    met, missed, unknown = (list(verdicts.values()).count(verdict) for verdict in (True, False, None))
    yield f"\nTargets met: {met}. Missed: {missed}. Not measured: {unknown}." + "\n" * bool(missed)
    for name, cases in TARGETS.items():
        if labels := [CASES[case].label for case in cases if verdicts[name, case] is False]:
            yield f"- {label(name)} misses on {', '.join(labels)}."


def _losses(sheets: Sheets) -> Iterator[list[str]]:
    for name, rivals in MATCHES.items():
        for case, sheet in sheets.items():
            runs = sheet["runs"]
            for key, (what, sign, show) in MEASURES.items() if name in runs else ():
                theirs = {rival: runs[rival][key] for rival in rivals if key in runs.get(rival, {})}
                if not theirs:
                    continue
                best = max(theirs, key=lambda rival: sign * theirs[rival])
                ours = show(runs[name][key]) if key in runs[name] else summary(runs[name])
                behind = key not in runs[name] or sign * runs[name][key] < sign * theirs[best]
                if behind and ours != show(theirs[best]):
                    yield [label(name), CASES[case].label, what, ours, show(theirs[best]), label(best)]


def _failures(sheets: Sheets) -> Iterator[str]:
    lines = [
        f"- {label(name)} on {CASES[case].label}: `{run['error'].replace('`', '')}`"
        for case, sheet in sheets.items()
        for name, run in sheet["runs"].items()
        if "error" in run
    ]
    yield from ["\n## Failed runs\n", *lines] if lines else []


def _setting(sheets: Sheets) -> Iterator[str]:
    def distinct(values: Iterable[object]) -> str:
        return "; ".join(sorted(set(map(str, values)), key=str.lower))

    runs = [run for sheet in sheets.values() for run in sheet["runs"].values()]
    yield f"Machine: {distinct(sheet['machine'] for sheet in sheets.values())}.\n"
    yield f"Versions: {distinct(' '.join(pair) for run in runs for pair in run['versions'].items())}.\n"
    sizes = [
        [CASES[case].label, f"{sheet['rows']:,}", f"{sheet['columns']:,}", sheet["seed"]]
        for case, sheet in sheets.items()
    ]
    yield from table(["Table", "Rows", "Columns", "Seed"], sizes)
