"""Output files that are written whole or not at all."""

import csv
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fastbn.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path of the same name, which takes the place of `path` if the block succeeds."""
    target = Path(path)
    try:
        if target.is_char_device() or target.is_fifo():
            yield target
            return
        real = target.resolve()
        with TemporaryDirectory(dir=real.parent, prefix=".fastbn-") as folder:
            draft = Path(folder, target.name)
            yield draft
            if real.is_file():
                shutil.copymode(real, draft)
            draft.replace(real)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from error


def csv_cell(text: str) -> str:
    """The text as one cell, in quotes if it holds any separator that a spreadsheet may split on."""
    buffer = io.StringIO()
    # `csv` quotes a cell that holds a character of the line's ending.
    quoting = csv.QUOTE_ALL if text.startswith(" ") else csv.QUOTE_MINIMAL
    csv.writer(buffer, lineterminator=";\t\r\n", quoting=quoting).writerow([text])
    return buffer.getvalue()[:-4]
