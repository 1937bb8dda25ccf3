from itertools import permutations

import numpy as np
import pytest

import fastbn
from fastbn import K2, Constraints, HillClimb, InputError, Tabu, learn
from tests.naive.counting import Table
from tests.naive.graphs import keeps, may_have
from tests.naive.problems import chain_frame, random_arcs, random_constraints, sampled


def total(table, arcs, score):
    return sum(table.score(node, sorted(a for a, b in arcs if b == node), score) for node in table.states)


def neighbours(nodes, arcs, constraints):
    """The graphs one addition, removal or reversal away."""
    graphs = [arcs ^ {arc} for arc in permutations(nodes, 2)] + [arcs ^ {arc, arc[::-1]} for arc in arcs]
    return [graph for graph in graphs if keeps(constraints, graph)]


@pytest.mark.parametrize("score", ["bic", "k2", "bdeu"])
@pytest.mark.parametrize("kind", [HillClimb, Tabu])
@pytest.mark.parametrize("restarts", [0, 3])
def test_the_end_is_a_local_optimum(kind, score, restarts, eager_threads):
    for seed in range(4):
        dag, frame = sampled(8, 300, seed, degree=3)
        constraints = random_constraints(dag.nodes, np.random.default_rng(seed)) if seed else Constraints()
        result, table = learn(frame, kind(score, restarts=restarts), constraints=constraints), Table(frame)
        near = neighbours(dag.nodes, set(result.dag.arcs), constraints)
        assert max(total(table, graph, score) for graph in near) <= result.score + 1e-7


@pytest.mark.parametrize("seed", range(4))
def test_each_move_from_a_start_graph_is_the_best_one(seed):
    dag, frame = sampled(7, 300, seed, degree=3)
    arcs, table = set(random_arcs(dag.nodes, 0.5, np.random.default_rng(seed))), Table(frame)
    result = learn(frame, HillClimb(start=sorted(arcs)))
    for move in result.trace[1:].itertuples():
        best = max(total(table, graph, "bic") for graph in neighbours(dag.nodes, arcs, Constraints()))
        arcs ^= {(move.parent, move.child)}
        arcs |= {(move.child, move.parent)} if move.action == "reverse" else set()
        assert [total(table, arcs, "bic"), move.score] == pytest.approx([best, best], abs=1e-7)
    assert arcs == set(result.dag.arcs)


@pytest.mark.parametrize("further", [Tabu(), HillClimb(restarts=10)])
def test_going_on_never_loses_and_sometimes_gains(further):
    frames = [sampled(12, 1000, seed, degree=3)[1] for seed in range(5)]
    gains = [learn(frame, further).score - learn(frame, "hill-climb").score for frame in frames]
    assert min(gains) > -1e-7
    assert max(gains) > 1


@pytest.mark.parametrize("kind", [HillClimb, Tabu])
@pytest.mark.parametrize("listed", [1, 3])
def test_short_lists_of_additions_change_no_move(kind, listed, monkeypatch):
    problems = [sampled(30, 500, seed, degree=3)[1] for seed in range(3)]
    usual = [learn(frame, kind("k2")).dag for frame in problems]
    monkeypatch.setattr("fastbn.search.hill_climb.climber.LISTED_ADDITIONS", 30 * listed)
    assert [learn(frame, kind("k2")).dag for frame in problems] == usual


def test_the_step_limit():
    result = learn(chain_frame(500, [2] * 6), HillClimb(max_steps=2))
    assert (len(result.dag.arcs), result.stopped) == (2, "step limit")


@pytest.mark.parametrize(
    ("start", "fields", "message"),
    [
        ([(0, 1), (1, 2), (2, 0)], {}, "cycle"),
        ([(0, 1), (1, 2)], {"required": [(2, 0)]}, "cycle"),
        ([(0, 1)], {"required": [(1, 0)]}, "0 -> 1 breaks"),
        ([(0, 1)], {"forbidden": [(0, 1)]}, "0 -> 1 breaks"),
        ([(0, 2), (1, 2)], {"max_parents": 1}, "1 -> 2 breaks"),
        ([(0, 9)], {}, "9"),
    ],
)
def test_a_bad_start_graph(start, fields, message):
    with pytest.raises(InputError, match=message):
        learn(chain_frame(50, [2] * 3), HillClimb(start=start), constraints=Constraints(**fields))


@pytest.mark.parametrize("score", ["k2", "bic"])
@pytest.mark.parametrize("seed", range(6))
def test_the_k2_algorithm_node_by_node(seed, score):
    dag, frame = sampled(9, 400, seed, degree=4)
    order, table = dag.topological_order(), Table(frame)
    constraints = random_constraints(order, np.random.default_rng(seed), order)
    result = fastbn.learn(frame, K2(score), constraints=constraints)
    for node in order:
        parents = [parent for parent, child in constraints.required if child == node]
        while len(parents) != constraints.max_parents:
            others = [other for other in order if other not in parents and may_have(constraints, other, node)]
            options = [parents, *([*parents, other] for other in others)]
            best = max(options, key=lambda members, node=node: table.score(node, members, score))
            if best is parents:
                break
            parents = best
        assert set(result.dag.parents(node)) == set(parents)


def test_a_class_to_start_from_keeps_its_undirected_edges():
    chain = fastbn.Dag("abc", [("a", "b"), ("b", "c")])
    assert fastbn.Dag("abc", HillClimb(start=chain.cpdag()).start).cpdag() == chain.cpdag()
