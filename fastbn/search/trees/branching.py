"""The heaviest forest of arcs, by Chu, Liu and Edmonds' method in Tarjan's form for dense graphs."""

import numpy as np


def heaviest_branching(weights: np.ndarray) -> list[int]:
    """Each node's parent in the heaviest graph with no cycle and at most one parent a node.

    `weights[child, parent]` is minus infinity for an arc that may not be used, and is overwritten. The
    diagonal holds the weight of being a root, which is given as its own parent. Ties favour early roots.
    """
    n = len(weights)
    # A group is a node, or a cycle of groups. It takes the row of its first node, where each source has the
    # best that the group can gain from it, and `heads` has the node at which that arc enters.
    heads: dict[int, np.ndarray] = {}
    first_of, group_at = np.arange(n), list(range(n))
    entering: dict[int, tuple[int, int]] = {}
    outer: dict[int, int] = {}
    settled, groups = np.zeros(n, bool), n
    for start in range(n):
        path = [] if settled[start] else [start]
        while path:
            first = path[-1]
            row, inside = weights[first], first_of == first
            ties = row == row.max()
            source = int((ties & inside if ties[inside].any() else ties).argmax())
            entering[group_at[first]] = source, int(heads[first][source]) if first in heads else first
            row -= row[source]
            if inside[source] or settled[source]:
                settled[np.isin(first_of, path)] = True
                path = []
            elif first_of[source] not in path:
                path.append(int(first_of[source]))
            else:
                cycle = path[path.index(first_of[source]) :]
                path[-len(cycle) :] = [min(cycle)]
                outer.update((group_at[member], groups) for member in cycle)
                _contract(sorted(cycle), weights, heads, first_of)
                group_at[min(cycle)], groups = groups, groups + 1
    return _expanded(n, entering, outer)


def _contract(
    cycle: list[int], weights: np.ndarray, heads: dict[int, np.ndarray], first_of: np.ndarray
) -> None:
    """Make one group of several. For a source inside it, only the weight of being a root is kept."""
    rows = weights[cycle]
    ends = np.array([heads.pop(member, np.full(len(weights), member)) for member in cycle])
    inside = np.isin(first_of, cycle)
    rows[inside & (first_of != np.c_[cycle])] = -np.inf
    weights[cycle[0]], heads[cycle[0]] = rows.max(axis=0), ends[rows.argmax(axis=0), np.arange(len(weights))]
    first_of[inside] = cycle[0]


def _expanded(n: int, entering: dict[int, tuple[int, int]], outer: dict[int, int]) -> list[int]:
    """Open the groups from the outside in. The arc into a cycle replaces that of each group it enters."""
    parents = list(range(n))
    for group in sorted(entering, reverse=True):
        if group in entering:
            source, inner = entering[group]
            parents[inner] = source
            while inner != group:
                del entering[inner]
                inner = outer[inner]
    return parents
