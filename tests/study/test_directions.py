from itertools import combinations, permutations

import numpy as np
import pytest

from fastbn import Dag
from fastbn.study.bootstrap.directions import constrained_class


@pytest.mark.parametrize("seed", range(6))
def test_an_arc_is_fixed_when_every_permitted_equivalent_graph_has_it(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        dag = Dag(range(5), [pair for pair in combinations(range(5), 2) if rng.random() < 0.7])
        banned = {(child, parent) for parent, child in dag.arcs if rng.random() < 0.25}
        orientations = {
            tuple((a, b) if place[a] < place[b] else (b, a) for a, b in dag.arcs)
            for place in permutations(range(5))
        }
        members = [
            set(arcs)
            for arcs in orientations
            if not banned & set(arcs) and Dag(range(5), arcs).cpdag() == dag.cpdag()
        ]
        found = constrained_class(dag, lambda *arc, banned=banned: arc not in banned)
        assert set(found.arcs) == set.intersection(*members)
        assert set(found.edges) == set(dag.arcs) - set(found.arcs)
