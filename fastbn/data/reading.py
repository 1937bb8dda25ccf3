"""`read_table`, the way from a file to a Dataset."""

import os
from typing import Any

from fastbn.data.dataset import Dataset


def read_table(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read separated text, Parquet, Arrow, Excel, Stata, SPSS, SAS or ARFF, gzipped or not.

    Each choice made on your behalf raises a `DataWarning`, and `Dataset.report()` lists them by column.

    Args:
        path: The file, or "-" for standard input.
        **options: Those of `Dataset`, and these:
            `header`: False if the first row is data; the columns are then numbered from 0.
            `skip_rows`: How many lines to drop from the top, or a list of lines counted from 0.
            `delimiter`, `encoding`: Those of a text file, where they are not found rightly.
            `sheet`: The name of a workbook's sheet, or its position from 0.
    """
    return Dataset(path, **options)
