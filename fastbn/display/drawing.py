"""Drawings of graphs, by the Graphviz library inside pygraphviz's wheel. No `dot` program is run."""

import os
import textwrap
from collections import Counter
from collections.abc import Hashable
from math import sqrt
from pathlib import Path
from typing import Any

from fastbn.display.layout import graphviz, layout_settings
from fastbn.display.links import Link, Verdict, judged_links, links_of, weighted_links
from fastbn.display.safe_text import shortened
from fastbn.errors import check_choice, known_options
from fastbn.graph.cpdag import Cpdag
from fastbn.graph.dag import Dag, as_dag
from fastbn.output import replacing

PICTURE_EXTENSIONS = (".svg", ".png", ".pdf")

_MAX_NUMBERED_LINKS = 60
# Cairo's images end at 32,767 pixels a side.
_PNG_DPI, _MAX_PNG_SIDE, _MAX_PNG_PIXELS = 144, 30_000, 24e6
_THINNEST, _THICKEST = 0.6, 3.6
_TEXT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": 14, "fontcolor": "#1a1a1a"}
_NODE = {"shape": "box", "style": "rounded,filled", "fillcolor": "#eef3f9", "color": "#5b7490"}
# Each verdict has its own line and arrowhead, so that it survives grey print and colour blindness.
_STYLES: dict[Verdict, dict[str, Any]] = {
    "correct": {"color": "#555555"},
    "added": {"color": "#d55e00", "style": "dashed", "arrowhead": "vee", "penwidth": 2},
    "missing": {"color": "#0072b2", "style": "dotted", "arrowhead": "empty", "penwidth": 2},
    "reversed": {"color": "#9c2f8f:invis:#9c2f8f", "penwidth": 1.3},
}


class Drawing:
    """A graph that has been laid out. It displays itself in a notebook."""

    def __init__(self, layout: Any) -> None:
        self._source = layout.string()
        left, bottom, right, top = map(float, layout.graph_attr["bb"].split(","))
        width, height = (right - left) / 72 + 1, (top - bottom) / 72 + 1
        self._dpi = min(_PNG_DPI, _MAX_PNG_SIDE / max(width, height), sqrt(_MAX_PNG_PIXELS / width / height))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the drawing as SVG, PNG or PDF, by the extension."""
        picture = self._render(picture_format(path))
        with replacing(path) as draft:
            draft.write_bytes(picture)

    def _render(self, kind: str) -> bytes:
        graph = graphviz().AGraph(string=self._source)
        if kind == "png":
            graph.graph_attr["dpi"] = self._dpi
        # With no program named, pygraphviz keeps the positions that the graph has.
        graph.has_layout = True
        return graph.draw(format=kind)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        return {"image/svg+xml": self._render("svg").decode(), "image/png": self._render("png")}

    def __repr__(self) -> str:
        return "<Drawing>"


def picture_format(path: str | os.PathLike[str]) -> str:
    """The format that a picture's extension stands for."""
    suffix = Path(path).suffix.lower()
    check_choice("extension for a picture:", suffix, PICTURE_EXTENSIONS)
    return suffix[1:]


@known_options
def draw(
    graph: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    truth: Any = None,
    strengths: Any = None,
    horizontal: bool | None = None,
) -> Drawing:
    """Draw a graph, and write it to `path` as SVG, PNG or PDF if that is given.

    Args:
        graph: A Dag, Cpdag, Result or Network; or a Bootstrap, for its consensus with its strengths.
        path: The file to write.
        truth: The true graph, against which arcs are marked as added, missing or reversed.
        strengths: What sets each arc's width: a Bootstrap, a mapping from (parent, child) to a number, or
            a frame with the columns parent, child and strength or loss.
        horizontal: Whether arcs run from left to right instead of downwards. By default, in broad graphs.
    """
    if path is not None:
        picture_format(path)
    if hasattr(graph, "consensus"):
        graph, strengths = graph.consensus(), graph if strengths is None else strengths
    shown: Dag | Cpdag = graph if isinstance(graph, Cpdag) else as_dag(graph)
    links = links_of(shown) if truth is None else judged_links(shown, truth)
    if strengths is not None:
        links = weighted_links(links, strengths, shown.nodes)

    # Strengths up to 1 are shares, and keep one scale across drawings.
    strongest = max([1, *(link.strength or 0 for link in links)])
    layout = _lay_out(shown.nodes, links, strongest, horizontal)
    legend = [] if truth is None else _verdict_legend(links, isinstance(shown, Cpdag))
    if strengths is not None:
        legend += _strength_legend(strongest)
    _add_legend(layout, legend)
    drawing = Drawing(layout)
    if path is not None:
        drawing.save(path)
    return drawing


