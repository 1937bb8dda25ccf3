"""Cutting measurements into bins. A bin includes its upper edge, and the outer two are open-ended."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np


def quantile_edges(amounts: np.ndarray, counts: np.ndarray, bins: int) -> tuple[float, ...]:
    """Edges of bins with about equal weight. Equal values share a bin, so there may be fewer bins."""
    order = np.argsort(amounts)
    amounts, below = amounts[order], np.cumsum(counts[order])
    ranks = np.arange(1, bins) * (below[-1] - 1) // bins
    edges = amounts[np.searchsorted(below, ranks, side="right")]
    # An edge at the largest value would leave the last bin empty.
    inner = amounts[(amounts < amounts[-1]) & np.isfinite(amounts)]
    return tuple(np.unique(edges.clip(inner[0], inner[-1])).tolist()) if len(inner) else ()


def width_edges(amounts: np.ndarray, bins: int) -> tuple[float, ...]:
    """Edges of bins of equal width between the least and the greatest finite value."""
    finite = amounts[np.isfinite(amounts)]
    if not len(finite) or finite.min() == finite.max():
        return ()
    edges = np.linspace(finite.min(), finite.max(), bins + 1)[1:-1]
    return tuple(sorted({float(f"{edge:.15g}") for edge in edges}))


def given_edges(amounts: np.ndarray, edges: Sequence[float]) -> tuple[float, ...]:
    """The user's edges, less the outer two if they enclose all values, as those of `pandas.cut` do."""
    if len(edges) > 2 and edges[0] <= amounts.min() and amounts.max() <= edges[-1]:
        edges = edges[1:-1]
    return tuple(float(edge) for edge in edges if np.isfinite(edge))


def bin_labels(edges: Sequence[float]) -> tuple[str, ...]:
    """Labels such as "<=2", "(2, 5.5]" and ">5.5", with digits enough to tell the edges apart."""
    if not edges:
        return ("any",)
    for digits in (8, 12, 17):
        texts = [f"{edge + 0.0:.{digits}g}" for edge in edges]
        if len(set(texts)) == len(texts):
            break
    return (f"<={texts[0]}", *(f"({low}, {high}]" for low, high in pairwise(texts)), f">{texts[-1]}")
