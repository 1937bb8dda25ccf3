from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

import fastbn
from fastbn import ChowLiu, InputError, NaiveBayes, Tan, learn
from fastbn.search.trees.branching import heaviest_branching
from tests.naive.graphs import is_acyclic, keeps
from tests.naive.problems import chain_frame, random_constraints, sampled


def forests(nodes):
    for parents in product(nodes, repeat=len(nodes)):
        if is_acyclic(arcs := [arc for arc in zip(parents, nodes, strict=True) if arc[0] != arc[1]]):
            yield arcs


def test_the_branching_weighs_what_networkxs_does():
    random = np.random.default_rng(0)
    for n in random.integers(1, 12, 150).tolist():
        weights = np.where(random.random((n, n)) < 0.7, random.integers(1, 9, (n, n)), -np.inf)
        np.fill_diagonal(weights, 0)
        parents = heaviest_branching(weights.copy())
        best = nx.maximum_branching(nx.DiGraph(np.maximum(weights.T, 0)))
        assert is_acyclic([(parent, child) for child, parent in enumerate(parents) if parent != child])
        assert weights[range(n), parents].sum() == best.size("weight")


@pytest.mark.parametrize("name", ["alarm", "insurance"])
def test_chow_liu_is_networkxs_maximum_spanning_tree(name):
    data = fastbn.Dataset(fastbn.load_network(name).sample(2000, seed=0))
    pairs = list(combinations(data.columns, 2))
    information = fastbn.independence_tests(data, [(*pair, []) for pair in pairs])["mutual_information"]
    graph = nx.Graph((*pair, {"weight": weight}) for pair, weight in zip(pairs, information, strict=True))
    tree = nx.maximum_spanning_tree(graph)
    for root in (None, max(data.columns)):
        assert set(learn(data, ChowLiu(root=root)).dag.arcs) == set(nx.bfs_edges(tree, root or min(tree)))


@pytest.mark.parametrize("seed", range(24))
def test_the_tree_is_the_best_that_keeps_the_constraints(seed):
    data = fastbn.Dataset(sampled(4, 200, seed)[1])
    constraints = random_constraints(data.columns, np.random.default_rng(seed))
    method = ChowLiu(["loglik", "bic", "k2"][seed % 3])
    graphs = [fastbn.Dag(data.columns, arcs) for arcs in forests(data.columns) if keeps(constraints, arcs)]
    if not graphs:
        with pytest.raises(InputError, match="cannot honour the required arcs"):
            learn(data, method, constraints=constraints)
        return
    result = learn(data, method, constraints=constraints)
    assert result.dag in graphs
    assert result.score == pytest.approx(max(fastbn.score(graph, data, method.score) for graph in graphs))


@pytest.mark.parametrize("seed", range(5))
def test_tan_is_the_best_tree_under_the_target(seed):
    data = fastbn.Dataset(sampled(5, 300, seed)[1])
    *others, target = data.columns
    star = [(target, other) for other in others]
    assert set(learn(data, NaiveBayes(target)).dag.arcs) == set(star)
    best = max(
        fastbn.score(fastbn.Dag(data.columns, star + arcs), data, "loglik") for arcs in forests(others)
    )
    assert learn(data, Tan(target)).score == pytest.approx(best)


@pytest.mark.parametrize("kind", [NaiveBayes, Tan])
def test_constraints_are_kept_or_refused_with_a_target(kind):
    data, refused = fastbn.Dataset(chain_frame(200, [2, 3, 2, 2, 3])), 0
    for seed in range(40):
        constraints = random_constraints(range(5), np.random.default_rng(seed))
        try:
            result = learn(data, kind(0), constraints=constraints)
        except InputError as refusal:
            refused += 1 if "cannot honour" in str(refusal) and constraints.required else 99
            continue
        assert keeps(constraints, result.dag.arcs)
        assert bool(result.notes) == (len(result.dag.children(0)) < 4)
    assert refused < 20


@pytest.mark.filterwarnings("ignore::fastbn.DataWarning")
@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("tan", r"Tan\(target="),
        ("naive-bayes", r"NaiveBayes\(target="),
        (Tan("Y"), "did you mean 'y'"),
        (NaiveBayes("same"), "same value in every row"),
        (Tan("y", root="y"), "root 'y'"),
        (ChowLiu(root=["y"]), "not the name of a column"),
    ],
)
def test_a_bad_target_or_root(method, message):
    with pytest.raises(InputError, match=message):
        learn(chain_frame(50, [2, 2, 1]).set_axis(["x", "y", "same"], axis=1), method)


def test_settings_follow_a_renaming_and_warm_up_with_no_column():
    assert Tan("a", root="b").renamed(str.upper) == Tan("A", root="B")
    assert Tan("a").renamed(str.upper) == Tan("A")
    assert Tan("a", score="bic").warm_up() == ChowLiu("bic", root="a").warm_up() == ChowLiu("bic")
