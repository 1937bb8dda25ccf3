"""Checks on output files, made before the work that would be lost if they could not be written."""

from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import TemporaryFile

from fastbn.errors import InputError


def check_output(path: Path, extensions: Collection[str], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse an output of an unknown format, in a place that cannot be written, or that is an input."""
    if not path.name.lower().endswith(tuple(extensions)):
        known = ", ".join(name for name in extensions if not name.endswith(".gz"))
        raise InputError(f"cannot tell the format of {path} from its extension; use one of {known}")
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if path.exists() and any(source and source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"{path} is also an input, and would be overwritten; choose another name")
        TemporaryFile(dir=path.resolve().parent).close()
    except FileNotFoundError:
        raise InputError(f"cannot write {path}: there is no folder {path.parent}") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def with_gzip(extensions: Collection[str]) -> list[str]:
    """The extensions, and each with ".gz" after it."""
    return [*extensions, *(f"{name}.gz" for name in extensions)]
