"""The encoded table that every method learns from."""

import os
import threading
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastbn.data.encoding import Encoding, known_columns
from fastbn.data.schema import Schema
from fastbn.errors import InputError, check_integer, listing
from fastbn.tables.columns import Column, Columns, table_of
from fastbn.tables.limits import MAX_TABLE_CELLS
from fastbn.tables.messages import announce
from fastbn.tables.options import ColumnOptions, as_list, split_options
from fastbn.tables.values import GAP
from fastbn.tables.weights import checked_weights

if TYPE_CHECKING:
    from fastbn.data.engine import Engine

_MAX_AXES = 64  # NumPy's limit


class Dataset:
    """A table of discrete columns, encoded as integers, with a cache of counts.

    Args:
        data: A pandas, polars or Arrow frame, a two-dimensional array, a mapping of columns, a Dataset,
            or a path, which also takes the options of `read_table`.
        schema: Encode as an earlier table was. Other columns are ignored, and an unseen value is an error.
        weights: How often each row occurred: the name of a column, or a whole number a row.
        cache_bytes: The most memory for cached statistics.
        columns: The columns to use. By default all but row numbers, names, ids and empty ones.
        drop: Columns to leave out.
        missing: Gaps become a "state" (the default), "drop" their rows, or are an "error".
        missing_values: Values that mark a gap: a list for all columns, or {column: list}.
        bins: A number of bins or a list of edges: for all measurements, or as {column: bins}.
        binning: Cut into bins of equal weight ("quantile", the default) or of equal "width".
        categorical: Columns whose values are states however many there are; True for all.
        decimal: The decimal mark, "." or ",", where a number such as 1,234 leaves it open.
        merge_spellings: Make one state of values that differ only in case, spaces or a number's form.

    Attributes:
        schema: The states of each column, and the rules that led to them.
        names: The columns in the canonical order of `codes` and `n_states`.
        codes: An array (columns, rows) of positions among each column's states.
        weights: The weight of each row, or None.
        n_rows: The size of the sample: the rows' total weight.
    """

    def __init__(
        self,
        data: Any,
        *,
        schema: Schema | None = None,
        weights: Any = None,
        cache_bytes: int | None = None,
        **options: Any,
    ) -> None:
        if cache_bytes is not None:
            check_integer("cache_bytes", cache_bytes, 0)
        if isinstance(data, Dataset) and weights is None:
            weights = data.weights
        table, column_options = as_table(data, options, schema is None)
        encoding = Encoding(table, schema, weights, column_options)
        self.schema, self.names, self.codes = encoding.schema, encoding.names, encoding.codes
        self._notes = encoding.notes
        self.n_states = np.array([len(self.schema.states[name]) for name in self.names], np.int64)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._cache_bytes = cache_bytes
        self._set_weights(encoding.weights)
        if self._notes:
            announce(self._notes)

    def _set_weights(self, weights: np.ndarray | None) -> None:
        self.weights = weights
        self.n_rows = self.codes.shape[1] if weights is None else int(weights.sum())
        self._engine: Engine | None = None
        self._lock = threading.Lock()

    @property
    def columns(self) -> tuple[Hashable, ...]:
        """The names in use, in the table's order."""
        return self.schema.columns

    @property
    def engine(self) -> "Engine":
        """The counting engine with its cache, built on first use."""
        return self._engine or self.prepare(1)

    def prepare(self, threads: int | None) -> "Engine":
        """Build the engine now, on up to this many threads, unless it is there already."""
        if self._engine is None:
            from fastbn.data.engine import Engine

            with self._lock:
                if self._engine is None:
                    self._engine = Engine(self.codes, self.n_states, self.weights, self._cache_bytes, threads)
        return self._engine

    def index(self, name: Hashable) -> int:
        """The position of a column in `names`."""
        try:
            return self._positions[name]
        except (KeyError, TypeError):
            return self._positions[self.schema.find(name)]

    def indices(self, names: Sequence[Hashable]) -> np.ndarray:
        """`index` of many columns at once."""
        try:
            return np.fromiter(map(self._positions.__getitem__, names), np.int64, len(names))
        except (KeyError, TypeError):
            return np.fromiter(map(self.index, names), np.int64, len(names))

    def counts(self, columns: Iterable[Hashable]) -> np.ndarray:
        """The joint counts of some columns: an axis a column, in the order of `schema.states`."""
        columns = as_list(columns)
        indices = [self.index(name) for name in columns]
        if len(set(indices)) < len(indices):
            raise InputError(f"counts needs different columns, not {listing(columns)}")
        cells = prod(self.n_states[indices].tolist())
        if cells > MAX_TABLE_CELLS or len(indices) > _MAX_AXES:
            size = f"{cells:,}" if cells < 10**30 else "over 10^30"
            raise InputError(
                f"the table of {listing(columns)} would have {size} cells on {len(indices)} axes, over the "
                f"limit of {MAX_TABLE_CELLS:,} on {_MAX_AXES}; count fewer columns"
            )
        return self.engine.counts(indices)

    def clear_cache(self) -> None:
        """Forget the statistics that earlier calls computed."""
        if self._engine is not None:
            self._engine.clear_cache()

    def reweighted(self, weights: Any) -> "Dataset":
        """The same rows and schema under new weights, which replace any old ones."""
        other = copy(self)
        other._set_weights(None if weights is None else checked_weights(weights, self.codes.shape[1]))
        return other

    def report(self) -> pd.DataFrame:
        """What was done, with a row a column: its `kind`, how many `states` and `gaps`, and `notes`."""
        schema = self.schema
        notes: dict[Hashable, list[str]] = {name: [] for name in (*schema.states, *schema.left_out)}
        for note in self._notes:
            if note.kind not in ("left out", "binned", "gaps"):
                notes[note.column].append(str(note))
        rows = []
        for name, labels in schema.states.items():
            counts = np.bincount(self.codes[self.index(name)], self.weights, len(labels))
            gaps = int(counts[labels.index(GAP)]) if GAP in labels else 0
            if name in schema.edges:
                notes[name].insert(0, "cut at " + ", ".join(f"{edge:.8g}" for edge in schema.edges[name]))
            if not counts.all():
                notes[name].append(f"no row has {listing(labels[i] for i in np.flatnonzero(counts == 0))}")
            kind = "binned" if name in schema.edges else "categorical"
            rows.append((name, kind, len(labels), gaps, "; ".join(notes[name])))
        rows += [
            (name, "left out", 0, 0, "; ".join([why, *notes[name]])) for name, why in schema.left_out.items()
        ]
        return pd.DataFrame(rows, columns=["column", "kind", "states", "gaps", "notes"])

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_engine", "_lock")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Arrays may arrive read-only from another process, and Numba would compile every kernel again.
        self.codes, self.n_states, weights = (
            array if array is None or array.flags.writeable else array.copy()
            for array in (state["codes"], state["n_states"], state["weights"])
        )
        self._set_weights(weights)

    def __repr__(self) -> str:
        return f"Dataset({self.n_rows:,} rows, {len(self.names):,} columns: {listing(self.columns)})"


