from types import SimpleNamespace

import pytest

from fastbn import Cpdag, Dag, InputError, compare, load_network


def test_each_kind_of_difference():
    true = Dag("ABCDE", [("A", "C"), ("B", "C"), ("C", "D"), ("D", "E")])
    found = compare(Dag("EDCBA", [("A", "C"), ("B", "C"), ("D", "C"), ("A", "B")]), true)
    assert (found.added, found.missing, found.reversed) == ((("A", "B"),), (("D", "E"),), (("D", "C"),))
    assert (found.hamming, found.cpdag_shd) == (3, 3)


@pytest.mark.parametrize("nodes", ["AB", "BA"])
def test_a_reversed_arc_in_the_same_class(nodes):
    found = compare(Dag(nodes, [("A", "B")]), Dag("AB", [("B", "A")]))
    assert (found.reversed, found.hamming, found.cpdag_shd) == ((("A", "B"),), 1, 0)


def test_an_edge_differs_from_an_arc():
    found = compare(Dag("ABC", [("A", "C"), ("C", "B")]), Dag("ABC", [("A", "C"), ("B", "C")]))
    assert (found.hamming, found.cpdag_shd) == (1, 2)


def test_networks_and_a_results_own_cpdag():
    asia = load_network("asia")
    assert compare(asia, asia.dag).cpdag_shd == 0
    result = SimpleNamespace(dag=asia.dag, cpdag=Cpdag(asia.dag.nodes, [], asia.dag.arcs))
    assert (compare(result, asia).hamming, compare(result, asia).cpdag_shd) == (0, 5)


def test_names_read_as_text_match_integers():
    found = compare(Dag([0, 1, 2], [(0, 1)]), Dag("012", [("0", "1"), ("1", "2")]))
    assert (found.missing, found.hamming, found.cpdag_shd) == (((1, 2),), 1, 1)


def test_different_nodes_are_refused():
    with pytest.raises(InputError, match="only the learned graph has 'C' and only the true graph has 'D'"):
        compare(Dag("ABC"), Dag("ABD"))
