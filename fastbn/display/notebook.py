"""How graphs and results display themselves in notebooks."""

from importlib.util import find_spec
from typing import Any

from fastbn.display.drawing import draw
from fastbn.graph.cpdag import Cpdag
from fastbn.graph.dag import as_dag

# Showing a value must be instant, and a larger drawing cannot be read at a notebook's width.
MAX_NODES, MAX_LINKS = 150, 250


def mimebundle(obj: Any) -> dict[str, Any]:
    """The text of a Dag, Cpdag, Result, Network or Bootstrap, with its drawing where one can be made."""
    text = repr(obj)
    if find_spec("pygraphviz") is None:
        return {"text/plain": text}
    # PC learns an equivalence class, and its DAG is only one member of it.
    shown = getattr(obj, "pattern", None) or obj
    graph = shown.consensus() if hasattr(shown, "consensus") else shown
    graph = graph if isinstance(graph, Cpdag) else as_dag(graph)
    if len(graph.nodes) > MAX_NODES or len(graph.arcs) + len(getattr(graph, "edges", ())) > MAX_LINKS:
        return {"text/plain": f"{text}\nToo large to show here; fastbn.draw writes it to a file."}
    return {"text/plain": text, **draw(shown)._repr_mimebundle_()}
