"""Where the table is among a file's first rows: below any title, with or without a header."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from fastbn.errors import InputError, listing
from fastbn.tables.columns import Columns, check_names, n_rows, select_rows
from fastbn.tables.kinds import count_rows
from fastbn.tables.messages import option, warn
from fastbn.tables.values import number

_NO_HEADER = "header=False (--no-header)"
UNNAMED = "Unnamed: "
# A greater share of rows equal to the header means that it is data itself.
_MOST_COPIES = 0.1


class Row(NamedTuple):
    """A row that is not blank, with its first and last line, counted from 1."""

    cells: list[str]
    line: int
    last_line: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Layout(NamedTuple):
    """The columns' names, "" where the header gives none, and how many lines come before the data."""

    names: Sequence[Hashable]
    lines_above: int


def find_layout(rows: list[Row], header: bool | None) -> Layout:
    """The layout that a file's first rows show. `header` is None if the user did not say."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width = widths.most_common(1)[0][0] if widths else 1
    start = _title_rows(rows, width, header is not False)
    first, body = rows[start], [row.cells for row in rows[start + 1 :] if len(row.cells) == width]
    if start:
        title = next(filter(None, rows[0].cells))
        warn(
            f"skipped {title[:60]!r} as a title, and took line {first.line} as the table's first; "
            f"{option('skip_rows')} says where it starts"
        )
    if header is False:
        return Layout(range(len(first.cells)), first.line - 1)
    names = list(first.cells)
    if header is None and _looks_like_data(names, body):
        if len(set(names)) < len(names):
            raise InputError(
                f"the header ({listing(names, 4)}) repeats names and looks like data; "
                f"if the file has no header, give {_NO_HEADER}"
            )
        warn(f"the header ({listing(names, 4)}) looks like data; if the file has none, give {_NO_HEADER}")
    check_names(filter(None, names))
    if body and len(names) > width and not any(names[width:]):
        names = names[:width]
    elif body and len(names) == width - 1:
        labels = [cells[0] for cells in body]
        if not any(cells[-1] for cells in body):
            names.append("")
        elif len(set(labels)) == len(labels) > 20 or labels == [
            str(i + 1) for i in range(max(2, len(labels)))
        ]:
            names.insert(0, "")  # R's write.table gives the row names no heading.
    return Layout(names, first.last_line)


def _title_rows(rows: list[Row], width: int, has_header: bool) -> int:
    """How many rows at the top are too bare to belong to the table."""
    fitting = [row for row in rows if len(row.cells) == width]
    fullest = max(row.filled for row in fitting)

    def is_title(row: Row, below: Row) -> bool:
        if len(row.cells) != width:
            apart = below.line > row.last_line + 1 or row.cells[0].startswith("#")
            set_off = apart or _looks_like_header(below, fitting)
            return 2 * row.filled <= fullest or (set_off and row.filled != fullest) or row.filled == 1
        over_row_names = not row.cells[0] and row.filled == width - 1
        return has_header and 2 * row.filled <= fullest and not over_row_names

    start = 0
    while start + 1 < len(rows) and is_title(rows[start], rows[start + 1]):
        start += 1
    if start and has_header and rows[start - 1].filled > 1:
        body = [row.cells for row in fitting if row.line > rows[start].line]
        if not body or _looks_like_data(rows[start].cells, body):
            return start - 1  # That was the header after all, and it lacks some names.
    return start


def _looks_like_header(row: Row, fitting: list[Row]) -> bool:
    """Whether no cell could be a value of its own column, though two columns repeat their values."""
    columns = list(zip(*(other.cells for other in fitting if other.line > row.line), strict=True))
    if row.filled != len(columns) or len(row.cells) != len(columns):
        return False
    repeating = sum(2 * len(set(cells)) <= len(cells) for cells in columns)
    return repeating > 1 and not any(map(_could_be_among, row.cells, columns))


def _could_be_among(name: str, cells: Sequence[str]) -> bool:
    return name in cells or not np.isnan([number(name), number(cells[0])]).any()


def _looks_like_data(names: list[str], body: list[list[str]]) -> bool:
    """Whether most names could be values of their own columns."""
    if not body or len(names) != len(body[0]):
        return False
    if len(names) > 2 and names in ([str(i + first) for i in range(len(names))] for first in (0, 1)):
        return False
    others = [cells for cells in body if cells[1:] != names[1:]]
    body = others if len(others) >= (1 - _MOST_COPIES) * len(body) else body
    alike = sum(
        _could_be_among(name, cells)
        for name, cells in zip(names, zip(*body, strict=True), strict=True)
        if name
    )
    return 2 * alike > len(names)


def without_repeated_headers(table: Columns) -> Columns:
    """The table without the copies of its header that joining files end to end leaves."""
    named = {name: column for name, column in table.items() if not str(name).startswith(UNNAMED)}
    copies = None
    for name, column in named.items():
        # Each of the joined files may have had a byte-order mark, which hides quotes from the parser.
        forms = [form for form in (name, f"\ufeff{name}", f'\ufeff"{name}"') if form in column.values]
        if not forms:
            return table
        rows = np.isin(column.codes, [column.values.index(form) for form in forms])
        if copies is not None and (rows != copies).any():
            return table
        copies = rows
    if copies is None or len(named) < 2 or copies.mean() > _MOST_COPIES:
        return table
    warn(f"dropped {count_rows(copies.sum())} that repeated the header, from row {copies.argmax() + 1:,} on")
    return select_rows(table, ~copies)


def point_out_odd_rows(table: Columns, first_line: int, has_header: bool) -> None:
    """Warn of a first or last row that shares no state with the others, as units or totals would."""
    rows = n_rows(table)
    short = [column.codes for column in table.values() if 0 < len(column.values) <= rows // 4]

    def is_odd(row: int) -> bool:
        def alone(codes: np.ndarray) -> bool:
            return bool(np.count_nonzero(codes == codes[row]) == 1)

        return all(codes[row] < 0 or alone(codes) for codes in short) and sum(map(alone, short)) > 1

    if is_odd(0):
        advice = (
            f"if it is a second header, drop it with skip_rows=[{first_line - 1}] "
            f"(--skip-rows {first_line}-{first_line}); if it is the header, below a title, "
            f"give skip_rows={first_line - 1} (--skip-rows {first_line - 1})"
            if has_header
            else f"if it is a header, leave out {_NO_HEADER}"
        )
        warn(f"line {first_line} shares no state with the rows below it; {advice}")
    if is_odd(-1):
        warn("the last row shares no state with the rows above it; if it holds totals or a note, delete it")
