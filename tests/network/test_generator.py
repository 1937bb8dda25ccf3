import numpy as np
import pytest

from fastbn import InputError, arc_losses, random_network


def test_size_degree_and_states():
    network = random_network(5_000, degree=3, states=(2, 4), seed=1)
    dag = network.dag
    assert (len(dag.nodes), len(dag.arcs)) == (5_000, 7_500)
    assert max(len(dag.parents(node)) for node in dag.nodes) == 4
    assert set(map(len, network.states.values())) == {2, 3, 4}
    assert 0.45 < np.mean([int(parent[1:]) < int(child[1:]) for parent, child in dag.arcs]) < 0.55


def test_the_seed_decides():
    first, again, other = (random_network(20, seed=seed) for seed in (1, 1, 2))
    assert first.dag == again.dag != other.dag
    assert all(np.array_equal(first.tables[node], again.tables[node]) for node in first.dag.nodes)


def test_a_small_graph_takes_the_arcs_that_fit():
    assert [len(random_network(nodes, degree=10).dag.arcs) for nodes in (1, 2, 4)] == [0, 1, 6]


@pytest.mark.parametrize("states", [2, 3, (2, 4)])
def test_every_arc_pays_for_its_parameters(states):
    network = random_network(30, degree=3, states=states, seed=0)
    assert arc_losses(network, network.sample(20_000, seed=0), "bic")["loss"].min() > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": 1}, "states"),
        ({"states": (4, 2)}, "states"),
        ({"degree": -1}, "degree"),
        ({"degree": 6, "max_parents": 2}, "max_parents"),
        ({"degree": 8, "states": 100}, "limit"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        random_network(50, **options)
