"""From users' names to column numbers."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.errors import InputError, listing
from fastbn.graph.dag import Dag


def as_names(names: Any) -> Iterable[Hashable]:
    """Several names, from those or from one alone."""
    if names is None:
        return ()
    return (names,) if isinstance(names, str) or not isinstance(names, Iterable) else names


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
