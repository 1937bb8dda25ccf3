"""The options for reading and encoding a table, checked before any work."""

import codecs
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from numbers import Real
from typing import Any, TypeVar

from fastbn.data.schema import MISSING
from fastbn.errors import InputError, check_choice, check_integer, unknown
from fastbn.graph.names import match_names
from fastbn.tables.limits import MAX_STATES

DEFAULT_BINS = 4
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(kw_only=True)
class FileOptions:
    """Where the cells are in a file. `read_table` describes each."""

    header: bool | None = None
    skip_rows: int | Collection[int] = 0
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.header is not None and not isinstance(self.header, bool):
            raise InputError(
                f"header must be True or False, not {self.header!r}; skip_rows drops rows above it"
            )
        if isinstance(self.skip_rows, Iterable) and not isinstance(self.skip_rows, str):
            self.skip_rows = list(self.skip_rows)
            for row in self.skip_rows:
                check_integer("each of skip_rows", row, 0)
        else:
            check_integer("skip_rows", self.skip_rows, 0)
        if self.delimiter is not None:
            self.delimiter = _DELIMITER_NAMES.get(str(self.delimiter), str(self.delimiter))
            if len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n\0':
                raise InputError(
                    f"delimiter must be one ASCII character, 'tab' or 'space', not {self.delimiter!r}"
                )
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, TypeError, ValueError):
                raise unknown("encoding", self.encoding, ["utf-8", "utf-16", "cp1252", "latin-1"]) from None
            self.encoding = codecs.lookup(self.encoding).name

    def skipped(self) -> Collection[int]:
        """The rows to skip, counted from 0."""
        return set(self.skip_rows) if isinstance(self.skip_rows, Iterable) else range(self.skip_rows)


@dataclass(kw_only=True)
class ColumnOptions:
    """How cells become states. `Dataset` describes each."""

    columns: Any = None
    drop: Any = None
    missing: str | None = None
    missing_values: Any = None
    bins: Any = None
    binning: str = "quantile"
    categorical: Any = None
    decimal: str | None = None
    merge_spellings: bool = False

    def __post_init__(self) -> None:
        if self.missing is not None:
            check_choice("missing", self.missing, MISSING)
        if self.decimal is not None:
            check_choice("decimal", self.decimal, ".,")
        check_choice("binning", self.binning, ["quantile", "width"])
        check_choice("merge_spellings", self.merge_spellings, [False, True])
        if isinstance(self.bins, Mapping):
            self.bins = {name: _checked_bins(f"bins of {name!r}", bins) for name, bins in self.bins.items()}
        elif self.bins is not None:
            self.bins = _checked_bins("bins", self.bins)


_Options = TypeVar("_Options", FileOptions, ColumnOptions)


def take_options(kind: type[_Options], given: dict[str, Any]) -> _Options:
    """Take the options of one kind out of `given`."""
    return kind(**{field.name: given.pop(field.name) for field in fields(kind) if field.name in given})


def refuse_unknown(given: Iterable[str]) -> None:
    """Refuse what is left once the options that apply have been taken."""
    for name in given:
        of_files = [field.name for field in fields(FileOptions)]
        if name in of_files:
            raise InputError(f"{name} is an option for files, and this table is already in memory")
        valid = [
            *of_files,
            *(field.name for field in fields(ColumnOptions)),
            "weights",
            "schema",
            "cache_bytes",
        ]
        raise unknown("option", name, valid)


def _checked_bins(name: str, bins: Any) -> int | list[float]:
    if not isinstance(bins, Iterable) or isinstance(bins, str):
        check_integer(name, bins, 2, MAX_STATES)
        return int(bins)
    edges = list(bins)
    numeric = all(isinstance(edge, Real) and edge == edge for edge in edges)
    if not (numeric and 0 < len(edges) < MAX_STATES and all(low < high for low, high in pairwise(edges))):
        raise InputError(f"{name} must be a number of bins, or a list of under {MAX_STATES:,} rising edges")
    return edges


def as_list(given: Any) -> list[Any]:
    """The items of an option that takes none, one or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def find_columns(given: Any, names: Collection[Hashable]) -> list[Hashable]:
    """The table's own names for the one or more columns that an option names."""
    wanted = [given] if isinstance(given, tuple) and given in names else as_list(given)
    if not wanted:
        return []
    if not all(isinstance(name, Hashable) for name in wanted):
        raise InputError(f"expected names of columns, not {given!r}")
    found = match_names(dict.fromkeys(wanted), names)
    for name in wanted:
        if name not in found:
            raise unknown("column", name, names)
    return [found[name] for name in wanted]


def by_column(given: Any, names: Collection[Hashable]) -> tuple[Any, dict[Hashable, Any]]:
    """An option's setting for all columns, and those for single ones. A mapping's key None means all."""
    if not isinstance(given, Mapping):
        return given, {}
    single = {name: setting for name, setting in given.items() if name is not None}
    return given.get(None), dict(zip(find_columns(list(single), names), single.values(), strict=True))
