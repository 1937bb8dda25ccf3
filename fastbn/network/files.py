"""Loading graphs, results and networks in the format that the extension names."""

from os import PathLike
from pathlib import Path

from fastbn.data.schema import Schema
from fastbn.errors import InputError, listing, suggestion
from fastbn.graph.arc_list import parse_arc_list
from fastbn.graph.dag import Dag, as_dag
from fastbn.graph.document import DAMAGE, parse_document
from fastbn.graph.files import FilePath, check_extension, extension
from fastbn.network.formats.declarations import assemble
from fastbn.network.network import Network
from fastbn.network.saving import FORMATS
from fastbn.search.result import Result
from fastbn.search.storage import rebuild_result
from fastbn.text import read_text

BUNDLED = ("alarm", "asia", "insurance")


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
            case known if known in FORMATS:
                return Network(*assemble(*FORMATS[known].parse(text)))
            case _:
                return Dag(*parse_arc_list(text))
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