def _lay_out(
    nodes: tuple[Hashable, ...], links: list[Link], strongest: float, horizontal: bool | None
) -> Any:
    graph = graphviz().AGraph(directed=True, strict=False)
    settings = layout_settings(nodes, links, horizontal)
    graph.graph_attr.update(settings, pad=0.15, bgcolor="white", outputorder="edgesfirst")
    graph.node_attr.update(_TEXT, **_NODE, height=0.36, width=0.45, margin="0.1,0.04")
    graph.edge_attr.update(_TEXT, fontsize=11, arrowsize=0.8)
    # Names go into labels only, since 3 and "3" are different nodes with the same text.
    ids = {node: f"n{i}" for i, node in enumerate(nodes)}
    for node in nodes:
        graph.add_node(ids[node], label=_label(node))
    for link in links:
        style = {**_STYLES[link.verdict], "dir": "forward" if link.directed else "none"}
        if link.strength is not None:
            style["penwidth"] = _width(link.strength, strongest)
            if len(links) <= _MAX_NUMBERED_LINKS:
                style["label"] = f" {_number(link.strength)} "
        graph.add_edge(ids[link.tail], ids[link.head], **style)
    graph.layout("dot")
    return graph


def _label(name: Hashable) -> str:
    """A name as Graphviz must be given it: it would read escapes, entities and text within <> as markup."""
    lines = textwrap.wrap(shortened(name, 90), 24, break_long_words=False, break_on_hyphens=False)
    escapes = str.maketrans({"\\": "\\\\", "&": "&amp;", "<": "&lt;", ">": "&gt;"})
    return "\\n".join(line.translate(escapes) for line in lines) or " "


def _width(strength: float, strongest: float) -> float:
    share = max(strength, 0) / strongest
    # Score losses span orders of magnitude, and would leave all but a few arcs hair-thin.
    return round(_THINNEST + (_THICKEST - _THINNEST) * (share**2 if strongest == 1 else sqrt(share)), 2)


def _number(strength: float) -> str:
    return f"{strength:.2f}" if abs(strength) < 10 else f"{strength:,.0f}"


def _verdict_legend(links: list[Link], of_classes: bool) -> list[tuple[str, dict[str, Any]]]:
    counts = Counter(link.verdict for link in links)
    words = {"reversed": "oriented otherwise"} if of_classes else {}
    return [(f"{counts[name]} {words.get(name, name)}", style) for name, style in _STYLES.items()]


def _strength_legend(strongest: float) -> list[tuple[str, dict[str, Any]]]:
    shown = (1, 0.5) if strongest == 1 else (strongest, strongest / 10)
    return [
        (f"strength {_number(value)}", {**_STYLES["correct"], "penwidth": _width(value, strongest)})
        for value in shown
    ]


def _add_legend(graph: Any, entries: list[tuple[str, dict[str, Any]]]) -> None:
    """Put sample arcs under the finished layout, where they cannot disturb it. Lengths are in points."""
    if not entries:
        return
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))
    line, text, row = 46, 24 + 8 * max(len(words) for words, _ in entries), 24
    fitting = int((right - left) // (line + text))
    across = len(entries) if fitting >= len(entries) else 2
    for i, (words, style) in enumerate(entries):
        x, y = left + i % across * (line + text), bottom - row * (i // across + 1.3)
        graph.add_node(f"from{i}", shape="point", style="invis", width=0.01, height=0.01, pos=f"{x},{y}")
        place = {"pos": f"{x + line + text / 2},{y}", "width": text / 72, "height": row / 72}
        graph.add_node(f"to{i}", label=f"{words}\\l", shape="none", style="solid", fixedsize=True, **place)
        graph.add_edge(f"from{i}", f"to{i}", **style)
    graph.graph_attr["bb"] = f"{left},{y - row / 2},{max(right, left + across * (line + text))},{top}"
