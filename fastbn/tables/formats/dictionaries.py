"""Arrow's columns come in parts, each with a dictionary of its own; a Column has one for all its rows."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from fastbn.tables.columns import Column, code_type

Part: TypeAlias = tuple[pa.Array, np.ndarray]
"""Some values, and for each row a position among them, or -1."""


def parts_of(column: pa.ChunkedArray) -> list[Part]:
    """The parts of a column of dictionaries, with codes of the smallest type."""
    parts = []
    for chunk in column.chunks:
        parts.append((chunk.dictionary, _positions(chunk).astype(code_type(len(chunk.dictionary)))))
    return parts


def joined(parts: list[Part], tidy: Callable[[pa.Array], pa.Array] = lambda values: values) -> Part:
    """One or more parts as one, whose values are all different once they are tidy, and none null."""
    merged = tidy(pa.concat_arrays([values for values, _ in parts])).dictionary_encode()
    positions = _positions(merged)
    codes = np.empty(sum(len(own) for _, own in parts), code_type(len(merged.dictionary)))
    first = row = 0
    for values, own in parts:
        moved = positions[first : first + len(values)]
        in_place = (moved == np.arange(len(values))).all()
        codes[row : row + len(own)] = own if in_place else Column([], own).looked_up(moved)
        first, row = first + len(values), row + len(own)
    return merged.dictionary, codes


def _positions(cells: pa.DictionaryArray) -> np.ndarray:
    indices = cells.indices
    # Arrow's own `to_numpy` would import pandas, which a text file does not need.
    return np.from_dlpack(indices.cast(pa.int64()).fill_null(-1) if indices.null_count else indices)
