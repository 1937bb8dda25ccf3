"""Loading graphs, results and networks, and saving networks, in the format that the extension names."""

import warnings
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from fastbn.data.schema import Schema
from fastbn.errors import DataWarning, InputError, listing, suggestion
from fastbn.graph.arc_list import parse_arc_list
from fastbn.graph.dag import Dag, as_dag
from fastbn.graph.document import DAMAGE, document_text, parse_document
from fastbn.graph.files import FilePath, check_extension, extension, graph_parts, save_graph, write_lines
from fastbn.network.formats import bif, hugin, xdsl, xmlbif
from fastbn.network.formats.declarations import assemble
from fastbn.network.formats.labels import Node, Spelling, identifiers, label_property
from fastbn.network.network import Network
from fastbn.search.result import Result
from fastbn.search.storage import rebuild_result
from fastbn.text import read_text

BUNDLED = ("alarm", "asia", "insurance")

_FORMATS: dict[str, ModuleType] = {
    ".bif": bif,
    ".xml": xmlbif,
    ".xmlbif": xmlbif,
    ".bifxml": xmlbif,
    ".net": hugin,
    ".xdsl": xdsl,
}


def load_network(source: FilePath) -> Network:
    """A bundled network ("alarm", "asia" or "insurance"), or one in a BIF, XMLBIF, NET, XDSL or JSON file."""
    loaded = load_any(source)
    if not isinstance(loaded, Network):
        raise InputError(
            f"{source} holds a graph without probabilities; "
            "fit them with fastbn.fit(graph, data), or learn with -o model.bif"
        )
    return loaded


def load_graph(source: FilePath) -> Dag:
    """The graph of an arc list, a saved graph, result or network, or a bundled network."""
    return as_dag(load_any(source))


def load_result(path: FilePath) -> Result:
    """A result that was saved as JSON. The user's own method or score comes back as its name alone."""
    loaded = load_any(path)
    if not isinstance(loaded, Result):
        raise InputError(f"{path} holds a {type(loaded).__name__}, not a saved result; use fastbn.load_graph")
    return loaded


def load_any(source: FilePath) -> Dag | Result | Network:
    if not isinstance(source, str | PathLike):
        raise InputError(f"expected a network's name or a path, not {type(source).__name__}")
    path = Path(source).expanduser()
    if str(source).lower() in BUNDLED:
        path = Path(__file__).with_name("bundled") / f"{str(source).lower()}.bif"
    elif not path.suffix and not path.is_file():
        raise InputError(
            f"{str(source)!r} is neither a file nor a bundled network ({listing(BUNDLED)})"
            + suggestion(source, BUNDLED)
        )
    check_extension(path)
    text = read_text(path)
    try:
        match extension(path):
            case ".json":
                return _from_document(text)
            case ".dot" | ".gv":
                raise InputError("DOT is only written; use an arc list (.csv) or .json")
            case known if known in _FORMATS:
                return Network(*assemble(*_FORMATS[known].parse(text)))
            case _:
                return parse_arc_list(text)
    except InputError as error:
        raise InputError(f"cannot load {source}: {error}") from None


def _from_document(text: str) -> Dag | Result | Network:
    try:
        parts = parse_document(text)
        dag = Dag(parts["nodes"], parts["arcs"])
        if parts["kind"] == "result":
            return rebuild_result(dag, parts)
        if parts["kind"] == "network":
            tables = dict(zip(dag.nodes, parts["tables"], strict=True))
            return Network(dag, Schema.from_dict(parts["schema"]), tables)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"a part is missing or damaged ({error!r:.100})") from None
    return dag


def save_network(network: Network, path: FilePath) -> None:
    """Write a network, or its graph alone to a format that holds no more."""
    if extension(path) == ".json":
        parts: dict[str, Any] = {"schema": network.schema.to_dict(), "tables": list(network.tables.values())}
        write_lines(path, [document_text("network", graph_parts(network.dag) | parts)])
    elif dialect := _FORMATS.get(extension(path)):
        write_lines(path, dialect.write(_spelled(network, dialect.SPELLING, path)))
    else:
        save_graph(network.dag, path)


def _spelled(network: Network, spelling: Spelling, path: FilePath) -> list[Node]:
    """The nodes under identifiers that the format can hold, with a warning if any differs from its label."""
    dag = network.dag
    names = dict(zip(dag.nodes, identifiers(dag.nodes, spelling.node, spelling.keywords, "n"), strict=True))
    states = {
        node: identifiers(labels, spelling.state, spelling.keywords, "s")
        for node, labels in network.states.items()
    }
    columns = {column["name"]: column for column in network.schema.to_dict()["columns"]}
    nodes, respelled = [], []
    for node, name in names.items():
        parents = {names[parent]: states[parent] for parent in dag.parents(node)}
        labels = label_property(name, states[node], columns[node])
        nodes.append(Node(name, states[node], parents, network.tables[node], labels))
        if [name, *states[node]] != [str(label) for label in (node, *network.states[node])]:
            respelled.append(node)
    if respelled:
        warnings.warn(
            f"{path} uses plain identifiers for the names or states of {listing(respelled)}; "
            "fastbn reads the real labels back from its properties, and .json needs none",
            DataWarning,
            stacklevel=4,
        )
    return nodes
