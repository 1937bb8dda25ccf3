"""From a table's columns to the arrays of a Dataset, under a schema that is given or inferred."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastbn.data.schema import Schema
from fastbn.errors import InputError, listing, suggestion
from fastbn.graph.names import canonical_key, match_names
from fastbn.tables.columns import Column, Table, n_rows, select_rows
from fastbn.tables.kinds import Inference, count_rows
from fastbn.tables.messages import Note, option
from fastbn.tables.options import ColumnOptions, as_list, by_column, find_columns
from fastbn.tables.weights import checked_weights, column_weights


class Encoded(NamedTuple):
    """`codes` has a row for each of `names`, the schema's columns in canonical order."""

    schema: Schema
    names: tuple[Hashable, ...]
    codes: np.ndarray
    weights: np.ndarray | None
    notes: list[Note]


def encode(table: Table, schema: Schema | None, weights: Any, options: ColumnOptions) -> Encoded:
    if not n_rows(table):
        raise InputError("the table has no rows" if table else "the table has no columns")
    left_out: dict[Hashable, str] = {}
    if weights is not None:
        if isinstance(weights, str) or not isinstance(weights, Iterable):
            (name,) = find_columns([weights], table)
            weights, left_out[name] = column_weights(name, table[name], options.decimal), "row weights"
        else:
            weights = checked_weights(weights, n_rows(table))
        if not weights.all():
            table, weights = _rows(table, weights, weights > 0)
    if schema is not None:
        return _encode_as(schema, table, weights, options)

    inference = Inference(table, options, left_out)
    table = inference.clean(_choose(table, options, left_out), weights)
    if options.missing in ("drop", "error"):
        table, weights = _complete_rows(table, weights, options.missing, inference.notes)
    schema = inference.schema(table, weights)
    columns = ((name, schema.codes(name, column)) for name, column in table.items())
    return Encoded(schema, *_pack(schema, columns, n_rows(table)), weights, inference.notes)


def known_columns(table: Table, schema: Schema) -> dict[Hashable, np.ndarray]:
    """The codes of those of the schema's columns that the table has, with -1 for gaps that are no state."""
    found = match_names(schema.states, table)
    return {name: schema.codes(name, table[found[name]]) for name in schema.states if name in found}


def _encode_as(schema: Schema, table: Table, weights: np.ndarray | None, options: ColumnOptions) -> Encoded:
    if not isinstance(schema, Schema):
        raise InputError(f"schema must be a Schema, such as a result's .schema, not {type(schema).__name__}")
    for name, unset in vars(ColumnOptions()).items():
        given = getattr(options, name)
        if name not in ("missing", "missing_values") and (
            given is not None if unset is None else given != unset
        ):
            raise InputError(f"{name} cannot be given with a schema, which already settles it")
    if options.missing_values is not None:
        shared, own = by_column(options.missing_values, schema.states)
        markers = {
            name: (*schema.missing_values.get(name, ()), *as_list(shared), *as_list(own.get(name)))
            for name in schema.states
        }
        schema = replace(schema, missing_values={name: values for name, values in markers.items() if values})
    codes = known_columns(table, schema)
    if absent := [name for name in schema.states if name not in codes]:
        raise InputError(f"the table lacks the column {listing(absent)}{suggestion(absent[0], table)}")
    table = {name: Column(list(schema.states[name]), codes[name], declared=True) for name in codes}
    notes: list[Note] = []
    table, weights = _complete_rows(table, weights, options.missing or schema.missing, notes)
    columns = ((name, column.codes) for name, column in table.items())
    return Encoded(schema, *_pack(schema, columns, n_rows(table)), weights, notes)


def _choose(table: Table, options: ColumnOptions, left_out: dict[Hashable, str]) -> Table:
    """The columns that the options leave in use. The others join `left_out`."""
    left_out.update(dict.fromkeys(find_columns(options.drop, table), "dropped on request"))
    chosen = dict.fromkeys(table if options.columns is None else find_columns(options.columns, table))
    left_out.update(
        {
            name: "not among the chosen columns"
            for name in table
            if name not in chosen and name not in left_out
        }
    )
    return {name: table[name] for name in chosen if name not in left_out}


def _complete_rows(
    table: Table, weights: np.ndarray | None, missing: str, notes: list[Note]
) -> tuple[Table, np.ndarray | None]:
    """The rows that have no gap, if `missing` allows dropping the others."""
    gapped = {name: column for name, column in table.items() if column.has_gaps()}
    if not gapped:
        return table, weights
    if missing != "drop":
        name, column = next(iter(gapped.items()))
        way_out = (
            f"{option('missing', 'state')} makes gaps a state"
            if missing == "error"
            else "its schema has no state for gaps"
        )
        raise InputError(
            f"column {name!r} has a gap in row {column.codes.argmin() + 1:,}; "
            f"{way_out}, and {option('missing', 'drop')} drops their rows"
        )
    keep = np.ones(n_rows(table), bool)
    for name, column in gapped.items():
        keep &= column.codes >= 0
        notes.append(Note("dropped", name, count_rows(column.counts(weights)[-1])))
    if not keep.any():
        raise InputError(f"every row has a gap, in {listing(gapped)}; leave some out with {option('drop')}")
    return _rows(table, weights, keep)


def _rows(table: Table, weights: np.ndarray | None, keep: np.ndarray) -> tuple[Table, np.ndarray | None]:
    return select_rows(table, keep), None if weights is None else weights[keep]


def _pack(
    schema: Schema, columns: Iterable[tuple[Hashable, np.ndarray]], rows: int
) -> tuple[tuple[Hashable, ...], np.ndarray]:
    names = tuple(sorted(schema.states, key=canonical_key))
    wide = max(map(len, schema.states.values()), default=0) > 255
    packed = np.empty((len(names), rows), np.uint16 if wide else np.uint8)
    row_of = dict(zip(names, packed, strict=True))
    for name, codes in columns:
        row_of[name][:] = codes
    return names, packed
