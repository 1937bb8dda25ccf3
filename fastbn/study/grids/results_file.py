"""The results of a grid on disk: a line of JSON for each run, only ever appended to."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from filelock import lock_descriptor, unlock_descriptor

from fastbn.errors import InputError

Record: TypeAlias = dict[str, Any]

FORMAT = {"format": "fastbn-run", "format_version": 1}
_OPENING = json.dumps(FORMAT)[:-1].encode()


@contextmanager
def appending(
    path: str | os.PathLike[str], recall: Callable[[Record], None]
) -> Iterator[Callable[[Record], None]]:
    """Pass each run in the file to `recall`, then yield a function that adds a run.

    `recall` refuses a run with an `InputError`, and the file is then left as it was. Otherwise a torn
    last line is cut off. No other command can open the file this way until the block ends.
    """
    path = Path(path)
    with ExitStack() as stack:
        with _writing(path):
            if path.exists() and not path.is_file():
                raise InputError(f"cannot keep results in {path}, which is not a regular file")
            # Unbuffered, so that a run is with the operating system as soon as it is added.
            file = stack.enter_context(path.open("a+b", buffering=0))
            if not lock_descriptor(file.fileno(), blocking=False):
                raise InputError(f"another benchmark is writing {path}; wait for it, or give another output")
            # Closing alone would leave the lock with any process forked in the meantime.
            stack.callback(unlock_descriptor, file.fileno())
            with os.fdopen(file.fileno(), "r+b", closefd=False) as buffered:
                _resume(buffered, path, recall)

        def append(record: Record) -> None:
            line = (json.dumps(FORMAT | record, allow_nan=False) + "\n").encode()
            with _writing(path):
                while line:
                    line = line[file.write(line) :]

        yield append


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _resume(file: BinaryIO, path: Path, recall: Callable[[Record], None]) -> None:
    file.seek(0)
    runs, line = 0, b"\n"
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            start = file.tell() - len(line)
            if _is_torn(line, after_runs=runs > 0) and not file.read().strip():
                file.truncate(start)
                return
            record = None
        if not isinstance(record, dict) or record.pop("format", None) != FORMAT["format"]:
            if runs:
                raise InputError(f"{path}, line {number} is not a run; delete that line and run again")
            raise InputError(f"{path} is not a file of benchmark results in UTF-8; give another output")
        try:
            if (version := record.pop("format_version", None)) != FORMAT["format_version"]:
                raise InputError(f"it is in version {version} of the format, which this fastbn cannot read")
            recall(record)
        except InputError as error:
            raise InputError(f"cannot add to {path}, line {number}: {error}; give another output") from None
        runs += 1
    if not line.endswith(b"\n"):
        file.write(b"\n")


def _is_torn(line: bytes, *, after_runs: bool) -> bool:
    """Whether this is the start of a run. A power cut may leave zeros where the rest should be."""
    text = line.strip().rstrip(b"\0")
    if after_runs:
        return text[:1] in (b"{", b"")
    return bool(text) and _OPENING.startswith(text[: len(_OPENING)])
