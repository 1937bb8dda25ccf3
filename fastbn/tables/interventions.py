"""Which cells an experiment set, from a frame of flags or from a column that lists the nodes."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np

from fastbn.errors import InputError, listing, suggestion
from fastbn.graph.names import match_names
from fastbn.tables.columns import Column, Columns, n_rows
from fastbn.tables.values import is_gap_word

# For each column that was ever set, True in the rows where it was.
Flags = dict[Hashable, np.ndarray]


def listed_flags(name: Hashable, column: Column, names: Collection[Hashable]) -> Flags:
    """The flags from the column `name`, whose cells list some of `names`, split by semicolons."""
    names = [other for other in names if other != name]
    set_by: dict[Hashable, list[int]] = {}
    for code in np.flatnonzero(column.counts()[:-1]).tolist():
        value = column.values[code]
        for part in _parts(value, names):
            if found := match_names([part], names):
                set_by.setdefault(found[part], []).append(code)
            elif part != "" and not is_gap_word(part, among_measurements=True):
                raise InputError(
                    f"column {name!r} lists the nodes that were set, split by ';' or blank, but row "
                    f"{(column.codes == code).argmax() + 1:,} has {part!r}, which is no column"
                    f"{suggestion(part, names)}"
                )
    return {node: np.isin(column.codes, codes) for node, codes in set_by.items()}


def _parts(cell: Any, names: Collection[Hashable]) -> list[Any]:
    if not isinstance(cell, str):
        # Whole numbers beside blanks arrive as floats.
        return [int(cell) if isinstance(cell, float) and cell.is_integer() else cell]
    return [cell] if cell in names else [part.strip() for part in cell.split(";")]


def framed_flags(given: Any, table: Columns) -> Flags:
    """The flags from a frame of booleans for some of the table's columns, or an array for them all."""
    import pandas as pd

    from fastbn.tables.formats.frames import table_of

    shape = n_rows(table), len(table)
    usage = "intervened must be a column's name, or a frame of booleans with the table's rows and names"
    if isinstance(given, np.ndarray | list | pd.Series):
        try:
            given = np.asarray(given)
        except ValueError:
            raise InputError(usage) from None
        if given.shape != shape:
            raise InputError(f"{usage}, or an array of the table's shape {shape}, not {given.shape}")
        given = dict(zip(table, given.T, strict=True))
    try:
        flags = table_of(given)
    except InputError as error:
        raise InputError(f"{usage}: {error}") from error
    if flags and n_rows(flags) != shape[0]:
        raise InputError(f"intervened has {n_rows(flags):,} rows, but the table has {shape[0]:,}")
    found = match_names(flags, table)
    if strange := [name for name in flags if name not in found]:
        nearest = suggestion(strange[0], table)
        raise InputError(f"intervened has flags for {listing(strange)}, which the table lacks{nearest}")
    return {found[name]: _booleans(name, column.usable()) for name, column in flags.items()}


def _booleans(name: Hashable, column: Column) -> np.ndarray:
    truths = column.looked_up([int(value) if value in (0, 1) else -1 for value in column.values])
    if truths.min() < 0:
        row = int(truths.argmin())
        found = "a gap" if column.codes[row] < 0 else repr(column.values[column.codes[row]])
        raise InputError(
            f"intervened must hold True or False, but has {found} for {name!r} in row {row + 1:,}"
        )
    return truths.astype(bool)


def check_same_order(data: Any, flags: Any) -> None:
    """Refuse two pandas frames whose indexes show the same rows in different orders."""
    import pandas as pd

    if not (isinstance(data, pd.DataFrame) and isinstance(flags, pd.DataFrame)) or len(data) != len(flags):
        return
    if not data.index.equals(flags.index) and data.index.isin(flags.index).all():
        raise InputError(
            "intervened has the table's index in another order, and rows are matched by position; "
            "give intervened=flags.loc[frame.index]"
        )
