"""Separators, constraints and the set of all graphs, by brute force. A graph is a set of arcs."""

from collections import Counter
from functools import cache
from itertools import combinations, product


def ancestors(arcs, nodes):
    """The nodes, and all from which arcs lead to them."""
    found = set(nodes)
    while more := {parent for parent, child in arcs if child in found} - found:
        found |= more
    return found


def is_acyclic(arcs):
    while arcs:
        children = {child for _, child in arcs}
        rest = [arc for arc in arcs if arc[0] in children]
        if len(rest) == len(arcs):
            return False
        arcs = rest
    return True


def moral_neighbours(arcs, x, y):
    """The moral graph of the ancestral set of x and y."""
    neighbours = {node: set() for node in ancestors(arcs, (x, y))}
    for node in neighbours:
        family = {node} | {parent for parent, child in arcs if child == node}
        for member in family:
            neighbours[member] |= family - {member}
    return neighbours


def reached(neighbours, start, blocked):
    """The nodes joined to `start` by paths that avoid the blocked ones."""
    found = [start]
    for node in found:
        found.extend(neighbours[node].difference(found, blocked))
    return set(found)


def minimum_separator(arcs, x, y):
    """Of the smallest sets that d-separate x and y, the one that leaves least on the side of y."""
    inside = ancestors(arcs, (x, y))
    return _minimum_separator(frozenset(arc for arc in arcs if arc[1] in inside), x, y)


@cache
def _minimum_separator(arcs, x, y):
    neighbours = moral_neighbours(arcs, x, y)
    others = set(neighbours) - {x, y}
    for size in range(len(others) + 1):
        sides = {frozenset(cut): reached(neighbours, y, cut) for cut in combinations(others, size)}
        if sides := {cut: side for cut, side in sides.items() if x not in side}:
            (nearest,) = (cut for cut in sides if all(sides[cut] <= side for side in sides.values()))
            return nearest
    raise ValueError("the nodes are adjacent")


@cache
def all_graphs(n):
    """Every acyclic graph on range(n)."""
    options = [((), ((a, b),), ((b, a),)) for a, b in combinations(range(n), 2)]
    return [arcs for choice in product(*options) if is_acyclic(arcs := sum(choice, ()))]


def may_have(constraints, parent, child):
    """Whether the constraints permit this arc, taken alone."""
    order, arc = constraints.order, (parent, child)
    tier = {name: number for number, names in enumerate(constraints.tiers or ()) for name in names}
    return (
        (order is None or order.index(parent) < order.index(child))
        and not (parent in tier and child in tier and tier[parent] > tier[child])
        and arc not in constraints.forbidden
        and (constraints.allowed is None or arc in constraints.allowed or arc in constraints.required)
    )


def keeps(constraints, arcs):
    """Whether the arcs are an acyclic graph that keeps every constraint."""
    most = max(Counter(child for _, child in arcs).values(), default=0)
    return (
        all(may_have(constraints, *arc) for arc in arcs)
        and set(constraints.required) <= set(arcs)
        and (constraints.max_parents is None or most <= constraints.max_parents)
        and is_acyclic(arcs)
    )


def class_key(arcs):
    """The skeleton and the v-structures, which equivalent graphs share."""
    skeleton = frozenset(map(frozenset, arcs))
    return skeleton, frozenset(
        (frozenset((a, b)), middle)
        for (a, middle), (b, other) in combinations(arcs, 2)
        if middle == other and frozenset((a, b)) not in skeleton
    )


@cache
def all_classes(n):
    """The graphs on range(n), by equivalence class."""
    found = {}
    for arcs in all_graphs(n):
        found.setdefault(class_key(arcs), []).append(arcs)
    return found


def shared_and_open(graphs):
    """The arcs that all the graphs have, and the first graph's others."""
    arcs = set.intersection(*map(set, graphs))
    return arcs, set(graphs[0]) - arcs
