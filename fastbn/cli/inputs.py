"""Reading a table for a graph that already exists."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastbn.cli.table_options import TableOptions

if TYPE_CHECKING:
    from fastbn.data.dataset import Dataset


def read_data_for(graph: Any, table: TableOptions | None, path: Path) -> "Dataset":
    """The table, encoded as a result's or a network's own data was, so that the same bins and gaps apply."""
    return (table or TableOptions()).read(path, getattr(graph, "schema", None))
