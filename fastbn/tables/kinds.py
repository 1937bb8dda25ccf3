"""What each column holds: numbers, other states, or names that are not worth a node."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from fastbn.errors import listing
from fastbn.tables.columns import Column
from fastbn.tables.messages import Note
from fastbn.tables.values import in_order, is_gap_word, marked, number, numbers

# A column with more distinct values than this may hold measurements or names.
FEW_VALUES = 20

_NO_NAME = re.compile(r"(Unnamed: \d+|\.\.\.\d+|__index_level_\d+__)?")
_ID_NAME = re.compile(r"(?i:#|index|row[ _.]?(no|number|names?)?|n[or]\.?|(.*[ _.])?id)|.*[a-z]I[dD]")


class Reading(NamedTuple):
    """A column with its gaps marked. `amounts` has each value as a number, if all are numbers."""

    column: Column
    amounts: np.ndarray | None = None
    decimal: str = "."


def read_column(column: Column, decimal: str | None, markers: Sequence[Any] = ()) -> Reading:
    """Make gaps of the markers, and find out whether the rest are numbers, among which NA is a gap too."""
    column = column.usable()
    if markers:
        column = _without(column, marked(column.values, markers).tolist())
    if column.declared:
        return Reading(column)
    if set(map(type, column.values)) <= {int, float}:
        return Reading(column, numbers(column.values))
    column = _without(column, [isinstance(value, str) and not value.strip() for value in column.values])
    many = len(column.values) > FEW_VALUES
    for mark in decimal or ".,":
        if all(is_gap_word(word, among_measurements=many) for word in words(column.values, mark)):
            amounts = numbers(column.values, mark)
            gaps = np.isnan(amounts)
            if not gaps.all():
                return Reading(_without(column, gaps.tolist()), amounts[~gaps], mark)
    return Reading(column)


def reason_to_leave_out(
    name: Hashable, reading: Reading, weights: np.ndarray | None, notes: list[Note]
) -> str | None:
    """Why the column is not worth a node, or None if it is."""
    column, amounts, _ = reading
    distinct, rows = len(column.values), len(column.codes)
    if not distinct:
        return "empty"
    unique = distinct == rows
    if distinct <= FEW_VALUES and not unique:
        return None
    whole = amounts is not None and bool((amounts == np.floor(amounts)).all())
    serial = unique and amounts is not None and whole and np.ptp(amounts) == rows - 1
    if unique and isinstance(name, str) and _NO_NAME.fullmatch(name):
        return "row numbers" if whole else "row names"
    id_name = is_id_name(name)
    if serial and rows > 2 and id_name:
        return "row numbers"
    if distinct <= FEW_VALUES:
        return None
    counts = column.counts(weights)[:-1]
    if serial and counts.max() == 1:
        return "row numbers"
    rare = 2 * np.count_nonzero(counts <= 2) > distinct
    if amounts is not None:
        return f"ids: {distinct:,} values" if whole and id_name and rare else None
    stray = list(islice(words(words(column.values, "."), ","), 4))
    if 0 < len(stray) <= 3:
        notes.append(Note("stray words", name, listing(in_order(stray))))
    return f"{distinct:,} values, mostly seen once or twice" if rare else None


def is_id_name(name: Hashable) -> bool:
    return isinstance(name, str) and bool(_ID_NAME.fullmatch(name))


def words(values: Iterable[Any], decimal: str) -> Iterator[Any]:
    """The values that are not numbers."""
    return (value for value in values if isnan(number(value, decimal)))


def _without(column: Column, gaps: list[bool]) -> Column:
    if not any(gaps):
        return column
    return column.relabelled([None if gap else value for value, gap in zip(column.values, gaps, strict=True)])
