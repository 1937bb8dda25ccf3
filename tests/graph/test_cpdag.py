import random
from collections import defaultdict
from itertools import combinations, permutations, product

import pytest

from fastbn import Cpdag, Dag
from fastbn.graph.dag import find_cycle


def v_structures(arcs):
    joined = {frozenset(arc) for arc in arcs}
    pairs = permutations(arcs, 2)
    return frozenset((a, c, b) for (a, c), (b, d) in pairs if c == d and frozenset((a, b)) not in joined)


def check_every_orientation(nodes, skeleton):
    """Graphs are equivalent if they share skeleton and v-structures; an arc is one that all of them have."""
    classes = defaultdict(list)
    for arcs in product(*[(pair, pair[::-1]) for pair in skeleton]):
        if find_cycle(arcs) is None:
            classes[v_structures(arcs)].append(arcs)
    for members in classes.values():
        shared = set.intersection(*map(set, members))
        expected = Cpdag(nodes, shared, set(members[0]) - shared)
        assert all(Dag(nodes, arcs).cpdag() == expected for arcs in members)
    return len(classes)


def test_every_graph_of_four_nodes():
    pairs = list(combinations(range(4), 2))
    skeletons = [skeleton for size in range(7) for skeleton in combinations(pairs, size)]
    assert sum(check_every_orientation(range(4), skeleton) for skeleton in skeletons) == 185


@pytest.mark.parametrize("seed", range(12))
def test_every_orientation_of_larger_skeletons(seed):
    nodes = range(5 + seed % 3)
    assert check_every_orientation(nodes, random.Random(seed).sample(list(combinations(nodes, 2)), 8)) > 1


def test_edges_have_no_direction():
    assert Cpdag("AB", [], [("A", "B")]) == Cpdag("BA", [], [("B", "A")]) != Cpdag("AB", [("A", "B")])
