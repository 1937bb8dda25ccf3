"""Estimating a graph's probabilities from data."""

from collections.abc import Hashable
from typing import Any, Literal

import numpy as np

from fastbn.data.dataset import Dataset, dataset_for
from fastbn.errors import check_choice, known_options
from fastbn.graph.dag import as_dag
from fastbn.network.network import Network
from fastbn.network.tables import Floats, table_shape
from fastbn.stats.score_names import BDeu

Prior = BDeu | Literal["bdeu", "k2", "none"] | None


@known_options
def fit(graph: Any, data: Any, *, prior: Prior = "bdeu") -> Network:
    """A network with the graph's arcs and probabilities estimated from the data.

    Args:
        graph: A Dag, a Result or a Network. The last two encode a frame as their own data was.
        data: A Dataset, a frame, an array or a path. Columns that are not nodes are ignored.
        prior: "bdeu" spreads one imaginary row over each table, `BDeu(n)` spreads n, and "k2" puts one in
            every cell. None or "none" is maximum likelihood, with uniform rows where there is no data.
    """
    if not isinstance(prior, BDeu):
        check_choice("prior", prior, ("bdeu", "k2", "none", None))
    data = dataset_for(graph, data)
    dag = as_dag(graph, like=data.columns)
    schema = data.schema.select(dag.nodes)
    shapes = {
        node: table_shape(node, (len(schema.states[p]) for p in dag.parents(node)), len(schema.states[node]))
        for node in dag.nodes
    }
    tables = {
        node: _estimate(_counts(data, [*dag.parents(node), node], shape), prior)
        for node, shape in shapes.items()
    }
    return Network(dag, schema, tables)


def _counts(data: Dataset, family: list[Hashable], shape: tuple[int, int]) -> Floats:
    # One pass a node is too little work to wait for the engine's kernels to load.
    cells = np.zeros(data.codes.shape[1], np.intp)
    for column in map(data.index, family):
        cells *= data.n_states[column]
        cells += data.codes[column]
    return np.bincount(cells, data.weights, shape[0] * shape[1]).astype(float).reshape(shape)


def _estimate(counts: Floats, prior: Prior) -> Floats:
    if prior == "k2":
        counts += 1
    elif prior not in ("none", None):
        counts += (prior.sample_size if isinstance(prior, BDeu) else 1) / counts.size
    counts[~counts.any(axis=1)] = 1
    return counts / counts.sum(axis=1, keepdims=True)
