"""A seed's sample of a network, and the disguise under which methods see it."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.graph.dag import Dag, renamed
from fastbn.network.network import Network
from fastbn.search.rules import topological_order

# Sets these draws apart from those of a method that is given the same seed.
_STREAM = 0x5EED


class Sample(NamedTuple):
    """Rows under their true names, and again with random names and positions.

    Attributes:
        alias: Each node's random name.
        truth: The true graph under the random names.
        order: An order of the true graph, under the true names.
    """

    data: Dataset
    disguised: Dataset
    alias: dict[Hashable, str]
    truth: Dag
    order: list[Hashable]


def draw_sample(network: Network, rows: int, seed: int) -> Sample:
    """The sample of this seed. All but its length is the same for any number of rows."""
    nodes = network.dag.nodes
    rng = np.random.default_rng([seed, _STREAM])
    numbers, positions, priorities = (rng.permutation(len(nodes)).tolist() for _ in range(3))
    alias = {node: f"v{number}" for node, number in zip(nodes, numbers, strict=True)}
    frame = network.sample(rows, seed=seed)
    columns = [column.array for _, column in frame.items()]
    disguised = Dataset({alias[nodes[i]]: columns[i] for i in positions})
    truth = Dag(disguised.columns, renamed(network.dag.arcs, alias))
    place = {node: i for i, node in enumerate(nodes)}
    order = topological_order([[place[p] for p in network.dag.parents(node)] for node in nodes], priorities)
    return Sample(Dataset(frame), disguised, alias, truth, [nodes[i] for i in order])
