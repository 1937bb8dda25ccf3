"""Conditional probability tables: a row for each configuration of the parents, the last parent fastest."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastbn.errors import InputError
from fastbn.graph.dag import Dag

Floats: TypeAlias = NDArray[np.float64]

# The most numbers in a node's table or in one step of a query: 400 MB.
MAX_CELLS = 50_000_000
# And in all of a network's tables: 800 MB.
MAX_TOTAL_CELLS = 100_000_000


def amount(count: int) -> str:
    """A count for a message, however large."""
    return f"{count:,}" if count < 10**15 else f"{Decimal(count):.2e}"


def table_shape(node: Hashable, parent_sizes: Iterable[int], size: int) -> tuple[int, int]:
    """The rows and columns of a node's table, which is refused if it is too large to build."""
    sizes = list(parent_sizes)
    rows = prod(sizes)
    if rows * size > MAX_CELLS:
        raise InputError(
            f"the table of {node!r}, with {len(sizes)} parents, would hold {amount(rows * size)} numbers, "
            f"over the limit of {MAX_CELLS:,}; give it fewer parents (max_parents) or fewer states"
        )
    return rows, size


def check_total(shapes: Iterable[tuple[int, int]]) -> None:
    """Refuse tables that are too large together."""
    if (cells := sum(rows * size for rows, size in shapes)) > MAX_TOTAL_CELLS:
        raise InputError(
            f"the network's tables would hold {amount(cells)} numbers, over the limit of "
            f"{MAX_TOTAL_CELLS:,}; give its nodes fewer parents (max_parents) or fewer states"
        )


def table_shapes(dag: Dag, states: Mapping[Hashable, Sequence[Hashable]]) -> dict[Hashable, tuple[int, int]]:
    """`table_shape` of each node, if the tables are small enough together too."""
    shapes = {
        node: table_shape(node, (len(states[parent]) for parent in dag.parents(node)), len(states[node]))
        for node in dag.nodes
    }
    check_total(shapes.values())
    return shapes


def configuration(parents: Mapping[Any, Sequence[Hashable]], row: int) -> str:
    """A clause that names the parents' states in a row of a table, or nothing if there are no parents."""
    parts = []
    for parent, states in reversed(list(parents.items())):
        row, code = divmod(row, len(states))
        parts.append(f"{parent!r} = {states[code]!r}")
    return f" given {', '.join(reversed(parts))}" if parts else ""


def normalised(
    node: Hashable, table: Floats, parents: Mapping[Any, Sequence[Hashable]], *, counts: bool = False
) -> Floats:
    """The table with rows that sum to 1. They may be off by rounding to two decimals, or be `counts`."""
    if not (np.isfinite(table) & (table >= 0)).all():
        raise InputError(f"the table of {node!r} holds a number that is negative or not finite")
    with np.errstate(over="ignore"):
        sums = table.sum(axis=1)
    errors = np.abs(sums - 1)
    wrong = (sums == 0) | np.isinf(sums) if counts else errors > min(0.005 * table.shape[1], 0.05) + 1e-9
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"the probabilities of {node!r}{configuration(parents, row)} sum to {sums[row]:.6g}, not 1"
        )
    # Rows that are right already keep their exact values, so that saving and loading changes nothing.
    return table / np.where(errors < 1e-12, 1, sums)[:, None]


def split_tables(cells: Floats, like: Sequence[np.ndarray]) -> list[Floats]:
    """Views of the tables that lie end to end in `cells`, with the sizes and last axes of those in `like`."""
    parts = np.split(cells, np.cumsum([table.size for table in like])[:-1])
    return [part.reshape(-1, table.shape[-1]) for part, table in zip(parts, like, strict=True)]
