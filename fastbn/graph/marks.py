"""Graphs as files list them: links between names, each with a mark such as --> or ---."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fastbn.errors import InputError

# Every mark that tools print, including those of graphs with hidden causes, which are refused by name.
MARK = re.compile(r"[<o]-+[>o]?|-+[>o]|--+|[→←↔—]|(?:un|bi)?directed", re.IGNORECASE)
_FORWARD, _BACKWARD = re.compile("-+>|→|directed"), re.compile("<-+|←")
_UNDIRECTED = re.compile("-+|—|undirected")


class Link(NamedTuple):
    """One line's two names, and the mark between them."""

    line: int
    first: str
    mark: str
    second: str


class ListedGraph(NamedTuple):
    """What a file lists, before any check for cycles."""

    nodes: list[str]
    arcs: list[tuple[str, str]]
    edges: list[tuple[str, str]]


def listed_graph(nodes: Iterable[str], links: Iterable[Link]) -> ListedGraph:
    """The links as arcs and undirected edges."""
    graph = ListedGraph(list(dict.fromkeys(nodes)), [], [])
    for line, first, mark, second in links:
        if _FORWARD.fullmatch(mark.lower()):
            graph.arcs.append((first, second))
        elif _BACKWARD.fullmatch(mark):
            graph.arcs.append((second, first))
        elif _UNDIRECTED.fullmatch(mark.lower()):
            graph.edges.append((first, second))
        else:
            raise InputError(
                f"line {line}: {first!r} and {second!r} are joined by {mark!r}; "
                "fastbn's graphs have only arcs (-->) and undirected edges (---), and no hidden causes"
            )
    return graph
