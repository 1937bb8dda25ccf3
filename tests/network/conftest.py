import numpy as np
import pytest

from fastbn import Dag, Network, load_network


@pytest.fixture(scope="session")
def alarm():
    return load_network("alarm")


@pytest.fixture(scope="session")
def asia():
    return load_network("asia")


@pytest.fixture(scope="session")
def odd():
    """Names and labels of the kinds that formats trip over, and an isolated node."""
    states = {
        "blood type": ["(0, 5]", "<5", "高", 'a"b', "=1+1", "lt_5"],
        "größe": [10, -1, 3],
        3: [True, False],
        "table": ["default", "1", 1, 2.5, " ", "a;}//%\\\n&amp;"],
        "vegetable": ["table1", "defaulted"],
        ("a", 1): [(0, 1), (1, 0)],
    }
    nodes = list(states)
    dag = Dag(nodes, [(3, "größe"), ("blood type", "größe"), ("größe", "table"), ("table", "vegetable")])
    rng = np.random.default_rng(0)
    shapes = {node: [len(states[parent]) for parent in dag.parents(node)] for node in nodes}
    return Network(
        dag, states, {node: rng.dirichlet([0.3] * len(states[node]), shapes[node]) for node in nodes}
    )
