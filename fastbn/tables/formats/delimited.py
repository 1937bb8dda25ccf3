"""CSV and its kin, parsed a block at a time so that only the codes are ever held in full."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from statistics import mode
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fastbn.errors import InputError
from fastbn.tables.columns import Column, Columns, check_names, code_type, select_rows
from fastbn.tables.formats.headers import (
    UNNAMED,
    Row,
    find_layout,
    point_out_odd_rows,
    without_repeated_headers,
)
from fastbn.tables.limits import MAX_STATES, check_columns, check_rows
from fastbn.tables.messages import option, warn
from fastbn.tables.options import FileOptions
from fastbn.text import DELIMITERS, QUOTED, bare_lines, find_delimiter

BLOCK_CHARACTERS = 1 << 21
_HEAD_ROWS = 100
_MOST_THREADS = 4


def read_delimited(text: IO[str], options: FileOptions, all_columns: bool) -> Columns:
    """The table in a stream of text. Unless `all_columns` are to be used, there may be any number."""
    skipped = options.skipped()
    head = list(_head(text, skipped))
    if binary := next((number for number, line in enumerate(head, 1) if "\0" in line), None):
        raise InputError(f"line {binary} holds a NUL byte; if this is a text file, give {option('encoding')}")
    delimiter = options.delimiter or find_delimiter("".join(head))
    spaces = _spaces_a_line(head) if delimiter == " " else None
    tidy_head = _tidy("".join(head), delimiter, spaces)
    rows = list(islice(_rows(io.StringIO(tidy_head), delimiter, 1), _HEAD_ROWS))
    if not rows:
        raise InputError("no row is left after skip_rows" if skipped else "the file is empty")
    layout = find_layout(rows, options.header)
    width = len(layout.names)
    if width == 1 and options.delimiter is None and set(rows[0].cells[0]) & set("\t;|"):
        raise InputError(f"cannot tell what separates the cells; give {option('delimiter')}")
    if width == 1 and set(rows[0].cells[0]) & set("\t;|,:"):
        warn(
            f"found only one column, which starts {rows[0].cells[0][:60]!r}; if there are more, "
            f"give {option('delimiter')}, or take away the quotes round whole lines"
        )
    if all_columns:
        check_columns(sum(name != "" for name in layout.names))

    parts: list[list[tuple[pa.Array, np.ndarray]]] = [[] for _ in range(width)]
    n_rows, line = 0, layout.lines_above + 1
    # Each block costs a few calls a column, so a wide table needs larger ones.
    blocks = _blocks("".join(head[layout.lines_above :]), text, max(BLOCK_CHARACTERS, 2000 * width))
    for cells in _parsed(blocks, delimiter, spaces, width, line):
        n_rows += cells.num_rows
        check_rows(n_rows)
        for part, column in zip(parts, cells.columns, strict=True):
            for chunk in column.chunks:
                part.append(
                    (chunk.dictionary, chunk.indices.to_numpy().astype(code_type(len(chunk.dictionary))))
                )
    if not n_rows:
        raise InputError("the table has a header but no rows")

    columns = [_joined(part) for part in parts]
    named = [
        (name if name != "" else f"{UNNAMED}{position}", column)
        for position, (name, column) in enumerate(zip(layout.names, columns, strict=True))
        if column.values or (name != "" and options.header is not False)
    ]
    check_names(name for name, _ in named)
    table = without_repeated_headers(_without_blank_rows(dict(named)))
    if table:
        first_line = next((row.line for row in rows if row.line > layout.lines_above), line)
        point_out_odd_rows(table, first_line, options.header is not False)
    return table


def _head(text: IO[str], skipped: Collection[int]) -> Iterator[str]:
    """The first lines, ending outside quotes. Skipped ones are blank, so that the rest keep their numbers."""
    last_skipped = len(skipped) if isinstance(skipped, range) else max(skipped, default=0)
    filled = quotes = 0
    for number, line in enumerate(text):
        line = "\n" if number in skipped else line if number else line.lstrip("\ufeff")
        yield line
        filled, quotes = filled + bool(line.strip(DELIMITERS + "\n")), quotes + line.count('"')
        if number >= last_skipped and filled >= _HEAD_ROWS * (100 if quotes % 2 else 1):
            return


def _spaces_a_line(head: list[str]) -> int | None:
    """How many spaces a line has if single ones separate the cells, so that two mark an empty cell."""
    lines = bare_lines("".join(head))
    usual = mode([line.count(" ") for line in lines] or [0])
    return usual if any(line.count(" ") == usual == len(line.split()) - 1 for line in lines) else None


def _tidy(block: str, delimiter: str, spaces: int | None) -> str:
    """Text without spaces that would mislead the parser: runs that align cells, and those before quotes."""

    def without_runs(text: str) -> str:
        return re.sub(rf"(?m)({QUOTED})|^[ \t]+|[ \t]+$|( )[ \t]+", r"\1\2", text)

    def unless_it_fits(line: re.Match[str]) -> str:
        return line[0] if re.sub(QUOTED, "", line[0]).count(" ") == spaces else without_runs(line[0])

    if delimiter == " ":
        if not any(run in f"\n{block}\n" for run in ("  ", "\n ", " \n", "\t")):
            return block
        if spaces is None:
            return without_runs(block)
        return re.sub(rf'(?:{QUOTED}|[^"\n]++|")+', unless_it_fits, block)
    if '"' in block and ' "' in block:
        return re.sub(rf"(?m)(?:^|(?<={re.escape(delimiter)})) *((?:{QUOTED})+)", r"\1", block)
    return block


def _rows(lines: Iterable[str], delimiter: str, first_line: int) -> Iterator[Row]:
    # A quote that is never closed would swallow the last, blank line.
    reader = csv.reader(chain(lines, ["\n", "\n"]), delimiter=delimiter)
    held, line = None, first_line
    try:
        for cells in reader:
            if held:
                yield held
            row = Row([cell.strip() for cell in cells], line, first_line + reader.line_num - 1)
            held, line = row if cells and (row.filled or "\n" in cells[-1]) else None, row.last_line + 1
    except csv.Error as error:
        raise InputError(f"line {line:,} has an endless cell; is a quote left open?") from error
    if held:
        raise InputError(f"line {held.line:,} opens a quote that is never closed")


def _blocks(start: str, text: IO[str], size: int) -> Iterator[str]:
    """Pieces of about `size` characters that end with a line, outside quotes."""
    while block := start + text.read(size) + text.readline():
        start = ""
        if '"' in block and block.count('"') % 2:
            more = [block]
            for line in islice(text, 10_000):
                more.append(line)
                if line.count('"') % 2:
                    break
            block = "".join(more)
        yield block


def _parsed(
    blocks: Iterable[str], delimiter: str, spaces: int | None, width: int, line: int
) -> Iterator[pa.Table]:
    """Each block's cells in turn. Arrow releases the GIL, so the next few are parsed meanwhile."""
    threads = min(pa.cpu_count(), _MOST_THREADS)
    waiting: deque[Future[pa.Table]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            waiting.append(pool.submit(_parse, _tidy(block, delimiter, spaces), delimiter, width, line))
            line += block.count("\n")
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _parse(block: str, delimiter: str, width: int, first_line: int) -> pa.Table:
    if '"' in block and block.count('"') % 2:
        _check_lines(block, delimiter, width, first_line)  # Arrow would read on to the end without a word.
    content = block.encode()
    names = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                invalid_row_handler=lambda row: (
                    "error" if row.text.replace(delimiter, "").strip() else "skip"
                ),
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        _check_lines(block, delimiter, width, first_line)
        raise InputError(f"cannot parse the rows from line {first_line:,}: {str(error)[:200]!r}") from error


def _check_lines(block: str, delimiter: str, width: int, first_line: int) -> None:
    for row in _rows(io.StringIO(block), delimiter, first_line):
        if len(row.cells) != width and row.filled:
            raise InputError(
                f"line {row.line:,} has {len(row.cells):,} cell{'s' * (len(row.cells) > 1)} "
                f"where the table has {width:,}, separated by {delimiter!r}; "
                f"mend it, or see {option('skip_rows')} and {option('delimiter')}"
            )


def _joined(parts: list[tuple[pa.Array, np.ndarray]]) -> Column:
    """One column from its blocks, each with its own values. Empties `parts`, to free their memory."""
    merged = pc.utf8_trim_whitespace(pa.concat_arrays([values for values, _ in parts])).dictionary_encode()
    positions = merged.indices.to_numpy().astype(code_type(len(merged.dictionary)))
    starts = np.cumsum([0, *(len(values) for values, _ in parts)])
    codes = np.concatenate(
        [positions[start:].take(own) for start, (_, own) in zip(starts, parts, strict=False)]
    )
    parts.clear()
    values = _measurements(merged.dictionary) or merged.dictionary.to_pylist()
    column = Column(values, codes, from_text=True)
    return column.relabelled([None if value == "" else value for value in values]) if "" in values else column


def _measurements(texts: pa.Array) -> list[float | str] | None:
    """Plain numbers as floats, if they are too many to be states: Arrow converts far faster than Python."""
    if len(texts) <= 2 * MAX_STATES:
        return None
    plain = pc.match_substring_regex(texts, r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$")
    words = texts.filter(pc.invert(plain)).to_pylist()
    maybe_thousands = pc.all(pc.match_substring_regex(texts.filter(plain), r"^-?\d{1,3}(\.\d{3})?$")).as_py()
    if maybe_thousands is not False or any("," in word or word.count(".") > 1 for word in words):
        return None
    values = pc.if_else(plain, texts, "0").cast(pa.float64()).to_numpy().tolist()
    for position, word in zip(pc.indices_nonzero(pc.invert(plain)).to_pylist(), words, strict=True):
        values[position] = word
    return values


def _without_blank_rows(table: Columns) -> Columns:
    blank = None
    for column in table.values():
        blank = column.codes < 0 if blank is None else blank & (column.codes < 0)
        if not blank.any():
            return table
    return table if blank is None else select_rows(table, ~blank)
