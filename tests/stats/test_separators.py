from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest

import fastbn
from fastbn import Dag, InputError, minimum_separator
from tests.naive import graphs
from tests.naive.benedict import Benedict
from tests.naive.counting import Table
from tests.naive.problems import chain_frame, random_arcs, sampled

FIGURE_1 = Dag("ECTBAP", [tuple(arc) for arc in ("ET", "CB", "TB", "TA", "TP")])


def separators(dag):
    return {
        pair: minimum_separator(dag, *pair) for pair in combinations(dag.nodes, 2) if pair not in dag.arcs
    }


def test_figure_1():
    expected = {tuple(pair): set() for pair in ("EC", "CT", "CA", "CP")}
    expected |= {tuple(pair): {"T"} for pair in ("EB", "EA", "EP", "BA", "BP", "AP")}
    assert separators(FIGURE_1) == expected


def test_figure_1_with_parent_sets():
    frame = chain_frame(200, [2, 3] * 3).set_axis(list("ECTBAP"), axis=1)
    terms = ["EC", "EBCT", "EAT", "EPT", "CTE", "CAT", "CPT", "BAT", "BPT", "APT"]
    expected = sum(Table(frame).dependence(x, y, tuple(given)) for x, y, *given in terms)
    assert fastbn.discrepancy(FIGURE_1, frame, list("ECTBAP"), separator="parents") == pytest.approx(expected)


def test_figure_2():
    dag = Dag(range(1, 12), [arc for i in range(1, 6) for arc in ((i, i + 5), (i + 5, 11))])
    assert Counter(map(len, separators(dag).values())) == {0: 40, 1: 5}


def test_table_1():
    arcs = [(1, 3), (1, 4), (2, 4), (4, 5)]
    kept = {(1, 2): set(), (2, 3): set(), (3, 4): {1}}
    assert separators(Dag(range(1, 6), arcs)) == kept | {(1, 5): {4}, (2, 5): {4}, (3, 5): {4}}
    after = separators(Dag(range(1, 6), [*arcs, (3, 5)]))
    assert after == kept | {(1, 5): {3, 4}, (2, 5): {3, 4}}


@pytest.mark.parametrize("seed", range(6))
def test_separators_are_minimum_and_nearest_by_brute_force(seed):
    random = np.random.default_rng(seed)
    for _ in range(10):
        order = random.permutation(random.integers(5, 12)).tolist()
        arcs = random_arcs(order, random.uniform(0.2, 0.6), random)
        dag = Dag(sorted(order), arcs)
        for x, y in permutations(order, 2):
            if (x, y) not in arcs and (y, x) not in arcs:
                assert minimum_separator(dag, x, y) == graphs.minimum_separator(arcs, x, y), (arcs, x, y)


@pytest.mark.parametrize(("nodes", "reach", "chance"), [(70, 70, 0.1), (140, 12, 0.3), (200, 25, 0.12)])
def test_large_graphs_against_networkx(nodes, reach, chance):
    nx = pytest.importorskip("networkx")
    random = np.random.default_rng(nodes)
    arcs = [(a, b) for a, b in random_arcs(range(nodes), chance, random) if b - a <= reach]
    dag, sizes = Dag(range(nodes), arcs), []
    digraph = dag.to_networkx()
    for _ in range(15):
        x, y = random.choice(range(nodes // 3, nodes), 2, replace=False).tolist()
        if digraph.has_edge(x, y) or digraph.has_edge(y, x):
            continue
        found, neighbours = minimum_separator(dag, x, y), graphs.moral_neighbours(arcs, x, y)
        assert nx.is_d_separator(digraph, x, y, set(found))
        # networkx cuts next to the sink.
        network = nx.DiGraph(((a, "out"), (b, "in")) for a in neighbours for b in neighbours[a])
        network.add_edges_from((((node, "in"), (node, "out")) for node in neighbours), capacity=1)
        size, (far, near) = nx.minimum_cut(network, (x, "out"), (y, "in"))
        assert found == {node for node in neighbours if (node, "in") in far and (node, "out") in near} - {
            x,
            y,
        }
        sizes.append(size)
    assert max(sizes) >= 4


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ("E", "T", "adjacent"),
        ("T", "E", "adjacent"),
        ("T", "T", "same"),
        ("Z", "T", "'Z'"),
        ("T", "Z", "'Z'"),
    ],
)
def test_pairs_with_no_separator(x, y, message):
    with pytest.raises(InputError, match=message):
        minimum_separator(FIGURE_1, x, y)


@pytest.mark.parametrize("separator", ["minimum", "parents"])
@pytest.mark.parametrize("seed", range(3))
def test_discrepancy_is_the_weighted_sum(seed, separator, monkeypatch):
    monkeypatch.setattr("fastbn.stats.separators.PAIRS_AT_ONCE", 20)
    dag, frame = sampled(9, 200, seed)
    order = dag.topological_order()
    options = {"separator": separator, "pair_weights": {(order[0], order[5]): 3, (order[8], order[1]): 0}}
    naive = Benedict(Table(frame), fastbn.BenedictDsep(**options), fastbn.Constraints(order=order))
    assert fastbn.discrepancy(dag, frame, order, **options) == pytest.approx(naive.g(set(dag.arcs), order))


@pytest.mark.parametrize(
    ("order", "message"),
    [("CTEBAP", "'E' -> 'T' goes against"), ("ECTBA", "omits 'P'"), ("ECTBAPP", "repeats 'P'")],
)
def test_discrepancy_refuses_a_bad_order(order, message):
    with pytest.raises(InputError, match=message):
        fastbn.discrepancy(FIGURE_1, chain_frame(9, [2] * 6).set_axis(list("ECTBAP"), axis=1), list(order))
