"""A column as its distinct values and a code a row, the form that every source is brought to.

Cleaning, binning and matching then cost a step a distinct value, and one look-up a row.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fastbn.errors import InputError, listing
from fastbn.tables.limits import check_rows


@dataclass(slots=True)
class Column:
    """`values[codes[i]]` is row i, and code -1 is a gap.

    `declared` values are states even if no row has them. Those `from_text` had no types in their file.
    """

    values: list[Any]
    codes: np.ndarray
    declared: bool = False
    from_text: bool = False

    def has_gaps(self) -> bool:
        return self.codes.dtype.kind == "i" and len(self.codes) > 0 and bool(self.codes.min() < 0)

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The weight of each value, and last that of the gaps."""
        shifted = np.add(self.codes, 1, dtype=np.intp)
        return np.roll(np.bincount(shifted, weights, len(self.values) + 1).astype(np.int64), -1)

    def looked_up(self, table: Sequence[int] | np.ndarray, gap: int = -1) -> np.ndarray:
        """Each row's entry of `table`, which has one for each value."""
        entries = np.append(np.asarray(table, np.intp), gap)
        return entries.astype(code_type(entries.max())).take(self.codes)

    def relabelled(self, labels: list[Any]) -> "Column":
        """The column with a new label for each value. Equal labels merge, and None makes a gap."""
        distinct = dict.fromkeys(labels)
        if len(distinct) == len(labels) and None not in distinct:
            return replace(self, values=labels)
        distinct.pop(None, None)
        position = {label: code for code, label in enumerate(distinct)}
        codes = self.looked_up([position.get(label, -1) for label in labels])
        return replace(self, values=list(distinct), codes=codes)

    def stripped(self) -> "Column":
        """The column with no spaces round its text, and gaps for its blank cells."""
        return self.relabelled([(v.strip() or None) if isinstance(v, str) else v for v in self.values])

    def rows(self, keep: np.ndarray) -> "Column":
        """The chosen rows, as if the others had never been there."""
        column = replace(self, codes=self.codes[keep])
        if self.declared:
            return column
        used = column.counts()[:-1].tolist()
        return column.relabelled([value if n else None for value, n in zip(self.values, used, strict=True)])


Columns: TypeAlias = dict[Hashable, Column]


def code_type(largest: int) -> np.dtype:
    """The smallest type that holds the codes from -1 to `largest`."""
    return np.min_scalar_type(-max(largest, 0) - 1)


def n_rows(table: Columns) -> int:
    return len(next(iter(table.values())).codes) if table else 0


def select_rows(table: Columns, keep: np.ndarray) -> Columns:
    return {name: column.rows(keep) for name, column in table.items()}


def check_names(names: Iterable[Hashable]) -> None:
    repeated = [name for name, times in Counter(names).items() if times > 1]
    if repeated:
        raise InputError(f"more than one column is named {listing(repeated)}; give each its own name")


def table_of(data: Any) -> Columns:
    """The columns of a pandas, polars or Arrow frame, a mapping of columns or a two-dimensional array."""
    frame = data if isinstance(data, pd.DataFrame) else _as_frame(data)
    check_rows(len(frame))
    names = frame.columns.tolist()
    check_names(names)
    return {name: _column(name, series) for name, (_, series) in zip(names, frame.items(), strict=True)}


def _column(name: Hashable, series: pd.Series) -> Column:
    array = series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
    if isinstance(array, pd.Categorical):
        return Column(array.categories.tolist(), array.codes, declared=True)
    try:
        codes, distinct = pd.factorize(array)
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"column {name!r} holds lists or other values that cannot be states") from error
    values = (pd.Index(distinct) if distinct.dtype.kind in "mM" else distinct).tolist()
    if distinct.dtype == object:
        values = [
            value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value for value in values
        ]
    return Column(values, codes.astype(code_type(len(values))))


def _as_frame(data: Any) -> pd.DataFrame:
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series):
        return _from_arrow(data)
    if isinstance(data, np.ndarray) and data.ndim != 2 and not data.dtype.names:
        raise InputError(f"an array must have two dimensions, rows and columns, not {data.ndim}")
    if not isinstance(data, np.ndarray | Mapping | list | tuple):
        raise InputError(f"data must be a Dataset, a frame, an array or a path, not {type(data).__name__}")
    try:
        return pd.DataFrame(dict(data) if isinstance(data, Mapping) else data, copy=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"the data is not a table: {error}") from error


def _from_arrow(data: Any) -> pd.DataFrame:
    import pyarrow as pa

    try:
        table = pa.table(data)
    except pa.ArrowException as error:
        raise InputError(f"data must be a table of columns, not {type(data).__name__}") from error
    check_names(table.column_names)
    # Whole numbers with gaps would otherwise turn into floats.
    frame = table.to_pandas(
        types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None
    )
    if table.schema.pandas_metadata is None:
        # An unordered dictionary lists its values as the rows first show them.
        for name, column in frame.items():
            if isinstance(column.dtype, pd.CategoricalDtype) and not column.dtype.ordered:
                frame[name] = column.cat.reorder_categories(column.cat.categories.sort_values())
    return frame
