"""A grid's summary as tables for a paper, in Markdown, LaTeX or CSV."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

from fastbn.display.safe_text import plain
from fastbn.graph.arc_list import name_cell

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {"held_out_log_likelihood": "held-out", "label": "method"}
_FORMATS = {"bic": ",.0f", "k2": ",.0f", "kullback": ".3f", "g": ".3f", "held_out_log_likelihood": ".3f"}
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    # At the start of a line, these would be read as arguments of the line break before.
    **{"[": "{[}", "*": "{*}"},
}


class Sheet(NamedTuple):
    """A table of text, in which the first `text_columns` name each line and the rest are figures."""

    caption: str
    header: list[str]
    lines: list[list[str]]
    text_columns: int


def mean_sheets(summary: pd.DataFrame, *, wide: bool) -> list[Sheet]:
    """The means: a column for each measure or, if `wide`, a table for each with a column for each size."""
    caption = "mean over the seeds (standard deviation)"
    counts = ["runs", *(name for name in ("timed_out", "failed") if summary[name].any())]
    return _sheets(summary, caption, _mean, counts, wide)


def difference_sheets(summary: pd.DataFrame, baseline: str, basis: str, *, wide: bool) -> list[Sheet]:
    """The paired differences, laid out as the means are. `basis` says what the brackets and p are."""
    others = summary[summary["label"] != baseline]
    caption = f"difference from {baseline} on the same samples, {basis}"
    return _sheets(others, caption, _difference, ["pairs"], wide) if len(others) else []


def _sheets(
    summary: pd.DataFrame, caption: str, cell: Callable[[Any], str], counts: list[str], wide: bool
) -> list[Sheet]:
    keys = ["network", *["noise"] * bool((summary["noise"] != "none").any()), "label"]
    headings = [_HEADINGS.get(key, key) for key in keys]

    def cells(rows: Sequence[Any], most: int) -> Iterator[str]:
        """A figure that rests on fewer runs than the others says on how many."""
        for row in rows:
            count = 0 if row is None else getattr(row, counts[0])
            yield cell(row) + f" n={count}" * bool(count < most) if count else "-"

    if not wide:
        measures = [_HEADINGS.get(name, name) for name in summary["measure"].unique()]
        lines = []
        for (*names, size), rows in _grouped(summary, [*keys, "rows"]).items():
            tally = [max(getattr(row, name) for row in rows) for name in counts]
            lines.append([*names, f"{size:,}", *map(str, tally), *cells(rows, tally[0])])
        header = [*headings, "rows", *(name.replace("_", " ") for name in counts), *measures]
        return [Sheet(caption[0].upper() + caption[1:], header, lines, len(keys))]
    sheets, sizes = [], sorted(summary["rows"].unique())
    for measure, own in summary.groupby("measure", sort=False):
        most, lines = own[counts[0]].max(), []
        for named, rows in _grouped(own, keys).items():
            by_size = {row.rows: row for row in rows}
            lines.append([*named, *cells([by_size.get(size) for size in sizes], most)])
        header = [*headings, *(f"{size:,} rows" for size in sizes)]
        sheets.append(Sheet(f"{measure}: {caption}, n={most}", header, lines, len(keys)))
    return sheets


def _grouped(summary: pd.DataFrame, keys: list[str]) -> dict[tuple[Any, ...], list[Any]]:
    groups: dict[tuple[Any, ...], list[Any]] = {}
    for row in summary.itertuples():
        groups.setdefault(tuple(getattr(row, key) for key in keys), []).append(row)
    return groups


def _figure(measure: str, value: float, sign: str = "") -> str:
    if measure.endswith("seconds"):
        return f"{value:{sign}#.3g}" if abs(value) < 99.9 else f"{value:{sign},.0f}"
    if measure.endswith(("precision", "recall", "f1")):
        return f"{value:{sign}z.3f}"
    return f"{value:{sign}z{',.0f' if measure.startswith('work.') else _FORMATS.get(measure, ',.1f')}}"


def _mean(row: Any) -> str:
    spread = "" if isnan(row.sd) else f" ({_figure(row.measure, row.sd)})"
    return _figure(row.measure, row.mean) + spread


def _difference(row: Any) -> str:
    mean, low, high = (_figure(row.measure, value, "+") for value in (row.difference, row.low, row.high))
    if isnan(row.p):
        return mean
    return f"{mean} [{low}, {high}] {'p<0.001' if row.p < 0.001 else f'p={row.p:.3f}'}"


def markdown_lines(sheets: Sequence[Sheet], notes: Sequence[str]) -> Iterator[str]:
    def text(words: str) -> str:
        # An underscore inside a word starts no emphasis.
        return re.sub(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain(words))

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    for i, (caption, header, lines, left) in enumerate(sheets):
        yield from [*[""] * (i > 0), f"{text(caption)}.", "", line([text(heading) for heading in header])]
        yield "|" + "---|" * left + "--:|" * (len(header) - left)
        yield from (line([*map(text, cells[:left]), *cells[left:]]) for cells in lines)
    for note in notes:
        yield from ["", f"Note: {text(note)}."]


def latex_lines(sheets: Sequence[Sheet], notes: Sequence[str]) -> Iterator[str]:
    """A `table` for each sheet, with the rules of the package booktabs."""

    def text(words: str) -> str:
        return plain(words).translate(str.maketrans(_LATEX))

    def figures(cell: str) -> str:
        return re.sub(r"(?<!e)[-+<](?=\d)", r"$\g<0>$", cell)

    remarks = "".join(f" Note: {text(note)}." for note in notes)
    for caption, header, lines, left in sheets:
        yield from [r"\begin{table}", r"\centering", rf"\caption{{{text(caption)}.{remarks}}}"]
        yield rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(header) - left)}}}"
        yield from [r"\toprule", " & ".join(map(text, header)) + r" \\"]
        for before, cells in zip([None, *lines], lines, strict=False):
            if before is None or before[0] != cells[0]:
                yield r"\midrule"
            yield " & ".join([*map(text, cells[:left]), *map(figures, cells[left:])]) + r" \\"
        yield from [r"\bottomrule", r"\end{tabular}", r"\end{table}"]


def csv_lines(summary: pd.DataFrame) -> Iterator[str]:
    """The summary itself, unrounded."""
    yield ",".join(summary.columns)
    for row in summary.itertuples(index=False):
        yield ",".join(name_cell(v) if isinstance(v, str) else "" if isnan(v) else str(v) for v in row)
