"""Files as bytes and as text, gzipped or not."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import IO, cast

from fastbn.errors import InputError

# In order of preference: nearly any bytes are valid Windows-1252.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]


@contextmanager
def open_bytes(path: str | os.PathLike[str], stream: IO[bytes] | None = None) -> Iterator[IO[bytes]]:
    """Open a file, or `stream` under the name `path`, as seekable bytes with any gzip undone."""
    try:
        with Path(path).open("rb") if stream is None else io.BytesIO(stream.read()) as opened:
            file: IO[bytes] = opened if opened.seekable() else io.BytesIO(opened.read())
            zipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if zipped else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def find_encoding(content: bytes, path: object) -> str:
    """The encoding of text that was saved as UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if content.isascii():  # Spares most runs the import, a tenth of a warm start.
        return "utf_8"
    from charset_normalizer import from_bytes

    # Names and codes do not look like prose, so no encoding is ruled out for giving odd text.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not matches:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file that holds some, with no byte-order mark and with every line ending in \\n."""
    with open_bytes(path) as file:
        content = file.read()
    text = io.TextIOWrapper(io.BytesIO(content), find_encoding(content, path)).read().lstrip("\ufeff")
    if "\0" in text:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if not text.strip():
        raise InputError(f"{path} is empty")
    return text
