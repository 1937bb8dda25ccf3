"""What is worth pointing out though nothing is changed: codes that may mean a gap, and a column of counts."""

import re
from collections.abc import Hashable, Mapping
from math import prod

import numpy as np

from fastbn.tables.columns import Column
from fastbn.tables.kinds import FEW_VALUES, Reading
from fastbn.tables.values import number

# Such as 99, 998, 777 and 999.9, of either sign.
_LONG_CODES = [
    float(text)
    for length in range(1, 9)
    for text in (
        *("9" * length + last for last in ("9", "8", "7", "6", "9.9")),
        "8" * length + "8",
        "7" * length + "7",
    )
]
_CODES = frozenset([9, -9, -8, -7, -1, *_LONG_CODES, *(-code for code in _LONG_CODES)])
_COUNT_NAME = re.compile(
    r"(?i)_?(freq(uency|uencies)?|counts?|n|nn|num|number|cases|total|(n|num)_\w+|\w+_count)_?"
)
_WEIGHT_NAME = re.compile(r"(?i)w|wt|f?weights?")


def gap_codes(reading: Reading) -> list[float]:
    """The values, such as -99 or 999, that surveys use for gaps and that stand apart from the others."""
    column, amounts, _ = reading
    if amounts is None:
        if column.declared or len(column.values) > FEW_VALUES:
            return []
        own = [amount for amount in map(number, column.values) if amount == amount]
        return (
            sorted(own) if _CODES.issuperset(own) and 9 not in own and len(own) < len(column.values) else []
        )
    if len(amounts) < 3 or _CODES.isdisjoint([amounts[amounts.argmin()], amounts[amounts.argmax()]]):
        return []
    coded = np.isin(amounts, list(_CODES))
    if len(rest := amounts[~coded]) < 2:
        return []
    low, high = rest.min(), rest.max()
    far = max(high - low, 3)

    def apart(code: float) -> bool:
        if code == -1:
            return low >= 0 and len(rest) > FEW_VALUES
        return code >= high + far or code <= low - far or code < 0 <= low

    return sorted(filter(apart, amounts[coded].tolist()))


def column_of_counts(readings: Mapping[Hashable, Reading]) -> Hashable | None:
    """A column of whole numbers that is named like counts, beside columns in which no row is repeated."""
    for name, (column, amounts, _) in readings.items():
        if amounts is None or not (_COUNT_NAME.fullmatch(str(name)) or _WEIGHT_NAME.fullmatch(str(name))):
            continue
        others = [reading.column for other, reading in readings.items() if other != name]
        rows, cells = len(column.codes), prod(len(other.values) + other.has_gaps() for other in others)
        # A measurement tells all rows apart by itself, and a weight may be a body's.
        plausible = rows == cells if _WEIGHT_NAME.fullmatch(str(name)) else rows <= cells
        if not plausible or not others or any(len(other.values) == rows > FEW_VALUES for other in others):
            continue
        whole = len(amounts) > 1 and amounts.min() >= 0 and (amounts == np.floor(amounts)).all()
        if whole and not _has_equal_rows(others):
            return name
    return None


def _has_equal_rows(columns: list[Column]) -> bool:
    import pandas as pd

    return bool(pd.DataFrame(dict(enumerate(column.codes for column in columns))).duplicated().any())
