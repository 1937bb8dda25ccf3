"""From each node's scored parent sets to the best graph, by dynamic programming over subsets."""

import numpy as np

from fastbn.kernels.exact import best_graphs
from fastbn.search.run import Run

SUBSETS_AT_ONCE = 1 << 14


def best_graph(
    run: Run, starts: np.ndarray, masks: np.ndarray, scores: np.ndarray, known: float = -np.inf
) -> list[tuple[int, ...]]:
    """Each node's parents. Its sets run from its entry in `starts`, best first; `known` can be beaten."""
    best, sinks = np.zeros(1 << run.n), np.zeros(1 << run.n, np.int8)
    for first in range(1, len(best), SUBSETS_AT_ONCE):
        run.report("ordering subsets", first / len(best))
        best_graphs(starts, masks, scores, known, best, sinks, first, min(first + SUBSETS_AT_ONCE, len(best)))
    parents: list[tuple[int, ...]] = [()] * run.n
    subset = len(best) - 1
    for _ in range(run.n):
        sink = int(sinks[subset])
        subset ^= 1 << sink
        own = masks[starts[sink] : starts[sink + 1]]
        mask = int(own[(own & ~subset).argmin()])
        parents[sink] = tuple(node for node in range(run.n) if mask >> node & 1)
    return parents
