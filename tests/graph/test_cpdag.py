import random
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pytest

from fastbn import Constraints, Cpdag, Dag, InputError, learn, load_result
from fastbn.graph.dag import find_cycle
from tests.naive.graphs import all_classes, class_key, keeps, shared_and_open
from tests.naive.problems import chain_frame, random_constraints


def check_every_orientation(nodes, skeleton):
    """Graphs are equivalent if they share skeleton and v-structures; an arc is one that all of them have."""
    classes = defaultdict(list)
    for arcs in product(*[(pair, pair[::-1]) for pair in skeleton]):
        if find_cycle(arcs) is None:
            classes[class_key(arcs)].append(arcs)
    for members in classes.values():
        expected = Cpdag(nodes, *shared_and_open(members))
        assert set(expected.to_dag().arcs) in map(set, members)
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


def after_each(experiments, arcs):
    """What can be seen of a graph: its class after each experiment has cut the arcs into the nodes set."""
    return [class_key([arc for arc in arcs if arc[1] not in nodes]) for nodes in [(), *experiments]]


@pytest.mark.parametrize("seed", range(30))
def test_the_class_under_constraints_and_experiments_is_that_of_enumeration(seed):
    rng = np.random.default_rng(seed)
    constraints = random_constraints(range(4), rng) if seed % 3 else Constraints()
    experiments = [set(np.flatnonzero(rng.random(4) < 0.4).tolist()) for _ in range(seed % 4)]
    for members in all_classes(4).values():
        seen = {arcs: after_each(experiments, arcs) for arcs in members if keeps(constraints, arcs)}
        for arcs in seen:
            alike = [other for other in seen if seen[other] == seen[arcs]]
            expected = Cpdag(range(4), *shared_and_open(alike))
            assert Dag(range(4), arcs).cpdag(constraints, experiments) == expected


@pytest.mark.parametrize("seed", range(40))
def test_forbidden_arcs_on_five_nodes(seed):
    rng = np.random.default_rng(seed)
    arcs = [pair for pair in combinations(range(5), 2) if rng.random() < 0.7]
    constraints = Constraints(forbidden=[arc[::-1] for arc in arcs if rng.random() < 0.25])
    graphs = {tuple((a, b) if at[a] < at[b] else (b, a) for a, b in arcs) for at in permutations(range(5))}
    members = [other for other in graphs if keeps(constraints, other) and class_key(other) == class_key(arcs)]
    assert Dag(range(5), arcs).cpdag(constraints) == Cpdag(range(5), *shared_and_open(members))


def test_constraints_read_as_text_find_integer_nodes():
    found = Dag(range(3), [(0, 1), (1, 2)]).cpdag(Constraints(tiers=[["0"], ["1"]]))
    assert (found.arcs, found.edges) == (((0, 1), (1, 2)), ())


def test_a_pattern_with_no_graph_is_refused_unless_asked_for():
    square = Cpdag("ABCD", [], ["AB", "BC", "CD", "DA"])
    with pytest.raises(InputError, match="strict=False"):
        square.to_dag()
    assert set(map(frozenset, square.to_dag(strict=False).arcs)) == set(map(frozenset, square.edges))
    with pytest.raises(InputError, match="form a cycle"):
        Cpdag("ABCD", ["AB", "BC", "CA"], ["AD"]).to_dag(strict=False)


@pytest.mark.parametrize(
    ("arcs", "edges", "message"),
    [
        (["AC"], [], "unknown node 'C'"),
        ([], ["AA"], "itself"),
        (["AB", "BA"], [], "joined twice"),
        (["AB"], ["AB"], "joined twice"),
        (["ABA"], [], "pairs"),
    ],
)
def test_links_that_make_no_graph_are_refused(arcs, edges, message):
    with pytest.raises(InputError, match=message):
        Cpdag("AB", arcs, edges)


def test_names_that_are_no_nodes_are_refused():
    dag = Dag(["rain", "wet"], [("rain", "wet")])
    for known in ({"constraints": Constraints(tiers=[["Rain"]])}, {"experiments": [["Rain"]]}):
        with pytest.raises(InputError, match="did you mean 'rain'"):
            dag.cpdag(**known)
    with pytest.raises(InputError, match="list of lists"):
        dag.cpdag(experiments=[1])


def test_a_results_class_follows_its_constraints_and_experiments_and_is_saved(tmp_path):
    frame, chain = chain_frame(500, [2, 2, 2]), Cpdag(range(3), [(0, 1), (1, 2)])
    tiered = learn(frame, "hill-climb", constraints=Constraints(tiers=[[0], [1]]))
    tried = replace(tiered, constraints=Constraints(), experiments=(frozenset([0]),))
    assert not tiered.dag.cpdag().arcs
    for result in (tiered, tried):
        result.save(tmp_path / "result.json")
        assert result.cpdag == load_result(tmp_path / "result.json").cpdag == chain
