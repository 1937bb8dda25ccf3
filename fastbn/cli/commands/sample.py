"""`fastbn sample`."""

import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from fastbn.cli.console import show
from fastbn.cli.outputs import check_output, with_gzip
from fastbn.graph.files import extension, write_lines
from fastbn.output import csv_cell, replacing

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_CELLS_AT_ONCE = 1 << 20
# A sign alone, or before a number, is no formula.
_FORMULA = re.compile(r"[=@]|[+-](?!(\d*\.?\d+([eE][+-]?\d+)?)?\Z)")


def sample(
    network: Path,
    /,
    *,
    rows: int = 1000,
    seed: int | None = None,
    output: Annotated[Path | None, Parameter(alias="-o", metavar="FILE")] = None,
) -> None:
    """Draw rows from a network.

    Args:
        network: A network file, or alarm, asia or insurance.
        rows: How many rows to draw.
        seed: The same seed gives the same rows. Default: new rows each time.
        output: A .csv, .tsv (either may end in .gz) or .parquet file. Default: CSV on standard output.
    """
    if output is not None:
        check_output(output, [*with_gzip(_SEPARATORS), ".parquet"], [network])
    from fastbn.network.files import load_network

    frame = load_network(network).sample(rows, seed=seed)
    if output is None:
        _print(_lines(frame, ","))
    elif extension(output) in _SEPARATORS:
        write_lines(output, _lines(frame, _SEPARATORS[extension(output)]))
    else:
        with replacing(output) as draft:
            frame.apply(lambda column: column.cat.rename_categories(str)).rename(columns=str).to_parquet(
                draft
            )


def _print(lines: Iterator[str]) -> None:
    if sys.stdout.isatty():
        for line in lines:
            show(line)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.writelines(f"{line}\n" for line in lines)


def _lines(frame: "pd.DataFrame", separator: str) -> Iterator[str]:
    """The header and the rows. Each label is quoted once, which is far quicker than `to_csv`."""
    import numpy as np

    yield separator.join(map(_cell, frame.columns))
    columns = [column.array for _, column in frame.items()]
    cells = [np.array([_cell(label) for label in column.categories], object) for column in columns]
    step = _CELLS_AT_ONCE // max(len(columns), 1) + 1
    for start in range(0, len(frame), step):
        block = [own[c.codes[start : start + step]].tolist() for own, c in zip(cells, columns, strict=True)]
        yield from map(separator.join, zip(*block, strict=True))


def _cell(label: object) -> str:
    text = str(label)
    # A spreadsheet shows a cell that starts with a space as text, and `read_table` drops the space again.
    return csv_cell(" " + text if _FORMULA.match(text.lstrip()) else text)