def as_dataset(data: Any, schema: Schema | None = None) -> Dataset:
    """A Dataset as it is, or one made from a frame, an array or a path; encoded by `schema` if given."""
    if isinstance(data, Dataset) and (schema is None or schema == data.schema):
        return data
    return Dataset(data, schema=schema)


def dataset_for(graph: Any, data: Any) -> Dataset:
    """A Dataset as it is; other data is encoded as a Result's or a Network's own was."""
    schema = getattr(graph, "schema", None)
    if isinstance(data, Dataset) or schema is None:
        return as_dataset(data)
    # A column that gave the search its row weights gives them here too.
    weights = [name for name, why in schema.left_out.items() if why == "row weights"]
    columns = list(getattr(data, "columns", ()))
    return Dataset(data, schema=schema, weights=next((name for name in weights if name in columns), None))


def encode_rows(data: Any, schema: Schema) -> dict[Hashable, np.ndarray]:
    """The codes of those of the schema's columns that `data` has, with one for every row.

    Unlike a Dataset, this allows absent columns and drops no row: a gap that is no state has code -1.
    `schema.select` narrows it to some columns. The arrays may be read-only, and of any integer type.
    """
    return known_columns(as_table(data, {})[0], schema)


def as_table(data: Any, options: dict[str, Any], inferred: bool = False) -> tuple[Columns, ColumnOptions]:
    """The columns of a file, frame or Dataset, and the options left for encoding them."""
    from_file = isinstance(data, str | os.PathLike)
    of_files, rest = split_options(options, from_file)
    if from_file:
        from fastbn.tables.formats.files import read_file

        return read_file(data, of_files, inferred and rest.columns is None and rest.drop is None), rest
    if not isinstance(data, Dataset):
        return table_of(data), rest
    table = {}
    for name, labels in data.schema.states.items():
        column = Column(list(labels), data.codes[data.index(name)], declared=True)
        table[name] = column.relabelled([None if label == GAP else label for label in labels])
    return table, rest
