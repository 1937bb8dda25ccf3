import numpy as np
import pytest

from fastbn.graph.pdag import Pdag
from tests.naive.graphs import ancestors, is_acyclic
from tests.naive.problems import random_arcs


def random_pdag(seed):
    """Arcs with no cycle, and edges, that need not be of any class."""
    random = np.random.default_rng(seed)
    links = random_arcs(random.permutation(9).tolist(), random.uniform(0.2, 0.6), random)
    arcs = [link for link in links if random.random() < 0.3]
    return Pdag(range(9), arcs, set(links) - set(arcs))


@pytest.mark.parametrize("seed", range(10))
def test_leads(seed):
    graph = random_pdag(seed)
    for end in graph.nodes:
        assert {start for start in graph.nodes if graph.leads(start, end)} == ancestors(graph.arcs(), [end])


def test_propagation_is_that_of_sweeping_every_edge_until_none_changes():
    for seed in range(200):
        graph, swept = random_pdag(seed), random_pdag(seed)
        graph.propagate()
        for edge in [edge for _ in swept.edges() for edge in swept.edges()]:
            for a, b in (edge, edge[::-1]):
                if b in swept.undirected[a] and swept.compelled(a, b) and not swept.leads(b, a):
                    swept.point(a, b)
        assert graph.arcs() == swept.arcs()


@pytest.mark.parametrize("seed", range(20))
def test_what_stands_against_a_sink_is_kept_up_to_date(seed):
    graph, told = random_pdag(seed), {}
    for sink in graph.sinks_first(lambda node, *faults: told.update({node: faults}) or 0):
        near = graph.neighbours
        colliders = sum(len(near[sink] - near[other] - {other}) for other in graph.undirected[sink])
        assert told[sink] == (len(graph.children[sink]), colliders)
    assert not any(graph.neighbours.values())


@pytest.mark.parametrize("seed", range(20))
def test_an_extension_keeps_the_arcs_and_has_no_cycle(seed):
    graph = random_pdag(seed)
    arcs, _ = graph.extension()
    assert is_acyclic(arcs)
    assert set(graph.arcs()) <= set(arcs)
    assert sorted(map(sorted, arcs)) == sorted(map(sorted, graph.arcs() + graph.edges()))


@pytest.mark.parametrize("links", [lambda i: (0, i), lambda i: (i - 1, i)], ids=["hub", "chain"])
def test_steps_grow_with_the_size_of_a_hub_or_chain(links):
    steps, n = [], 2000
    graph = Pdag(range(n), [links(n - 1)[::-1]], map(links, range(1, n - 1)), lambda: steps.append(1))
    graph.propagate()
    assert not graph.edges()
    assert graph.extension()[1]
    assert len(steps) < 8 * n
