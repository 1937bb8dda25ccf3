"""What each column is: states, measurements or names. The result is the table's schema."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import isnan
from typing import Any

import numpy as np

from fastbn.data.schema import Schema
from fastbn.errors import InputError, listing
from fastbn.tables import binning
from fastbn.tables.columns import Column, Table
from fastbn.tables.limits import check_columns, check_states
from fastbn.tables.messages import Note, option
from fastbn.tables.options import DEFAULT_BINS, ColumnOptions, as_list, by_column, find_columns
from fastbn.tables.values import GAP, in_order, is_gap_word, marked, number, numbers, spelling, typed

# A column with more distinct values than this may hold measurements or names.
FEW_VALUES = 20

_NO_NAME = re.compile(r"(Unnamed: \d+|\.\.\.\d+|__index_level_\d+__)?")
_ID_NAME = re.compile(r"(?i:#|index|row[ _.]?(no|number|names?)?|n[or]\.?|(.*[ _.])?id)|.*[a-z]I[dD]")


@dataclass(slots=True)
class Reading:
    """A cleaned column. `amounts` has each value as a number, if all are numbers."""

    column: Column
    amounts: np.ndarray | None = None
    decimal: str = "."


class Inference:
    """Infers a schema in two steps, between which the caller may drop the rows that have gaps."""

    def __init__(self, table: Table, options: ColumnOptions, left_out: dict[Hashable, str]) -> None:
        self.options, self.left_out = options, left_out
        self.notes: list[Note] = []
        self.default_bins, self.bins = by_column(options.bins, table)
        everything = isinstance(options.categorical, bool)
        listed = list(table) * options.categorical if everything else options.categorical
        self.categorical = set(find_columns(listed, table))
        for name in () if everything else self.categorical.intersection(self.bins):
            raise InputError(f"column {name!r} is named in both bins and categorical; choose one")
        shared, own = by_column(options.missing_values, table)
        self.markers = {}
        if shared is not None or own:
            markers = {name: (*as_list(shared), *as_list(own.get(name))) for name in table}
            self.markers = {name: values for name, values in markers.items() if values}

    def clean(self, table: Table, weights: np.ndarray | None) -> Table:
        """The columns worth a node, with their gaps marked."""
        check_columns(len(table))
        kept = {}
        for name, column in table.items():
            if name in self.markers:
                column = _without(column, marked(column.values, self.markers[name]).tolist())
            if not column.declared:
                reading = self._read(column)
                column = reading.column
                chosen = self.options.columns is not None or name in self.categorical or name in self.bins
                if not chosen and (reason := self._reason_to_leave_out(name, reading, weights)):
                    self.left_out[name] = reason
                    self.notes.append(Note("left out", name, reason))
                    continue
            kept[name] = column
        if not kept:
            reasons = ", ".join(f"{name!r} ({reason})" for name, reason in list(self.left_out.items())[:8])
            raise InputError(f"no column is left: {reasons}; keep some with {option('columns')}")
        return kept

    def schema(self, table: Table, weights: np.ndarray | None) -> Schema:
        """The schema of cleaned columns."""
        states, edges, decimals = {}, {}, {}
        for name, column in table.items():
            reading = Reading(column) if column.declared else self._read(column)
            if self._is_cut(name, reading):
                edges[name] = self._edges(name, reading, weights)
                labels = binning.bin_labels(edges[name])
                if reading.decimal != ".":
                    decimals[name] = reading.decimal
            else:
                labels = self._labels(name, reading, weights)
            if column.has_gaps():
                self.notes.append(Note("gaps", name, count_rows(column.counts(weights)[-1])))
                labels = labels if GAP in labels else (*labels, GAP)
            if len(labels) == 1:
                self.notes.append(Note("constant", name, repr(labels[0])))
            states[name] = labels
        return Schema(
            states,
            edges=edges,
            missing=self.options.missing or "state",
            missing_values={name: values for name, values in self.markers.items() if name in states},
            decimals=decimals,
            merge_spellings=self.options.merge_spellings,
            left_out=self.left_out,
        )

    def _read(self, column: Column) -> Reading:
        """Find out whether a column holds numbers, among which words such as NA are gaps."""
        if set(map(type, column.values)) <= {int, float}:
            return Reading(column, numbers(column.values))
        column = _without(column, [isinstance(value, str) and not value.strip() for value in column.values])
        many = len(column.values) > FEW_VALUES
        for decimal in self.options.decimal or ".,":
            if all(is_gap_word(word, among_measurements=many) for word in _words(column.values, decimal)):
                amounts = numbers(column.values, decimal)
                gaps = np.isnan(amounts)
                if not gaps.all():
                    return Reading(_without(column, gaps.tolist()), amounts[~gaps], decimal)
        return Reading(column)

    def _reason_to_leave_out(
        self, name: Hashable, reading: Reading, weights: np.ndarray | None
    ) -> str | None:
        column, amounts = reading.column, reading.amounts
        distinct, rows = len(column.values), len(column.codes)
        if not distinct:
            return "empty"
        unique = distinct == rows
        whole = amounts is not None and bool((amounts == np.floor(amounts)).all())
        serial = unique and amounts is not None and whole and np.ptp(amounts) == rows - 1
        if unique and isinstance(name, str) and _NO_NAME.fullmatch(name):
            return "row numbers" if whole else "row names"
        id_name = isinstance(name, str) and _ID_NAME.fullmatch(name)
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
        words = list(islice(_words(_words(column.values, "."), ","), 4))
        if 0 < len(words) <= 3:
            self.notes.append(Note("stray words", name, listing(in_order(words))))
        return f"{distinct:,} values, mostly seen once or twice" if rare else None

    def _is_cut(self, name: Hashable, reading: Reading) -> bool:
        column = reading.column
        if name not in self.bins:
            return (
                reading.amounts is not None
                and len(column.values) > FEW_VALUES
                and name not in self.categorical
            )
        if column.declared:
            raise InputError(
                f"column {name!r} is categorical, so it is never cut; convert it to numbers first"
            )
        if reading.amounts is None or not column.values:
            words = _words(column.values, self.options.decimal or ".")
            raise InputError(
                f"column {name!r} cannot be cut into bins: {next(words, '')!r} is not a number; "
                f"if it means a gap, mark it with {option('missing_values')}"
            )
        return True

    def _edges(self, name: Hashable, reading: Reading, weights: np.ndarray | None) -> tuple[float, ...]:
        amounts, values = reading.amounts, reading.column.values
        assert amounts is not None
        if self.options.decimal is None and (example := _ambiguous(values, reading.decimal)):
            self.notes.append(Note("decimal", name, f"{example!r} read as {number(example):.15g}"))
        bins = self.bins.get(name, self.default_bins)
        if isinstance(bins, list):
            return binning.given_edges(amounts, bins)
        if self.options.binning == "width":
            edges, kind = binning.width_edges(amounts, bins or DEFAULT_BINS), "equal-width"
        else:
            counts = reading.column.counts(weights)[:-1]
            edges, kind = binning.quantile_edges(amounts, counts, bins or DEFAULT_BINS), "quantile"
        made = len(edges) + 1
        ties = ", as values repeat" * (made < (bins or DEFAULT_BINS))
        if name not in self.bins or ties:
            self.notes.append(Note("binned", name, f"{made} {kind} bins{ties}"))
        return edges

    def _labels(self, name: Hashable, reading: Reading, weights: np.ndarray | None) -> tuple[Any, ...]:
        column = reading.column
        labels = column.values
        check_states(name, len(labels))
        if column.declared and not self.options.merge_spellings:
            return tuple(labels)
        labels = labels if column.declared else in_order(labels, reading.decimal)
        similar: dict[Hashable, list[Any]] = {}
        for label in labels:
            similar.setdefault(spelling(label), []).append(label)
        groups = [group for group in similar.values() if len(group) > 1]
        if groups:
            shown = "; ".join(" and ".join(map(repr, group[:3])) for group in groups[:3])
            self.notes.append(Note("merged" if self.options.merge_spellings else "spellings", name, shown))
        if groups and self.options.merge_spellings:
            count = dict(zip(column.values, column.counts(weights).tolist(), strict=False))
            commonest = {max(group, key=count.__getitem__) for group in similar.values()}
            labels = [label for label in labels if label in commonest]
        if words := [label for label in labels if is_gap_word(label)]:
            self.notes.append(Note("gap words", name, listing(words)))
        return tuple(typed(labels) if column.from_text else labels)


def count_rows(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"


def _words(values: Iterable[Any], decimal: str) -> Iterator[Any]:
    return (value for value in values if isnan(number(value, decimal)))


def _without(column: Column, gaps: list[bool]) -> Column:
    if not any(gaps):
        return column
    return column.relabelled([None if gap else value for value, gap in zip(column.values, gaps, strict=True)])


def _ambiguous(values: list[Any], decimal: str) -> str | None:
    """A value such as "1,234", if the whole column would be other numbers with the other decimal mark."""
    other = "," if decimal == "." else "."
    if all(isinstance(value, str) and "." in value for value in values):
        return None  # Three decimal places throughout: the usual reading, and the same bins either way.
    if not all(isinstance(value, str) and not isnan(number(value, other)) for value in values):
        return None
    return min((value for value in values if "," in value or "." in value), default=None)
