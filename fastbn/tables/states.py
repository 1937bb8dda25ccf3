"""The states of a column whose kind is known: bins for measurements, and otherwise its values."""

from collections.abc import Hashable
from math import isnan
from typing import Any

import numpy as np

from fastbn.errors import InputError, listing
from fastbn.tables.binning import given_edges, quantile_edges, width_edges
from fastbn.tables.kinds import FEW_VALUES, Reading, words
from fastbn.tables.limits import check_states
from fastbn.tables.messages import Note, option
from fastbn.tables.options import DEFAULT_BINS, ColumnOptions
from fastbn.tables.values import in_order, is_gap_word, number, spelling, typed


def is_cut(name: Hashable, reading: Reading, options: ColumnOptions) -> bool:
    """Whether the column holds measurements, as the options or its values say."""
    column = reading.column
    if name not in options.bins:
        many = len(column.values) > FEW_VALUES
        return reading.amounts is not None and many and name not in options.categorical
    if column.declared:
        raise InputError(f"column {name!r} is categorical, so it is never cut; convert it to numbers first")
    if reading.amounts is None or not column.values:
        word = next(words(column.values, options.decimal or "."), "")
        raise InputError(
            f"column {name!r} cannot be cut into bins: {word!r} is not a number; "
            f"if it means a gap, mark it with {option('missing_values')}"
        )
    return True


def edges_of(
    name: Hashable, reading: Reading, weights: np.ndarray | None, options: ColumnOptions, notes: list[Note]
) -> tuple[float, ...]:
    """The edges between the bins of a column of measurements."""
    column, amounts, decimal = reading
    assert amounts is not None
    if options.decimal is None and (example := _ambiguous(column.values, decimal)):
        notes.append(Note("decimal", name, f"{example!r} read as {number(example):.15g}"))
    bins = options.bins.get(name, options.bins.get(None, DEFAULT_BINS))
    if isinstance(bins, list):
        return given_edges(amounts, bins)
    if options.binning == "width":
        edges, kind = width_edges(amounts, bins), "equal-width"
    else:
        edges, kind = quantile_edges(amounts, column.counts(weights)[:-1], bins), "quantile"
    ties = ", as values repeat" * (len(edges) + 1 < bins)
    if name not in options.bins or ties:
        notes.append(Note("binned", name, f"{len(edges) + 1} {kind} bins{ties}"))
    return edges


def labels_of(
    name: Hashable, reading: Reading, weights: np.ndarray | None, options: ColumnOptions, notes: list[Note]
) -> tuple[Any, ...]:
    """The states of a column that is not cut, in their order."""
    column = reading.column
    check_states(name, len(column.values))
    if column.declared and not options.merge_spellings:
        return tuple(column.values)
    labels = column.values if column.declared else in_order(column.values, reading.decimal)
    similar: dict[Hashable, list[Any]] = {}
    for label in labels:
        similar.setdefault(spelling(label), []).append(label)
    if groups := [group for group in similar.values() if len(group) > 1]:
        shown = "; ".join(" and ".join(map(repr, group[:3])) for group in groups[:3])
        notes.append(Note("merged" if options.merge_spellings else "spellings", name, shown))
    if groups and options.merge_spellings:
        count = dict(zip(column.values, column.counts(weights).tolist(), strict=False))
        commonest = {max(group, key=count.__getitem__) for group in similar.values()}
        labels = [label for label in labels if label in commonest]
    if doubtful := [label for label in labels if is_gap_word(label)]:
        notes.append(Note("gap words", name, listing(doubtful)))
    return tuple(typed(labels) if column.from_text else labels)


def _ambiguous(values: list[Any], decimal: str) -> str | None:
    """A value such as "1,234", if the whole column would be other numbers with the other decimal mark."""
    other = "," if decimal == "." else "."
    if all(isinstance(value, str) and "." in value for value in values):
        return None  # Three decimal places throughout: the usual reading, and the same bins either way.
    if not all(isinstance(value, str) and not isnan(number(value, other)) for value in values):
        return None
    return min((value for value in values if "," in value or "." in value), default=None)
