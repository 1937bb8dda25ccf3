"""The choice of one move in hill climbing, and the paths that bar a move."""

import numpy as np

from fastbn.kernels.jit import kernel, signed

NO_MOVE, ADD, REMOVE, REVERSE = range(4)


@kernel
def best_move(
    gains: np.ndarray,
    bounds: np.ndarray,
    arcs: np.ndarray,
    reaches: np.ndarray,
    parents: np.ndarray,
    frozen: np.ndarray,
    least: float,
    tolerance: float,
) -> tuple[int, int, int, float]:
    """The move that keeps the graph acyclic and gains most, if over `least`: (kind, parent, child, gain).

    `gains`, `arcs` and `frozen` are indexed [child, parent], and reaches[a, b] says that b is a or
    descends from it. `bounds` holds an upper bound on each child's best addition, which spares most rows
    a scan, and is tightened here. Of gains within `tolerance`, the first found wins.
    """
    kind, best_parent, best_child, best = NO_MOVE, 0, 0, least
    for child in range(len(gains)):
        if bounds[child] > best + tolerance:
            bound = -np.inf
            for parent in range(len(gains)):
                gain = gains[child, parent]
                if gain > min(bound, best) and not arcs[child, parent] and not reaches[child, parent]:
                    bound = max(bound, gain)
                    if gain > best + tolerance and not frozen[child, parent]:
                        kind, best_parent, best_child, best = ADD, parent, child, gain
            bounds[child] = bound
        for place in range(parents.shape[1]):
            parent = signed(parents[child, place])
            if parent < 0:
                break
            gain = gains[child, parent]
            if frozen[child, parent]:
                continue
            if gain > best + tolerance:
                kind, best_parent, best_child, best = REMOVE, parent, child, gain
            gain += gains[parent, child]
            if gain > best + tolerance:
                paths = 0
                for other in parents[child]:
                    paths += other >= 0 and reaches[parent, other]
                if paths == 1:
                    kind, best_parent, best_child, best = REVERSE, parent, child, gain
    return kind, best_parent, best_child, best


@kernel
def extend_reach(reaches: np.ndarray, parent: int, child: int) -> None:
    """After an arc is added, let whoever reaches the parent reach all that the child does."""
    below = reaches[child]
    for node in range(len(reaches)):
        if reaches[node, parent] and not reaches[node, child]:
            own = reaches[node]
            for other in range(len(own)):
                own[other] |= below[other]
