"""Table files of every format, told apart by their first bytes."""

import csv
import io
import os
import struct
import sys
from pathlib import Path
from typing import IO, Any

import pandas as pd

from fastbn.errors import InputError, import_extra, listing, unknown
from fastbn.tables.columns import Columns, check_names, table_of
from fastbn.tables.limits import check_rows
from fastbn.tables.messages import option, warn
from fastbn.tables.options import FileOptions
from fastbn.text import find_encoding, open_bytes

SAMPLE_BYTES = 1 << 20
_SIGNATURES = {
    b"PAR1\x15": "Parquet",
    b"ARROW1\0": "Arrow",
    b"<stata_dta>": "Stata",
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
}
_NOT_TABLES = {
    **dict.fromkeys(
        [".bif", ".xmlbif", ".net", ".xdsl"], "a network; `fastbn sample` draws a table from one"
    ),
    ".json": "JSON; save its rows as CSV, or pass them as a frame",
    ".zip": "an archive; unpack it",
}
_OPTIONS = {
    "text": ("header", "skip_rows", "delimiter", "encoding"),
    "Excel": ("header", "skip_rows", "sheet"),
}


def read_file(path: str | os.PathLike[str], options: FileOptions, all_columns: bool) -> Columns:
    """The columns in a file, or in standard input if the path is "-"."""
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else os.fspath(path)
    with open_bytes(name, sys.stdin.buffer if piped else None) as file:
        suffix = Path(name.lower().removesuffix(".gz")).suffix
        if suffix in _NOT_TABLES and options.delimiter is None:
            raise InputError(f"{name} is not a table but {_NOT_TABLES[suffix]}")
        start = file.read(16)
        file.seek(0)
        # Stata's files had no signature before its version 13.
        kind = "Stata" if suffix == ".dta" else "text"
        kind = next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), kind)
        for given, unset in vars(FileOptions()).items():
            if getattr(options, given) != unset and given not in _OPTIONS.get(kind, ()):
                raise InputError(f"{option(given)} does not apply to {name}, whose format is {kind}")
        if kind == "text":
            options.encoding = options.encoding or find_encoding(_telling_bytes(file), name)
        try:
            return (
                _read_cells(file, kind, options, all_columns) if kind in _OPTIONS else _read_typed(file, kind)
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from error


def _telling_bytes(file: IO[bytes]) -> bytes:
    """The first stretch of a file that is not plain ASCII, which is all that shows its encoding."""
    while (block := file.read(SAMPLE_BYTES)) and block.isascii():
        pass
    while not block[-2:].isascii() and (rest_of_character := file.read(4)):
        block += rest_of_character
    file.seek(0)
    return block


def _read_cells(file: IO[bytes], kind: str, options: FileOptions, all_columns: bool) -> Columns:
    from fastbn.tables.formats.delimited import read_delimited

    if kind == "Excel":
        options.delimiter = ","
        return read_delimited(_sheet_as_text(file, options.sheet), options, all_columns)
    try:
        with io.TextIOWrapper(file, options.encoding) as text:
            return read_delimited(text, options, all_columns)
    except UnicodeError as error:
        raise InputError(f"the text is not all in {options.encoding}; give {option('encoding')}") from error


def _sheet_as_text(file: IO[bytes], sheet: str | int | None) -> IO[str]:
    """A sheet as CSV, so that its titles, headers and blank rows are treated as in any other file."""
    calamine = import_extra("python_calamine", "excel")
    try:
        book = calamine.CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet is None:
            sheets = map(book.get_sheet_by_name, names if len(names) > 1 else [])
            filled = [sheet.name for sheet in sheets if min(sheet.height, sheet.width) > 1]
            sheet = (filled or names)[0]
            if filled[1:]:
                warn(f"read the sheet {sheet!r} and not {listing(filled[1:])}; choose with {option('sheet')}")
        elif sheet not in names:
            if str(sheet) not in map(str, range(len(names))):
                raise unknown("sheet", sheet, names)
            sheet = names[int(sheet)]
        rows = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"not a readable workbook ({error}); if it is a zip archive, unpack it") from error
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
    text.seek(0)
    return text


def _cell_text(cell: Any) -> str:
    # Excel keeps every number as a float. A cell stays on one line, so that lines are the sheet's rows.
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return " ".join(str(int(cell) if whole else cell).splitlines())


def _read_typed(file: IO[bytes], kind: str) -> Columns:
    import pyarrow as pa

    try:
        if kind == "Parquet":
            from pyarrow.parquet import ParquetFile

            parquet = ParquetFile(file)
            check_rows(parquet.metadata.num_rows)
            frame = parquet.read()
        else:
            frame = pd.read_stata(file) if kind == "Stata" else pa.ipc.open_file(file).read_all()
    except InputError:
        raise
    except (pa.ArrowException, ValueError, LookupError, struct.error) as error:
        raise InputError(f"not a readable {kind} file ({' '.join(str(error).split())[:200]})") from error
    table = table_of(frame)
    names = [name.strip() if isinstance(name, str) else name for name in table]
    check_names(names)
    return {name: column.stripped() for name, column in zip(names, table.values(), strict=True)}
