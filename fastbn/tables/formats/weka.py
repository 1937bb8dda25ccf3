"""Weka's ARFF files."""

import io
import re
from dataclasses import replace
from typing import IO

import arff
import numpy as np

from fastbn.errors import InputError
from fastbn.tables.columns import Column, Columns, tidy_table
from fastbn.tables.formats.frames import table_of
from fastbn.tables.options import FileOptions
from fastbn.tables.values import typed, whole

# The library knows no dates, which serve as well as text.
_DATE = re.compile(r"""(?i)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""")


def read_arff(file: IO[bytes], options: FileOptions, all_columns: bool) -> Columns:
    """Nominal attributes are categories in their declared order, and ? is a gap."""
    with io.TextIOWrapper(file, options.encoding) as text:
        # The library wants a space after each keyword.
        lines = (
            re.sub(r"^\s*(@\w+)\s+", r"\1 ", _DATE.sub(r"\1string", line.lstrip("\ufeff"))) for line in text
        )
        try:
            content = arff.load(lines, encode_nominal=True)
        except UnicodeError:
            raise
        except arff.ArffException as error:
            # Its own text fails on a value that holds a percent sign.
            reason = error.message.replace("%d", str(error.line))
            raise InputError(f"not a readable ARFF file ({' '.join(reason.split())[:200]})") from error
        except (ValueError, LookupError, OverflowError) as error:
            raise InputError(f"not a readable ARFF file ({error!r:.200})") from error
    if not content["data"]:
        raise InputError("the table has a header but no rows")
    names, kinds = zip(*content["attributes"], strict=True)
    columns = table_of(np.array(content["data"], object)).values()
    return tidy_table(names, map(_of_kind, columns, kinds))


def _of_kind(column: Column, kind: str | list[str]) -> Column:
    if isinstance(kind, str):
        return replace(column, values=whole(column.values))
    return Column(kind, column.looked_up(column.values), declared=True).relabelled(
        typed(list(map(str, kind)))
    )
