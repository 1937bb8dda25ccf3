from functools import cache

import numpy as np
import pytest

import fastbn
from fastbn import Constraints, Exact, InputError, learn
from tests.naive.counting import Table
from tests.naive.graphs import all_graphs, keeps
from tests.naive.problems import chain_frame, frame_of, random_constraints, sampled

pytestmark = pytest.mark.filterwarnings("ignore::fastbn.DataWarning")

SCORES = ["bic", "aic", "k2", "bdeu", "qnml", "loglik"]


@cache
def families_of_all_graphs(n):
    """For each graph, each node's parents as a mask."""
    masks = np.zeros((len(all_graphs(n)), n), int)
    for row, arcs in zip(masks, all_graphs(n), strict=True):
        for parent, child in arcs:
            row[child] += 1 << parent
    return masks


def scores_of_all_graphs(frame, score):
    table, nodes = Table(frame), range(frame.shape[1])
    sets = [[node for node in nodes if mask >> node & 1] for mask in range(1 << len(nodes))]
    scores = np.array([[table.score(child, parents, score) for parents in sets] for child in nodes])
    return scores[nodes, families_of_all_graphs(len(nodes))].sum(axis=1)


def test_the_enumeration_is_complete():
    assert [len(all_graphs(n)) for n in (3, 4, 5)] == [25, 543, 29_281]


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("nodes", [4, 5])
def test_the_best_of_all_graphs(nodes, score):
    for seed, rows in enumerate([25, 60, 200, 1000]):
        frame = sampled(nodes, rows, seed, degree=3)[1].set_axis(range(nodes), axis=1)
        assert learn(frame, Exact(score)).score == pytest.approx(scores_of_all_graphs(frame, score).max())


@pytest.mark.parametrize("score", SCORES)
def test_the_best_of_all_graphs_that_keep_the_constraints(score):
    for seed in range(10):
        frame = sampled(4, 200, seed, degree=3)[1].set_axis(range(4), axis=1)
        constraints = random_constraints(range(4), np.random.default_rng(seed))
        kept = [keeps(constraints, arcs) for arcs in all_graphs(4)]
        best = scores_of_all_graphs(frame, score)[kept].max()
        assert learn(frame, Exact(score), constraints=constraints).score == pytest.approx(best)


def test_parents_that_matter_only_together_are_not_pruned():
    bits = np.random.default_rng(0).integers(2, size=(4, 600))
    frame = frame_of([*bits, bits.sum(axis=0) % 2], [2] * 5)
    result = learn(frame, "exact")
    assert len(result.dag.arcs) == 4
    assert result.score == pytest.approx(scores_of_all_graphs(frame, "bic").max())


def test_small_batches_give_the_same_graph(monkeypatch):
    _, frame = sampled(9, 500, 0, degree=4)
    expected = learn(frame, "exact").dag
    monkeypatch.setattr("fastbn.search.exact.parent_sets.SETS_AT_ONCE", 3)
    monkeypatch.setattr("fastbn.search.exact.subsets.SUBSETS_AT_ONCE", 7)
    assert learn(frame, "exact").dag == expected


@pytest.mark.parametrize(("columns", "memory_gb"), [(37, 2), (20, 0.001)])
def test_a_problem_past_the_budget_is_refused_at_once(columns, memory_gb):
    data, reports = fastbn.Dataset(chain_frame(20, [2] * columns)), []
    with pytest.raises(InputError, match=f"{columns:,} columns needs .* GB.*order-search"):
        learn(data, Exact(memory_gb=memory_gb), progress=reports.append)
    assert not reports


@pytest.mark.parametrize("columns", [41, 1100])
def test_no_memory_lifts_the_cap_on_columns(columns):
    with pytest.raises(InputError, match="at most 40 columns, whatever the memory"):
        learn(chain_frame(20, [2] * columns), Exact(memory_gb=1e5))


def test_too_many_parent_sets_are_refused_with_the_way_out():
    frame = chain_frame(100, [2] * 26)
    with pytest.raises(InputError, match="max_parents"):
        learn(frame, Exact("k2"))
    assert learn(frame.iloc[:, :16], Exact("k2"), constraints=Constraints(max_parents=2)).dag.arcs
