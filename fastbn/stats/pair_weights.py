"""The weights of pairs of columns in BENEDICT's discrepancy. Imports nothing heavy."""

from collections.abc import Hashable, Mapping
from typing import Any

from fastbn.errors import InputError, check_number

WeightedPairs = tuple[tuple[Hashable, Hashable, float], ...]


def weighted_pairs(weights: Any) -> WeightedPairs:
    """Pair weights as (a, b, weight) triples, from those or from a mapping of pairs to weights."""
    try:
        items = [(*pair, w) for pair, w in weights.items()] if isinstance(weights, Mapping) else weights or ()
        triples = tuple((a, b, weight) for a, b, weight in items)
        pairs = [frozenset((a, b)) for a, b, _ in triples]
    except (TypeError, ValueError):
        raise InputError("pair_weights must be {(a, b): weight} or a list of (a, b, weight)") from None
    seen: dict[frozenset[Hashable], float] = {}
    for pair, (a, b, weight) in zip(pairs, triples, strict=True):
        check_number(f"the weight of the pair {a!r}, {b!r}", weight, 0, closed=True)
        if seen.setdefault(pair, weight) != weight:
            raise InputError(f"the pair {a!r}, {b!r} has two weights, {seen[pair]:g} and {weight:g}")
    return triples
