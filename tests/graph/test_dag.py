import pickle
import random
import subprocess
import sys
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fastbn import Dag, InputError
from fastbn.graph.dag import as_dag, find_cycle
from fastbn.graph.names import canonical_key, match_names

MIXED = ["b", 10, "A", 2, 2.5, ("a", 1), (1, "a"), None, pd.Interval(0, 5), frozenset("xyz")]


def random_dag(seed, n=8):
    rng = random.Random(seed)
    order = rng.sample(range(n), n)
    return Dag(range(n), [pair for pair in combinations(order, 2) if rng.random() < 0.3])


def test_a_graph_knows_its_families():
    dag = Dag("ABCDE", [("B", "C"), ["A", "C"], ("C", "D"), ("B", "C")])
    assert dag.arcs == (("B", "C"), ("A", "C"), ("C", "D"))
    assert (dag.parents("C"), dag.children("C"), dag.parents("E")) == (("B", "A"), ("D",), ())
    assert dag.markov_blanket("A") == {"B", "C"}
    assert dag.markov_blanket("E") == set()


def test_equality_ignores_order_and_survives_pickling():
    dag = Dag("ABC", [("A", "B"), ("B", "C")])
    other = pickle.loads(pickle.dumps(Dag("CBA", dag.arcs[::-1])))
    assert dag == other and hash(dag) == hash(other)
    assert dag != Dag("ABCD", dag.arcs) and dag != Dag("ABC", [("B", "A"), ("B", "C")])
    with pytest.raises(AttributeError):
        dag.arcs = ()


@pytest.mark.parametrize(
    ("nodes", "arcs", "message"),
    [
        ("ABA", [], "more than once: 'A'"),
        (["rain", "wet"], [("rian", "wet")], "did you mean 'rain'"),
        ("AB", ["AB"], "pairs"),
        ("AB", [("A", "B", "A")], "pairs"),
        ([["A"]], [], "list of names"),
        ("AB", [("A", "A")], "cycle: 'A' -> 'A'"),
        ("ABCD", [("A", "B"), ("B", "C"), ("C", "A"), ("C", "D")], "cycle: '[ABC]'( -> '[ABC]'){3}$"),
    ],
)
def test_bad_graphs_are_refused(nodes, arcs, message):
    with pytest.raises(InputError, match=message):
        Dag(nodes, arcs)


def test_a_long_chain_needs_no_recursion():
    arcs = list(pairwise(range(10_000)))
    dag = Dag(reversed(range(10_000)), arcs)
    assert dag.topological_order() == tuple(range(10_000))
    assert len(dag.cpdag().edges) == 9_999
    assert not dag.d_separated(0, 9_999) and dag.d_separated(0, 9_999, [5_000])
    assert find_cycle(arcs) is None
    cycle = find_cycle([*arcs, (9_999, 0)])
    assert set(pairwise([*cycle, cycle[0]])) == {*arcs, (9_999, 0)}


@pytest.mark.parametrize("seed", range(10))
def test_d_separation_agrees_with_networkx(seed):
    dag, rng = random_dag(seed), random.Random(seed)
    graph = dag.to_networkx()
    for x, y in combinations(dag.nodes, 2):
        for size in range(4):
            given = rng.sample(sorted({*dag.nodes} - {x, y}), size)
            assert dag.d_separated(x, y, given) == nx.is_d_separator(graph, x, y, set(given))


def test_d_separation_checks_its_nodes():
    dag = Dag(["a", "mid", "b"], [("a", "mid"), ("mid", "b")])
    assert dag.d_separated("a", "b", "mid")
    for arguments in [("a", "a"), ("a", "b", ["b"]), ("a", "z"), ("a", "b", ["z"])]:
        with pytest.raises(InputError):
            dag.d_separated(*arguments)


def test_adjacency_frames_and_networkx_go_both_ways():
    dag = Dag(MIXED[:7], [("b", 10), (2, ("a", 1)), (2.5, 10)])
    frame = dag.to_adjacency()
    assert (frame.loc["b", 10], frame.loc[10, "b"], frame.to_numpy().sum()) == (1, 0, 3)
    assert Dag.from_adjacency(frame) == Dag.from_adjacency(frame.iloc[::-1].astype(bool)) == dag
    assert Dag.from_networkx(dag.to_networkx()) == dag
    for bad in (frame * 0.5, frame.iloc[1:], frame.to_numpy()):
        with pytest.raises(InputError, match="adjacency matrix"):
            Dag.from_adjacency(bad)
    with pytest.raises(InputError, match="directed"):
        Dag.from_networkx(nx.path_graph(3))


def test_mixed_names_sort_the_same_from_any_order():
    expected = sorted(MIXED, key=canonical_key)
    assert expected[:5] == [2, 2.5, 10, "A", "b"]
    assert sorted(MIXED[5:] + MIXED[:5], key=canonical_key) == expected
    assert canonical_key(np.int64(3)) == canonical_key(3)


def test_names_match_by_value_and_then_by_text():
    assert match_names(["1", 2, "x"], [1, "2"]) == {"1": 1, 2: "2"}
    assert match_names(["1", 1], [1, "1"]) == {"1": "1", 1: 1}
    assert as_dag(Dag(["0", "1"], [("1", "0")]), like=[0, 1, 2]) == Dag([0, 1], [(1, 0)])
    with pytest.raises(InputError, match="expected a Dag"):
        as_dag([("A", "B")])


def test_graphs_import_neither_pandas_nor_numba():
    code = (
        "import sys, fastbn.graph.files, fastbn.graph.comparison; print({'pandas', 'numba'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
