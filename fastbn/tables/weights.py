"""Row weights, which stand for repeated rows and so are whole numbers."""

from typing import Any

import numpy as np

from fastbn.errors import InputError
from fastbn.tables.columns import Column
from fastbn.tables.limits import MAX_TOTAL_WEIGHT
from fastbn.tables.values import numbers


def column_weights(name: object, column: Column, decimal: str | None) -> np.ndarray:
    """The weights that a column of counts holds."""
    amounts = numbers(column.values, decimal or ".")
    if decimal is None and np.isnan(amounts).any():
        amounts = numbers(column.values, ",")
    weights = np.append(amounts, np.nan)[column.codes]
    if np.isnan(weights).any():
        row = int(np.isnan(weights).argmax())
        found = "a gap" if column.codes[row] < 0 else repr(column.values[column.codes[row]])
        raise InputError(f"the weights in column {name!r} must be numbers, but row {row + 1:,} has {found}")
    return checked_weights(weights, len(weights), f"the weights in column {name!r}")


def checked_weights(given: Any, rows: int, what: str = "weights") -> np.ndarray:
    """The weights as a new int64 array, if there is a whole number for each row."""
    try:
        weights = np.asarray(given)
        weights = weights if weights.dtype.kind in "iu" else weights.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a column's name, or a number for each row") from error
    if weights.shape != (rows,):
        raise InputError(
            f"{what} must be one number for each of the {rows:,} rows, not shape {weights.shape}"
        )
    if (wrong := ~(weights >= 0) | (weights != np.floor(weights))).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{what} must be whole numbers of at least 0, but row {row + 1:,} has {weights[row]:g}: "
            "a weight repeats its row, and scores and tests take the total as the size of the sample"
        )
    total = weights.sum(dtype=float)
    if not 0 < total <= MAX_TOTAL_WEIGHT:
        raise InputError(
            f"{what} add up to {total:,.0f}, and the total must be from 1 to {MAX_TOTAL_WEIGHT:,}"
        )
    return weights.astype(np.int64)
