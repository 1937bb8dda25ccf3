"""From users' names to column numbers."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.errors import InputError, listing
from fastbn.graph.dag import Dag
from fastbn.kernels.engine.arrays import NOBODY, VARIABLE


def as_names(names: Any) -> Iterable[Hashable]:
    """Several names, from those or from one alone."""
    if names is None:
        return ()
    if type(names) in (list, tuple):
        return names
    return (names,) if isinstance(names, str) or not isinstance(names, Iterable) else names


def by_position(data: Dataset, rows: np.ndarray | Sequence[Sequence[Any]], fixed: int) -> np.ndarray:
    """Rows of places in `data.columns` as padded rows of numbers: `fixed` columns first, and then a set."""
    n, shape = len(data.names), f"rows of at least {fixed} integer{'s' * (fixed > 1)}"
    if not isinstance(rows, np.ndarray):
        places, filled = flattened(rows, fixed)
        if not all(isinstance(place, int | np.integer) for place in places):
            raise InputError(f"with positions=True, give {shape}")
        rows = np.full(filled.shape, NOBODY)
        rows[filled] = [min(max(int(place), NOBODY - 1), n) for place in places]
    if rows.ndim != 2 or rows.shape[1] < fixed or rows.dtype.kind not in "iu":
        raise InputError(f"with positions=True, give {shape}")
    if rows.size and (rows.max() >= n or rows.min() < NOBODY or rows[:, :fixed].min() < 0):
        raise InputError(f"positions must be from 0 to {n - 1}, or -1 to pad a row")
    numbers = np.append(data.indices(data.columns), NOBODY).astype(VARIABLE)[rows]
    # The padding must come last.
    numbers[:, fixed:].view(np.uint16).sort(axis=1)
    return numbers


def flattened(rows: Sequence[Sequence[Any]], least: int) -> tuple[list[Any], np.ndarray]:
    """The rows' items end to end, and the cells that they fill in an array at least so wide."""
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    return list(chain.from_iterable(rows)), np.arange(sizes.max(initial=least)) < sizes[:, None]


def repeats(rows: np.ndarray) -> np.ndarray:
    """Which padded rows hold a column twice."""
    found = np.zeros(len(rows), bool)
    for place in range(1, rows.shape[1]):
        found |= (rows[:, place] == rows[:, :place].T).any(axis=0) & (rows[:, place] != NOBODY)
    return found


def numbered_families(dag: Dag, data: Dataset) -> tuple[list[int], list[list[int]]]:
    """Each node of the graph, and its parents."""
    number = {node: data.index(node) for node in dag.nodes}
    return list(number.values()), [
        sorted(number[parent] for parent in dag.parents(node)) for node in dag.nodes
    ]


def numbered_order(
    order: Iterable[Hashable], data: Dataset, nodes: Iterable[int] | None = None
) -> np.ndarray:
    """An order that lists each of `nodes`, by default every column, once."""
    numbers = [data.index(name) for name in order]
    times = np.bincount(np.array(numbers, np.int64), minlength=len(data.names))
    if repeated := [data.names[node] for node in np.flatnonzero(times > 1)]:
        raise InputError(f"the order repeats {listing(repeated)}; list each column once")
    if omitted := [data.names[node] for node in nodes or range(len(times)) if not times[node]]:
        raise InputError(f"the order omits {listing(omitted)}; list every column, or use tiers for some")
    return np.array(numbers, np.int64)
