"""Row weights. Whole ones stand for repeated rows; fractions serve only to fit probabilities."""

from typing import Any

import numpy as np

from fastbn.errors import InputError
from fastbn.tables.columns import Column
from fastbn.tables.limits import MAX_TOTAL_WEIGHT
from fastbn.tables.values import numbers


def column_weights(name: object, column: Column, decimal: str | None) -> np.ndarray:
    """The weights that a column holds."""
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
    """The weights as a new array: of int64 if all are whole, and otherwise of float64."""
    total_range = f"the total must be above zero and at most {MAX_TOTAL_WEIGHT:,}"
    try:
        weights = np.asarray(given)
        weights = weights if weights.dtype.kind in "iu" else weights.astype(float)
    except OverflowError:
        raise InputError(f"{what} are too large: {total_range}") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a column's name, or a number for each row") from error
    if weights.shape != (rows,):
        raise InputError(
            f"{what} must be one number for each of the {rows:,} rows, not shape {weights.shape}"
        )
    if (wrong := ~(weights >= 0)).any():
        row = int(wrong.argmax())
        raise InputError(f"{what} must be numbers of at least 0, but row {row + 1:,} has {weights[row]:g}")
    with np.errstate(over="ignore"):
        total = weights.sum(dtype=float)
    if not 0 < total <= MAX_TOTAL_WEIGHT:
        raise InputError(f"{what} add up to {total:,.15g}, and {total_range}")
    return weights if are_fractions(weights) and (weights % 1).any() else weights.astype(np.int64)


def are_fractions(weights: np.ndarray | None) -> bool:
    """Whether checked weights are not all whole."""
    return weights is not None and weights.dtype.kind == "f"


def check_whole(weights: np.ndarray | None) -> None:
    """Refuse fractions, for a task that takes the weights for repeated rows."""
    if weights is not None and are_fractions(weights):
        raise InputError(
            f"weights must be whole numbers here, not {weights[(weights % 1).argmax()]:g}: a weight repeats "
            "its row, and scores and tests take the total as the size of the sample; only fit takes "
            "fractions, so learn the graph without them"
        )
