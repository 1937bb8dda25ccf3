"""Laying a graph out in layers, with an effort that its size allows."""

import os
from collections import Counter
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any

from fastbn.display.links import Link
from fastbn.errors import InputError, import_extra

# Graphviz cannot be interrupted, and its time grows steeply with the layers that all the arcs cross.
MAX_NODES = 2_000
MAX_SPAN = 50_000
_MAX_CAREFUL_SPAN = 2_500
_HURRIED = {"nslimit": 0.2, "nslimit1": 1, "mclimit": 0.1, "remincross": False, "splines": "line"}
_WIDE_LAYER = 16
_MANY_ISOLATED = 8


@cache
def graphviz() -> Any:
    """The pygraphviz module, with its fonts loaded."""
    module = import_extra("pygraphviz", "plot")
    # The wheel's fontconfig is older than most systems' settings, and grumbles once when it reads them.
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        module.AGraph(string="digraph { a }").layout("dot")
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
    return module


def check_node_count(nodes: int) -> None:
    """Refuse a graph with too many nodes to draw."""
    if nodes > MAX_NODES:
        raise InputError(
            f"{nodes:,} nodes are over the limit of {MAX_NODES:,} for a drawing; "
            "draw a part of the graph, or save it as .dot"
        )


def layout_settings(
    nodes: tuple[Hashable, ...], links: list[Link], horizontal: bool | None
) -> dict[str, Any]:
    """The graph's attributes for Graphviz's `dot` algorithm."""
    check_node_count(len(nodes))
    layer = _layers(links)
    span = sum(abs(layer[link.head] - layer[link.tail]) for link in links)
    if span > MAX_SPAN:
        raise InputError(
            f"the graph is too tangled to draw: its {len(links):,} arcs cross {span:,} layers, over the "
            f"limit of {MAX_SPAN:,}; draw a part of it, or save it as .dot"
        )
    sizes = Counter(layer.values())
    widest = max(sizes.values(), default=0)
    broad = widest > max(_WIDE_LAYER, 2 * len(sizes))
    settings = {
        # Names are wider than they are tall, so a broad, shallow graph is more compact on its side.
        "rankdir": "LR" if horizontal or (broad and horizontal is None) else "TB",
        # Arcs between broad layers run almost flat, and merge unless the layers are far apart.
        "ranksep": widest / 25 if broad else 0.45,
        "nodesep": 0.2,
    }
    if len(nodes) - len(layer) > _MANY_ISOLATED:
        settings["pack"] = 12
    return settings | _HURRIED if span > _MAX_CAREFUL_SPAN else settings


def _layers(links: list[Link]) -> dict[Hashable, int]:
    """About the layer that each joined node will get."""
    parents: dict[Hashable, list[Hashable]] = {node: [] for link in links for node in (link.tail, link.head)}
    children: dict[Hashable, list[Hashable]] = {node: [] for node in parents}
    for link in links:
        parents[link.head].append(link.tail)
        children[link.tail].append(link.head)
    layer: dict[Hashable, int] = {}
    waiting = {node: len(own) for node, own in parents.items()}
    while waiting:
        # Missing arcs and undirected edges may close cycles, so the next node may still wait for a parent.
        node = min(waiting, key=waiting.__getitem__)
        del waiting[node]
        layer[node] = 1 + max((layer.get(parent, 0) for parent in parents[node]), default=0)
        for child in waiting.keys() & children[node]:
            waiting[child] -= 1
    for node in reversed(layer):
        if len(children[node]) > len(parents[node]):
            layer[node] = min(layer[child] for child in children[node]) - 1
    return layer
