"""Graphs as delimited text: a row for each arc, and a row with no child for each isolated node."""

import csv
import io
import re
import warnings
from typing import TYPE_CHECKING

from fastbn.errors import DataWarning, InputError
from fastbn.graph.names import distinct_texts
from fastbn.output import csv_cell
from fastbn.text import find_delimiter

if TYPE_CHECKING:
    from fastbn.graph.dag import Dag

_HEADERS = (("from", "to"), ("parent", "child"), ("source", "target"), ("cause", "effect"), ("tail", "head"))

_Rows = list[tuple[int, list[str]]]
_Graph = tuple[list[str], list[tuple[str, str]]]


def _guarded(name: str) -> str:
    """The name, in apostrophes as needed so that no spreadsheet runs it and no reader trims it."""
    if name and name == name.strip() and name[0] not in "=+-@'":
        return name
    return f"'{name}'" if re.search(r"[\s']\Z", name) else f"'{name}"


def name_cell(name: object) -> str:
    """A name as a cell of a CSV file, which `unguarded` reads back."""
    return csv_cell(_guarded(str(name)))


def unguarded(cell: str) -> str:
    return next((name for name in (cell[1:], cell[1:-1]) if _guarded(name) == cell), cell)


def arc_list_text(dag: "Dag", separator: str) -> str:
    """The graph's rows under the header from, to."""
    cells = {node: name_cell(text) for node, text in distinct_texts(dag.nodes).items()}
    rows = [("from", "to"), *((cells[parent], cells[child]) for parent, child in dag.arcs)]
    rows += [(cells[node], "") for node in dag.nodes if not dag.parents(node) and not dag.children(node)]
    return "\n".join(map(separator.join, rows))


def parse_arc_list(text: str) -> _Graph:
    """The nodes and arcs of an arc list, or of an adjacency matrix with the nodes along its top and side."""
    rows = _rows(text)
    top = rows[0][1]
    header = [cell.lower() for cell in top]
    columns = next(([header.index(a), header.index(b)] for a, b in _HEADERS if {a, b} <= {*header}), None)
    if columns is not None:
        return _from_arcs(rows[1:], columns, len(top))
    if graph := _from_matrix(top, rows[1:]):
        return graph
    if len(top) == 3 and top[1] in ("->", "-->"):
        rows = [(line, [cell for cell in cells if cell != top[1]]) for line, cells in rows]
    elif len(top) == 2:
        message = f"the arc list has no header from,to, so its first row is the arc {top[0]!r} -> {top[1]!r}"
        warnings.warn(message, DataWarning, stacklevel=4)
    else:
        raise InputError(f"line {rows[0][0]}: expected an arc list with the header from,to")
    return _from_arcs(rows, [0, 1], 2)


def _rows(text: str) -> _Rows:
    """The rows that are not blank, each with its line."""
    # The first line decides, since a row for an isolated node may have no separator.
    separator = find_delimiter(text.lstrip("\r\n ").partition("\n")[0].rstrip("\r "), "\t,; ")
    reader = csv.reader(io.StringIO(text + "\n\n", newline=""), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}") from None
    if rows[-1][1]:  # Only an open quote swallows the blank line that was added.
        raise InputError(f"line {rows[-1][0]}: a quote is never closed")
    if separator == " ":
        rows = [(line, [cell for cell in cells if cell]) for line, cells in rows]
    if not (rows := [(line, cells) for line, cells in rows if any(cells)]):
        raise InputError("expected an arc list with the header from,to")
    return rows


def _from_arcs(rows: _Rows, columns: list[int], width: int) -> _Graph:
    # R's write.table numbers the rows and gives that column no heading.
    if rows and all(len(cells) > width and cells[0].isdigit() and cells[width] for _, cells in rows):
        rows = [(line, cells[1:]) for line, cells in rows]
    nodes, arcs = [], []
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"line {line}: expected {width} cells, not {len(cells)}; quote names as in CSV")
        names = [unguarded(cells[i]) for i in columns if i < len(cells) and cells[i]]
        nodes += names
        if len(names) == 2:
            arcs.append((names[0], names[1]))
    return list(dict.fromkeys(nodes)), arcs


def _from_matrix(top: list[str], rows: _Rows) -> _Graph | None:
    """The graph, if the rows are a square matrix whose side repeats the names along its top."""
    nodes = top[-len(rows) :]
    square = rows and len(top) <= len(rows) + 1 and all(len(cells) == len(rows) + 1 for _, cells in rows)
    if not square or sorted(nodes) != sorted(cells[0] for _, cells in rows):
        return None
    values = {"0": False, "0.0": False, "false": False, "": False, "1": True, "1.0": True, "true": True}
    arcs = []
    for line, (parent, *cells) in rows:
        if not all(cell.lower() in values for cell in cells):
            if len(rows) == 1:  # Two arcs in a chain look like a matrix of one node.
                return None
            raise InputError(f"line {line}: an adjacency matrix may hold only 0 and 1")
        arcs += [(parent, child) for child, cell in zip(nodes, cells, strict=True) if values[cell.lower()]]
    return nodes, arcs
