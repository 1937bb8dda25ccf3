"""Parents that help only together, which no search by single arcs would find."""

import math
from collections.abc import Sequence

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY, VARIABLE, padded
from fastbn.search.candidate_parents import ranks_within, strongest
from fastbn.search.order_search.families import BITS, Families
from fastbn.search.rules import topological_order

# Up to this many columns, every pair of parents is tried. Beyond, an effort of 1 tries more pairs the wider
# the table, between these bounds. They are scored as one batch, at about 80 bytes each.
ALL_PAIRS_COLUMNS, FEWEST_PAIRS, MOST_PAIRS = 32, 5000, 2_000_000
# A dive follows this many families of a node, among this many candidates, for up to this many parents,
DIVERS, DIVE_CANDIDATES, DIVE_STEPS = 3, 40, 6
# while they score at most this much below the family that it started from.
DIVE_DEPTH = 15.0


def try_pairs(families: Families, effort: float) -> None:
    """Explore the pairs of parents that gain more together than apart, as those of an XOR do."""
    scorer, rules, n = families.scorer, families.rules, len(families.nodes)
    budget = math.inf if n <= ALL_PAIRS_COLUMNS else min(max(FEWEST_PAIRS, n * n / 20), MOST_PAIRS) * effort
    # The columns that gain least by any one parent are the likeliest to hide a pair, so they go first.
    ranked = np.argsort(families.pool.scores[:, 0] - families.empty_scores, kind="stable")
    ranked = ranked[~np.isin(ranked, scorer.engine.constant)][: int(min(math.sqrt(budget / 2), n)) + 1]
    allowed = rules.allows(ranked, ranked[:, None]) & (families.room[ranked] >= 2)[:, None]
    # Three columns depend on each other whichever is the child, so one that may take any pair covers them.
    covered = np.tri(len(ranked), dtype=bool) & (allowed.sum(axis=1) == len(ranked) - 1)
    allowed &= ~covered
    sizes = allowed.sum(axis=1)
    count = np.searchsorted(np.cumsum(sizes * (sizes - 1) // 2), budget) + 1
    rows, firsts = np.nonzero(allowed[:count])
    if not len(rows):
        return
    children, later = ranked[rows], allowed[rows] & (np.arange(len(ranked)) > firsts[:, None])
    stems = padded(
        [[first, *rules.required[child]] for first, child in zip(ranked[firsts], children, strict=True)]
    )
    scores = scorer.neighbours(children, stems, np.column_stack([np.where(later, ranked, NOBODY), children]))
    gains = scores - families.empty_scores[children, None]
    alone = np.zeros(allowed.shape)
    alone[rows, firsts] = np.maximum(gains[:, -1], 0)
    found, seconds = np.nonzero(gains[:, :-1] > alone[rows, firsts, None] + alone[rows] + scorer.tolerance)
    strong = np.argsort(-gains[found, seconds], kind="stable")[: 4 * n]
    triples = ranked[np.column_stack([rows[found], firsts[found], seconds])[strong]]
    turned = np.vstack([np.roll(triples, turn, axis=1) for turn in range(3)])
    families.adopt(turned[:, 0], turned[:, 1:])


def dive(families: Families, graph: np.ndarray) -> None:
    """Add parents to the graph's families even at a loss, and keep those that come up higher.

    A child that is on only when five parents all are gains little by any two or three of them.
    """
    scorer, pool, children, masks = families.scorer, families.pool, families.nodes, graph
    floors = scorer.neighbours(children, families.members(children, masks), children[:, None])[:, 0]
    open_ = (pool.candidates != NOBODY) & ~_descends(families.parents(graph), pool.candidates)
    for step in range(DIVE_STEPS):
        scores = families.additions(children, masks, open_[children], floors[children] - DIVE_DEPTH)
        gains = scores - floors[children, None]
        if step == 0:
            open_[:] = False
            best = strongest(gains, DIVE_CANDIDATES)
            open_[np.nonzero(best != NOBODY)[0], best[best != NOBODY]] = True
        rows, slots = np.nonzero(gains > -DIVE_DEPTH)
        children, masks, gains = children[rows], masks[rows] | BITS[slots], gains[rows, slots]
        ranking = np.lexsort((masks, -gains, children))
        repeated = (np.diff(masks[ranking], prepend=0) == 0) & (np.diff(children[ranking], prepend=-1) == 0)
        ranking = ranking[~repeated]
        ranking = ranking[ranks_within(children[ranking]) < DIVERS]
        children, masks, higher = children[ranking], masks[ranking], gains[ranking] > scorer.tolerance
        families.explore_these(children[higher], masks[higher])
        if not len(children):
            break


def _descends(parents: Sequence[Sequence[int]], candidates: np.ndarray) -> np.ndarray:
    """Whether each of a node's candidates descends from it."""
    n = len(parents)
    ancestors = np.zeros((n, n // 8 + 1), np.uint8)
    for node in topological_order(parents, range(n)).tolist():
        ancestors[node, node >> 3] = 1 << (node & 7)
        for parent in parents[node]:
            ancestors[node] |= ancestors[parent]
    nodes = np.arange(n, dtype=VARIABLE)[:, None]
    return (ancestors[candidates, nodes >> 3] >> (nodes & 7) & 1).astype(bool)
