"""Graphs as other tools print them: Tetrad's text, and bnlearn's model strings."""

import re

from fastbn.errors import InputError
from fastbn.graph.marks import MARK, Link, ListedGraph, listed_graph

_TETRAD = re.compile(r"^Graph Nodes:(.*?)^Graph Edges:", re.MULTILINE | re.DOTALL)
_TETRAD_EDGE = re.compile(rf"(?:\d+\.\s+)?(\S.*?)\s({MARK.pattern})\s+(.+)")
_FAMILY = re.compile(r"\[([^][|]+)(?:\|([^][|]+))?\]")
# R prints a string after [1] and in quotes, and write.csv puts it under the header "x".
_MODEL = re.compile(rf'(?:\[1\] +(?=")|(?:"",)?"x"\s+(?:"1"[ ,])?)?"?(?P<model>(?:{_FAMILY.pattern}\s*)++)"?')


def parse_tetrad(text: str) -> ListedGraph | None:
    """The graph, if the text holds one as Tetrad and causal-learn print it, among other sections."""
    if not (found := _TETRAD.search(text)):
        return None
    nodes = [name.strip() for name in found[1].split(";" if ";" in found[1] else ",") if name.strip()]
    # A hidden node is listed in brackets.
    nodes = [name[1:-1] if re.fullmatch(r"\(.+\)", name) else name for name in nodes]
    known, links = set(nodes), []
    lines = text[found.end() :].splitlines()
    for line, content in enumerate(map(str.strip, lines), text.count("\n", 0, found.end()) + 1):
        if edge := _TETRAD_EDGE.fullmatch(content):
            first, words = edge[1].strip(), edge[3].split(" ")
            # An edge's properties may follow its second node.
            starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
            second = next((name for name in starts if name in known), edge[3])
            for name in {first, second} - known:
                raise InputError(f"line {line}: {name!r} is not listed under Graph Nodes")
            links.append(Link(line, first, edge[2], second))
        elif re.match(r"\d+\.", content):
            raise InputError(f"line {line}: expected an edge, such as 1. A --> B")
        elif content:
            break
    return listed_graph(nodes, links)


def parse_model_string(text: str) -> ListedGraph | None:
    """The graph, if the text is a model string such as [A][B][C|A:B]."""
    if not (found := _MODEL.fullmatch(text.strip())):
        return None
    families = [(child.strip(), parents) for child, parents in _FAMILY.findall(found["model"])]
    arcs = [(name.strip(), child) for child, parents in families for name in parents.split(":") if parents]
    return ListedGraph([child for child, _ in families], arcs, [])
