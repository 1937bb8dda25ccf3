"""Graphviz's DOT language."""

import re
from typing import TYPE_CHECKING

from fastbn.graph.names import distinct_texts

if TYPE_CHECKING:
    from fastbn.graph.dag import Dag


def quoted(text: str) -> str:
    """A DOT string that Graphviz shows as this very text, with no escape or entity acted on."""
    text = re.sub(r"&(?=#?\w+;)", "&amp;", text)
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: f"\\\\x{ord(match[0]):02x}", text) + '"'


def dot_text(dag: "Dag") -> str:
    """The graph in DOT, isolated nodes included."""
    ids = {node: quoted(text) for node, text in distinct_texts(dag.nodes).items()}
    statements = [*ids.values(), *(f"{ids[parent]} -> {ids[child]}" for parent, child in dag.arcs)]
    return "digraph {\n" + "".join(f"  {statement};\n" for statement in statements) + "}"
