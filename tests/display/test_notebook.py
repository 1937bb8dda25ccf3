import sys

import pytest

import fastbn
from fastbn.display.notebook import MAX_NODES

pytest.importorskip("pygraphviz")


def test_graphs_and_results_display_themselves():
    network = fastbn.load_network("asia")
    frame = network.sample(300, seed=0)
    result, trust = fastbn.learn(frame, "hill-climb"), fastbn.bootstrap(frame, "hill-climb", replicates=3)
    for shown in (network, network.dag, network.dag.cpdag(), result, trust):
        bundle = shown._repr_mimebundle_(include=None, exclude=None)
        assert bundle["text/plain"] == repr(shown)
        assert ">smoke</text>" in bundle["image/svg+xml"]
        assert bundle["image/png"].startswith(b"\x89PNG")
        assert ("strength" in bundle["image/svg+xml"]) == (shown is trust)


def test_text_stands_in_for_a_huge_graph():
    bundle = fastbn.Dag(range(MAX_NODES + 1))._repr_mimebundle_()
    assert list(bundle) == ["text/plain"]
    assert "fastbn.draw" in bundle["text/plain"]


def test_text_stands_in_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert fastbn.Dag("ab")._repr_mimebundle_() == {"text/plain": "<Dag: 2 nodes, 0 arcs>"}
