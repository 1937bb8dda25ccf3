"""How each node is drawn: its text, its colour and its probabilities as bars."""

import textwrap
from typing import Any

from fastbn.display.safe_text import shortened
from fastbn.errors import InputError, import_extra

_MAX_BARS = 8
_BAR_POINTS = 64
_BAR, _KNOWN_BAR, _TRACK, _KNOWN_FILL = "#3b6ea5", "#555555", "#ffffff", "#dddddd"
# Graphviz would read escapes, entities and text within <> as markup.
_ESCAPES = str.maketrans({"\\": "\\\\", "&": "&amp;", "<": "&lt;", ">": "&gt;"})


def node_style(text: object, colour: Any, probabilities: Any, known: bool, central: bool) -> dict[str, Any]:
    """A node's attributes for Graphviz. `probabilities` is a Series or None, and `known` marks evidence."""
    lines = textwrap.wrap(shortened(text, 90), 24, break_long_words=False, break_on_hyphens=False)
    lines = [line.translate(_ESCAPES) for line in lines] or [" "]
    style: dict[str, Any] = {"label": "\\n".join(lines)}
    if probabilities is not None:
        style["label"] = _table("<br/>".join(lines) + " (given)" * known, probabilities, known)
    if known:
        style["fillcolor"] = _KNOWN_FILL
    if colour is not None:
        style |= _filled(colour)
    return style | {"penwidth": 2.5, "color": "#1a1a1a"} if central else style


def _filled(colour: Any) -> dict[str, str]:
    """A fill, and text that can be read on it."""
    colours = import_extra("matplotlib.colors", "plot")
    if not colours.is_color_like(colour):
        raise InputError(f'{colour!r} is no colour; give a name such as "gold", or a code such as "#ffd700"')
    red, green, blue, opacity = colours.to_rgba(colour)
    red, green, blue = (1 - opacity * (1 - part) for part in (red, green, blue))
    dark = 0.3 * red + 0.59 * green + 0.11 * blue < 0.5
    return {"fillcolor": colours.to_hex((red, green, blue))} | ({"fontcolor": "white"} if dark else {})


def _table(title: str, probabilities: Any, known: bool) -> str:
    """Graphviz's markup for a title over a row for each state. Of many states, the least likely share one."""
    rows = [(shortened(state, 20), float(p)) for state, p in probabilities.items()]
    if len(rows) > _MAX_BARS:
        ranked = sorted(range(len(rows)), key=lambda place: -rows[place][1])
        rest = [rows[place][1] for place in ranked[_MAX_BARS - 1 :]]
        rows = [rows[place] for place in sorted(ranked[: _MAX_BARS - 1])] + [
            (f"{len(rest)} others", sum(rest))
        ]
    body = "".join(
        f"<tr>{_small(state)}<td>{_bar(p, _KNOWN_BAR if known else _BAR)}</td>{_small(_percent(p))}</tr>"
        for state, p in rows
    )
    head = f'<tr><td colspan="3">{title}</td></tr>'
    return f'<<table border="0" cellspacing="0" cellpadding="1">{head}{body}</table>>'


def _small(text: str) -> str:
    return f'<td align="right"><font point-size="11">{text.translate(_ESCAPES)} </font></td>'


def _bar(probability: float, colour: str) -> str:
    filled = round(probability * _BAR_POINTS)
    cells = "".join(
        f'<td width="{width}" height="9" fixedsize="true" bgcolor="{fill}"></td>'
        for width, fill in ((filled, colour), (_BAR_POINTS - filled, _TRACK))
        if width
    )
    return f'<table border="0" cellspacing="0" cellpadding="0"><tr>{cells}</tr></table>'


def _percent(probability: float) -> str:
    """Only what is impossible shows as 0%, and only what is certain as 100%."""
    if probability == 0 or probability > 1 - 1e-12:
        return f"{probability:.0%}"
    return "<0.1%" if probability < 0.001 else ">99.9%" if probability > 0.999 else f"{probability:.1%}"
