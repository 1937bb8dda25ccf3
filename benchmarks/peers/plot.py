"""Score against time, a panel for each table."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.peers.cases import CASES
from benchmarks.peers.runs import Record
from benchmarks.peers.tables import LEARNERS, Sheets

# The learners that maximise BIC with no order. A shape each, so that colour is not needed to tell them apart.
STYLES = {
    "order-search": ("*", "#c1272d", 260),
    "hill-climb": ("o", "#c1272d", 70),
    "tabu": ("P", "#c1272d", 70),
    "annealing-no-order": ("X", "#c1272d", 70),
    "ges": ("h", "#c1272d", 70),
    "pybnesian": ("s", "#0072b2", 55),
    "pyagrum": ("D", "#009e73", 45),
    "bnlearn": ("v", "#555555", 65),
    "bnlearn-restarts": ("^", "#555555", 65),
    "andrey": ("p", "#7b4fa6", 85),
    "pgmpy": ("<", "#b8860b", 65),
}
COLUMNS = 4


def plot(sheets: Sheets) -> Figure:
    """The figure, with its legend in the place after the last panel."""
    columns = min(COLUMNS, len(sheets) + 1)
    rows = math.ceil((len(sheets) + 1) / columns)
    figure = Figure(figsize=(3.2 * columns, 2.9 * rows + 0.6), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    marks = {}
    for axes, (case, runs) in zip(panels, sheets.items(), strict=False):
        _panel(axes, runs)
        axes.set_title(CASES[case].label)
        marks |= {mark.get_label(): mark for mark in [*axes.collections, *axes.lines]}
    for axes in panels[len(sheets) :]:
        axes.set_axis_off()
    labels = [label for label in (*(LEARNERS[name].label for name in STYLES), "true graph") if label in marks]
    handles = [marks[label] for label in labels]
    panels[len(sheets)].legend(handles, labels, loc="center", frameon=False, labelspacing=0.7)
    figure.suptitle("Searches with no order: up and to the left is better")
    figure.supxlabel("Seconds, one thread")
    figure.supylabel("BIC below the best")
    return figure


def _panel(axes: Axes, runs: Record) -> None:
    finished = {name: runs[name] for name in STYLES if name in runs}
    if not finished:
        return
    scores = {name: run["bic"] for name, run in finished.items()}
    if any("shd" in run for run in finished.values()):
        scores["truth"] = 0
    best = max(scores.values())
    if "truth" in scores:
        axes.axhline(best, color="0.5", linestyle="--", linewidth=1, label="true graph", zorder=1)
    for name, run in finished.items():
        marker, colour, size = STYLES[name]
        style = {"marker": marker, "color": colour, "edgecolors": "white", "linewidths": 0.5, "zorder": 2}
        axes.scatter(run["seconds"], best - scores[name], size, label=LEARNERS[name].label, **style)
    # The gaps span several powers of ten, and the best has none.
    axes.set_yscale("symlog", linthresh=10, linscale=0.6)
    axes.set_ylim(2 * max(best - min(scores.values()), 10), -6)
    times = [run["seconds"] for run in finished.values()]
    axes.set(xscale="log", xlim=(min(times) / 3.2, max(times) * 3.2))
    axes.xaxis.set_major_locator(LogLocator(numticks=8))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
