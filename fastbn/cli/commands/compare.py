"""`fastbn compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from fastbn.cli.console import show, show_json
from fastbn.graph import comparison as graphs

_KINDS = ("added", "missing", "reversed")


def compare(learned: Path, true: Path, /, *, json: Annotated[bool, Parameter(negative=())] = False) -> None:
    """Compare a learned graph with the true one.

    Args:
        learned: A graph, result or network file.
        true: Another, or a bundled network's name.
        json: Print one JSON object instead of text.
    """
    from fastbn.network.files import load_any

    comparison = graphs.compare(load_any(learned), load_any(true))
    if json:
        show_json(comparison_fields(comparison))
    else:
        show_comparison(comparison)


def comparison_fields(comparison: graphs.Comparison) -> dict[str, Any]:
    """A comparison for JSON."""
    return asdict(comparison) | {"hamming": comparison.hamming}


def show_comparison(comparison: graphs.Comparison) -> None:
    """Print each wrong arc, then the totals."""
    for kind in _KINDS:
        for parent, child in getattr(comparison, kind):
            show(f"{kind:<9} {parent} -> {child}")
    totals = ", ".join(f"{len(getattr(comparison, kind))} {kind}" for kind in _KINDS)
    show(f"{totals}: Hamming distance {comparison.hamming}, CPDAG SHD {comparison.cpdag_shd}")
