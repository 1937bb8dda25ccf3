"""Dynamic programming over subsets of the nodes (Silander and Myllymaki 2006)."""

import numpy as np

from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.jit import kernel


@kernel
def best_graphs(
    starts: np.ndarray,
    masks: np.ndarray,
    scores: np.ndarray,
    known: float,
    best: np.ndarray,
    sinks: np.ndarray,
    first: int,
    end: int,
) -> None:
    """The best score of a graph on each subset from `first` to `end`, and that graph's last node.

    A node's families run from its entry in `starts`, by falling score. A subset that cannot lead to a
    graph above the score `known`, even if each other node gets its best family, is left at minus infinity.
    """
    nodes = len(starts) - 1
    for subset in range(first, end):
        bar = known
        for node in range(nodes):
            bar -= scores[starts[node]] * (1 - (subset >> node & 1))
        best[subset], rest = -np.inf, subset
        while rest != 0:
            node = lowest_bit(rest)
            rest ^= 1 << node
            others = best[np.uint64(subset ^ 1 << node)]
            for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                if others + scores[entry] <= bar:
                    break
                if masks[entry] & ~subset == 0:
                    bar = best[subset] = others + scores[entry]
                    sinks[subset] = node
                    break
