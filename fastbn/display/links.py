"""What a drawing shows of each pair of joined nodes: its direction, its verdict and its strength."""

from collections.abc import Hashable, Mapping
from math import isfinite
from numbers import Real
from typing import Any, Literal, NamedTuple

from fastbn.errors import InputError
from fastbn.graph.comparison import compare
from fastbn.graph.cpdag import Cpdag
from fastbn.graph.dag import Arc, Dag, as_dag, renamed
from fastbn.graph.names import match_names

Verdict = Literal["correct", "added", "missing", "reversed"]


class Link(NamedTuple):
    """An arc from `tail` to `head`, or an undirected edge."""

    tail: Hashable
    head: Hashable
    directed: bool
    verdict: Verdict = "correct"
    strength: float | None = None


def links_of(graph: Dag | Cpdag) -> list[Link]:
    """The graph's arcs and edges."""
    edges = graph.edges if isinstance(graph, Cpdag) else ()
    return [Link(*arc, True) for arc in graph.arcs] + [Link(*edge, False) for edge in edges]


def judged_links(graph: Dag | Cpdag, truth: Any) -> list[Link]:
    """The graph's links with their verdicts, then those it lacks. A CPDAG is judged by the true CPDAG."""
    compare(Dag(graph.nodes), truth)  # Refuses a truth with other nodes.
    true_dag = as_dag(truth, like=graph.nodes)
    true_links = links_of(true_dag.cpdag() if isinstance(graph, Cpdag) else true_dag)
    unmatched = {frozenset((link.tail, link.head)): link for link in true_links}
    links = []
    for link in links_of(graph):
        true = unmatched.pop(frozenset((link.tail, link.head)), None)
        if true is None:
            links.append(link._replace(verdict="added"))
        elif link.directed != true.directed or (link.directed and link.tail != true.tail):
            links.append(link._replace(verdict="reversed"))
        else:
            links.append(link)
    return links + [link._replace(verdict="missing") for link in unmatched.values()]


def weighted_links(links: list[Link], strengths: Any, nodes: tuple[Hashable, ...]) -> list[Link]:
    """The links with their strengths, each looked up in its own direction and then in the other."""
    given = _by_arc(strengths)
    names = match_names({node for arc in given for node in arc}, nodes)
    if given and not names:
        raise InputError("the strengths name none of the graph's nodes")
    values = dict(zip(renamed(given, names), given.values(), strict=True))
    return [
        link._replace(strength=values.get((link.tail, link.head), values.get((link.head, link.tail))))
        for link in links
    ]


def _by_arc(strengths: Any) -> dict[Arc, float]:
    strengths = getattr(strengths, "strengths", strengths)
    columns = list(getattr(strengths, "columns", ()))
    if {"parent", "child"} <= set(columns) and {"strength", "loss"} & set(columns):
        arcs = zip(strengths["parent"], strengths["child"], strict=True)
        strengths = dict(zip(arcs, strengths["strength" if "strength" in columns else "loss"], strict=True))
    if not isinstance(strengths, Mapping) or not all(isinstance(a, tuple) and len(a) == 2 for a in strengths):
        raise InputError(
            "strengths must be a Bootstrap, {(parent, child): number}, "
            "or a frame with the columns parent, child and strength or loss"
        )
    for (parent, child), value in strengths.items():
        if not isinstance(value, Real) or not isfinite(value):
            raise InputError(f"the strength of {parent!r} -> {child!r} must be a number, not {value!r}")
    return {arc: float(value) for arc, value in strengths.items()}
