"""What a plot of a trace shows: a panel for each column of numbers, whichever method recorded it."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

from fastbn.display.safe_text import shortened
from fastbn.search.methods import BenedictStep

if TYPE_CHECKING:
    import pandas as pd

    from fastbn.search.result import Result

# Okabe and Ito's colours.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_LABELS = {"g": "discrepancy g", "edges": "edges left"}
_TOP_PANELS = ("score", "g", "expected_score", "entropy")
# These say where a step was taken, not how the search stood.
_PLACES = ("seconds", "parent", "child", "annealing_pass", "conditions", "arcs")
_MAX_MARKED_STEPS = 80
_MAX_NAMED_PASSES = len(COLOURS)


def plotted_columns(trace: pd.DataFrame) -> list[str]:
    """The columns that are worth a panel, from the top."""
    numbers = trace.select_dtypes("number").dropna(axis=1, how="all")
    return [name for name in dict.fromkeys([*_TOP_PANELS, *trace]) if name in numbers and name not in _PLACES]


def draw_column(panel: Any, result: Result, name: str, x: pd.Series) -> str:
    """Draw one column of the trace against `x`, and return the label of its axis."""
    trace = result.trace
    style = {"marker": "o" if len(trace) <= _MAX_MARKED_STEPS else "", "markersize": 3.5}
    if name == "beta":
        panel.set_yscale("log")
    else:
        panel.yaxis.set_major_formatter("{x:,.10g}")
    if name == "g":
        return _draw_discrepancy(panel, result, x, style)
    if "annealing_pass" in trace:
        # Each pass starts hot again, so a line from one to the next would show a step that never happened.
        passes = trace.groupby("annealing_pass")
        for (number, own), colour in zip(passes, cycle(COLOURS)):
            label = f"pass {number + 1}" if 1 < len(passes) <= _MAX_NAMED_PASSES else None
            panel.plot(x[own.index], own[name], color=colour, label=label, **style)
    else:
        panel.plot(x, trace[name], color=COLOURS[0], **style)
    labels = _LABELS | {"score": f"score ({shortened(result.score_name, 20)})"}
    return labels.get(name, name.replace("_", " "))


def _draw_discrepancy(panel: Any, result: Result, x: pd.Series, style: dict[str, Any]) -> str:
    """BENEDICT measures g as the graph grows and at the end, but not while it prunes."""
    trace, by_node = result.trace, isinstance(result.method, BenedictStep)
    inserted = trace[trace["action"].isin(["start", "insert"])]
    pruned, end = (trace[trace["action"] == action] for action in ("prune", "end"))
    # -step traces the entering node's part alone, so only the arcs into one node share a line.
    entering = (inserted["child"] != inserted["child"].shift()).cumsum()
    runs = [own for _, own in inserted.groupby(entering)] if by_node else [inserted]
    for i, own in enumerate(runs):
        look = style | {"marker": "o"} if by_node else style
        panel.plot(x[own.index], own["g"], color=COLOURS[0], label=None if i else "inserting arcs", **look)
    if len(pruned):
        along_the_foot = {"transform": panel.get_xaxis_transform(), "color": COLOURS[1]}
        panel.plot(x[pruned.index], [0.04] * len(pruned), "x", label="arc pruned", **along_the_foot)
    panel.plot(x[end.index], end["g"], "s", color=COLOURS[2], label="final g of the whole graph")
    # On a linear scale the first few arcs would flatten all the rest.
    if trace["g"].min() > 0 and trace["g"].max() > 10 * trace["g"].min():
        panel.set_yscale("log")
        panel.yaxis.set_major_formatter("{x:,.10g}")
    panel.margins(y=0.1)
    return "the child's own part of g" if by_node else _LABELS["g"]
