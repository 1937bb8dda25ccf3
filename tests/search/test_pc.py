from itertools import combinations

import numpy as np
import pytest

import fastbn
from fastbn import PC, Constraints, Cpdag, Dag, learn
from fastbn.search.pc.driver import pc_with
from fastbn.search.rules import Rules
from fastbn.search.run import Run
from fastbn.workers import Workers
from tests.naive.counting import Table
from tests.naive.graphs import all_graphs, keeps
from tests.naive.problems import chain_frame, random_arcs, random_constraints, sampled


def with_oracle(truth, constraints):
    """PC's CPDAG, graph and notes when its tests are d-separation in a graph on 0, 1, ..."""
    data = fastbn.Dataset(chain_frame(60, [2] * len(truth.nodes)))
    run = Run(data, constraints, Rules(constraints, data), 0, Workers(1), None, 0.0)

    def oracle(*tests):
        rows = zip(*(column.tolist() for column in tests), strict=True)
        return np.array([truth.d_separated(x, y, given) for x, y, given in rows], bool)

    found = pc_with(run, oracle, None)
    arcs = [(parent, child) for child, parents in enumerate(found.parents) for parent in parents]
    return Cpdag(truth.nodes, *found.pattern), Dag(truth.nodes, arcs), run.notes


def pattern_of(nodes, graphs):
    """The arcs that all the graphs share, and the rest as edges."""
    arcs = set.intersection(*map(set, graphs))
    return Cpdag(nodes, arcs, set(graphs[0]) - arcs)


def class_key(arcs):
    skeleton = frozenset(map(frozenset, arcs))
    return skeleton, frozenset(
        (frozenset((a, b)), middle)
        for (a, middle), (b, other) in combinations(arcs, 2)
        if middle == other and frozenset((a, b)) not in skeleton
    )


@pytest.fixture(scope="module")
def classes():
    """The graphs on four nodes, by equivalence class."""
    found = {}
    for arcs in all_graphs(4):
        found.setdefault(class_key(arcs), []).append(arcs)
    return list(found.values())


def test_every_class_on_four_nodes(classes):
    assert len(classes) == 185
    for members in classes:
        pattern, dag, notes = with_oracle(Dag(range(4), members[0]), Constraints())
        assert (pattern, notes) == (pattern_of(range(4), members), [])
        assert class_key(dag.arcs) == class_key(members[0])


def test_a_required_arc_orients_all_that_follows_from_it(classes):
    for members in classes:
        for edge in pattern_of(range(4), members).edges:
            for arc in (edge, edge[::-1]):
                agreeing = [arcs for arcs in members if arc in arcs]
                pattern, dag, _ = with_oracle(Dag(range(4), agreeing[0]), Constraints(required=[arc]))
                assert pattern == pattern_of(range(4), agreeing)
                assert set(dag.arcs) in list(map(set, agreeing))


@pytest.mark.parametrize("seed", range(20))
def test_an_oracle_gives_the_true_cpdag(seed, monkeypatch):
    monkeypatch.setattr("fastbn.search.pc.driver.TESTS_AT_ONCE", 32)
    random = np.random.default_rng(seed)
    truth = Dag(range(10), random_arcs(random.permutation(10).tolist(), 0.3, random))
    pattern, dag, notes = with_oracle(truth, Constraints())
    assert (pattern, dag.cpdag(), notes) == (truth.cpdag(), truth.cpdag(), [])


@pytest.mark.parametrize("required", [[], [(0, 2)]])
def test_a_pair_that_is_ruled_out_can_still_be_a_v_structure(required):
    truth = Dag(range(3), [(0, 2), (1, 2)])
    pattern, dag, _ = with_oracle(truth, Constraints(required=required, forbidden=[(0, 1), (1, 0)]))
    assert (pattern, dag) == (truth.cpdag(), truth)


@pytest.mark.parametrize("seed", range(30))
def test_true_constraints_lead_to_an_equivalent_graph_that_keeps_them(seed):
    random = np.random.default_rng(seed)
    order = random.permutation(7).tolist()
    known = random_constraints(order, random, order, max_parents=False)
    arcs = [arc for arc in random_arcs(order, 0.5, random) if keeps(known, [*known.required, arc])]
    truth = Dag(range(7), {*arcs, *known.required})
    constraints = Constraints(None, known.tiers, known.required, known.forbidden, known.allowed)
    pattern, dag, notes = with_oracle(truth, constraints)
    assert set(pattern.arcs) <= set(truth.arcs)
    assert keeps(constraints, dag.arcs)
    assert set(map(frozenset, dag.arcs)) == set(map(frozenset, truth.arcs))
    assert (dag.cpdag(), notes) == (truth.cpdag(), [])


@pytest.mark.parametrize("df", ["full", "adjusted"])
@pytest.mark.parametrize("seed", range(4))
def test_the_skeleton_is_pc_stables_and_the_graph_is_of_its_class_or_says_not(seed, df):
    dag, frame = sampled(9, 500, seed, degree=3)
    table, adjacent = Table(frame), {node: set(dag.nodes) - {node} for node in dag.nodes}
    for size in range(8):
        adjacent = {
            x: {
                y
                for y in adjacent[x]
                if all(
                    table.p_value(x, y, given, df) <= 0.05
                    for others in (adjacent[x] - {y}, adjacent[y] - {x})
                    for given in combinations(sorted(others), size)
                )
            }
            for x in adjacent
        }
    result = learn(frame, PC(0.05, df))
    assert set(map(frozenset, result.dag.arcs)) == {frozenset((x, y)) for x in adjacent for y in adjacent[x]}
    assert set(result.cpdag.arcs) <= set(result.dag.arcs)
    assert (result.dag.cpdag() == result.cpdag) == (not result.notes)


def test_a_cpdag_is_that_of_its_graph_unless_a_note_says_otherwise():
    results = [learn(sampled(10, 300, seed, degree=3)[1], "pc") for seed in range(40)]
    assert {bool(result.notes) for result in results} == {True, False}
    assert [seed for seed, r in enumerate(results) if not r.notes and r.dag.cpdag() != r.cpdag] == []


def test_max_conditions():
    result = learn(chain_frame(5000, [2] * 3), PC(max_conditions=0))
    assert (len(result.cpdag.edges), result.stopped) == (3, "step limit")
