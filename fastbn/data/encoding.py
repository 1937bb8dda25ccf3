"""From a table's columns to the arrays of a Dataset, one way: kinds, complete rows, schema, codes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from fastbn.data.schema import Schema
from fastbn.errors import InputError, listing, suggestion
from fastbn.graph.names import canonical_key, match_names
from fastbn.tables.binning import bin_labels
from fastbn.tables.columns import Column, Columns, n_rows, select_rows
from fastbn.tables.kinds import Reading, read_column, reason_to_leave_out
from fastbn.tables.limits import check_columns
from fastbn.tables.messages import Note, count_rows, option
from fastbn.tables.options import ColumnOptions, find_columns, markers_by_column
from fastbn.tables.states import edges_of, is_cut, labels_of
from fastbn.tables.values import GAP
from fastbn.tables.weights import checked_weights, column_weights


class Encoding:
    """A table encoded by a schema that is given or inferred. `codes` has a row for each of `names`."""

    def __init__(self, table: Columns, schema: Schema | None, weights: Any, options: ColumnOptions) -> None:
        if not n_rows(table):
            raise InputError("the table has no rows" if table else "the table has no columns")
        self.table = table
        self.weights: np.ndarray | None = None
        self.notes: list[Note] = []
        self._left_out: dict[Hashable, str] = {}
        if weights is not None:
            self._weigh(weights, options.decimal)
        if schema is None:
            options = options.for_columns(table)
            readings = self._kinds(options)
            self.table = {name: reading.column for name, reading in readings.items()}
            if options.missing in ("drop", "error") and self._drop_gaps(options.missing):
                readings = {name: read_column(column, options.decimal) for name, column in self.table.items()}
            self.schema = self._schema(readings, options)
            columns = ((name, self.schema.codes(name, column)) for name, column in self.table.items())
        else:
            self.schema = _with_options(schema, options)
            self.table = _as_states(self.table, self.schema)
            self._drop_gaps(options.missing or schema.missing)
            columns = ((name, column.codes) for name, column in self.table.items())
        self.names = tuple(sorted(self.schema.states, key=canonical_key))
        wide = max(map(len, self.schema.states.values()), default=0) > 255
        self.codes = np.empty((len(self.names), n_rows(self.table)), np.uint16 if wide else np.uint8)
        row_of = dict(zip(self.names, self.codes, strict=True))
        for name, codes in columns:
            row_of[name][:] = codes

    def _weigh(self, given: Any, decimal: str | None) -> None:
        if isinstance(given, str) or not isinstance(given, Iterable):
            (name,) = find_columns([given], self.table)
            self.weights = column_weights(name, self.table[name], decimal)
            self._left_out[name] = "row weights"
        else:
            self.weights = checked_weights(given, n_rows(self.table))
        if not self.weights.all():
            self._keep(self.weights > 0)

    def _kinds(self, options: ColumnOptions) -> dict[Hashable, Reading]:
        """The columns that the options leave in use, and that are worth a node."""
        left_out, readings = self._left_out, {}
        left_out.update(dict.fromkeys(options.drop, "dropped on request"))
        chosen = dict.fromkeys(self.table if options.columns is None else options.columns)
        for name in self.table:
            if name not in chosen:
                left_out.setdefault(name, "not among the chosen columns")
        names = [name for name in chosen if name not in left_out]
        check_columns(len(names))
        for name in names:
            reading = read_column(self.table[name], options.decimal, options.missing_values.get(name, ()))
            named = options.columns is not None or name in options.categorical or name in options.bins
            sure = named or reading.column.declared
            if not sure and (reason := reason_to_leave_out(name, reading, self.weights, self.notes)):
                left_out[name] = reason
                self.notes.append(Note("left out", name, reason))
            else:
                readings[name] = reading
        if not readings:
            reasons = ", ".join(f"{name!r} ({reason})" for name, reason in list(left_out.items())[:8])
            raise InputError(f"no column is left: {reasons}; keep some with {option('columns')}")
        return readings

    def _drop_gaps(self, missing: str) -> bool:
        """Drop the rows that have gaps, if `missing` allows it, and say whether there were any."""
        gapped = {name: column for name, column in self.table.items() if column.has_gaps()}
        if not gapped:
            return False
        keep = np.ones(n_rows(self.table), bool)
        for name, column in gapped.items():
            if missing != "drop":
                way_out = f"{option('missing', 'state')} makes gaps a state"
                raise InputError(
                    f"column {name!r} has a gap in row {column.codes.argmin() + 1:,}; "
                    f"{way_out if missing == 'error' else 'its schema has no state for gaps'}, "
                    f"and {option('missing', 'drop')} drops their rows"
                )
            keep &= column.codes >= 0
            self.notes.append(Note("dropped", name, count_rows(column.counts(self.weights)[-1])))
        if not keep.any():
            advice = f"leave some out with {option('drop')}"
            raise InputError(f"every row has a gap, in {listing(gapped)}; {advice}")
        self._keep(keep)
        return True

    def _keep(self, rows: np.ndarray) -> None:
        self.table = select_rows(self.table, rows)
        self.weights = None if self.weights is None else self.weights[rows]

    def _schema(self, readings: dict[Hashable, Reading], options: ColumnOptions) -> Schema:
        states, edges, markers = {}, {}, options.missing_values
        for name, reading in readings.items():
            if is_cut(name, reading, options):
                edges[name] = edges_of(name, reading, self.weights, options, self.notes)
                labels = bin_labels(edges[name])
            else:
                labels = labels_of(name, reading, self.weights, options, self.notes)
            if reading.column.has_gaps():
                self.notes.append(Note("gaps", name, count_rows(reading.column.counts(self.weights)[-1])))
                labels = labels if GAP in labels else (*labels, GAP)
            if len(labels) == 1:
                self.notes.append(Note("constant", name, repr(labels[0])))
            states[name] = labels
        return Schema(
            states,
            edges=edges,
            missing=options.missing or "state",
            missing_values={name: markers[name] for name in states if name in markers},
            decimals={name: "," for name in edges if readings[name].decimal == ","},
            merge_spellings=options.merge_spellings,
            left_out=self._left_out,
        )


def known_columns(table: Columns, schema: Schema) -> dict[Hashable, np.ndarray]:
    """The codes of those of the schema's columns that the table has, with -1 for gaps that are no state."""
    found = match_names(schema.states, table)
    return {name: schema.codes(name, table[found[name]]) for name in schema.states if name in found}


def _with_options(schema: Schema, options: ColumnOptions) -> Schema:
    """The schema with any further values that mark gaps. It settles the other options itself."""
    if not isinstance(schema, Schema):
        raise InputError(f"schema must be a Schema, such as a result's .schema, not {type(schema).__name__}")
    for name, unset in vars(ColumnOptions()).items():
        given = getattr(options, name)
        changed = given is not None if unset is None else given != unset
        if changed and name not in ("missing", "missing_values"):
            raise InputError(f"{name} cannot be given with a schema, which already settles it")
    more = markers_by_column(options.missing_values, schema.states)
    more = {name: (*schema.missing_values.get(name, ()), *values) for name, values in more.items()}
    return replace(schema, missing_values={**schema.missing_values, **more}) if more else schema


def _as_states(table: Columns, schema: Schema) -> Columns:
    codes = known_columns(table, schema)
    if absent := [name for name in schema.states if name not in codes]:
        raise InputError(f"the table lacks the column {listing(absent)}{suggestion(absent[0], table)}")
    return {name: Column(list(schema.states[name]), codes[name], declared=True) for name in codes}
