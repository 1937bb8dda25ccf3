"""Reading a table for a graph that already exists, and a network that may need fitting on one."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastbn.cli.table_options import TableOptions
from fastbn.errors import InputError

if TYPE_CHECKING:
    from fastbn.data.dataset import Dataset
    from fastbn.network.network import Network


def read_data_for(graph: Any, table: TableOptions | None, path: Path) -> "Dataset":
    """The table, encoded as a result's or a network's own data was, so that the same bins and gaps apply."""
    return (table or TableOptions()).read(path, getattr(graph, "schema", None))


def read_network(path: Path, data: Path | None, table: TableOptions | None) -> "Network":
    """The network in a file or, given `data`, the file's graph fitted on that table."""
    from fastbn.network.files import load_any
    from fastbn.network.fitting import fit
    from fastbn.network.network import Network

    model = load_any(path)
    if data is not None:
        return fit(model, read_data_for(model, table, data))
    if not isinstance(model, Network):
        raise InputError(
            f"{path} holds a graph without probabilities; add --data TABLE to fit them, "
            "or learn with -o model.bif"
        )
    return model
