"""Scores of graphs and families. All are natural logarithms, and higher is better."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from fastbn.data.dataset import as_dataset, dataset_for
from fastbn.errors import InputError, known_options
from fastbn.graph.dag import as_dag
from fastbn.stats.columns import as_names, numbered_families
from fastbn.stats.score_names import Score
from fastbn.stats.scorer import Scorer, padded
from fastbn.workers import Workers


@known_options
def score(
    graph: Any, data: Any, score: Score = "bic", *, by_node: bool = False, threads: int | None = None
) -> Any:
    """The graph's score, or with `by_node` a Series of its families' scores.

    Columns that the graph lacks are ignored. A Result or a Network encodes a frame as its own data was.
    """
    dag, data = as_dag(graph), dataset_for(graph, data)
    scores = Scorer(data, score, Workers(threads)).families(*numbered_families(dag, data))
    if by_node:
        return pd.Series(scores, pd.Index(dag.nodes, name="node", tupleize_cols=False), name="score")
    return math.fsum(scores)


@known_options
def family_scores(
    data: Any, families: Iterable[tuple[Hashable, Any]], score: Score = "bic", *, threads: int | None = None
) -> np.ndarray:
    """The score of each (child, parents) pair."""
    data = as_dataset(data)
    children, parents = [], []
    for family in families:
        if not isinstance(family, tuple | list) or len(family) != 2:
            raise InputError(f"each family must be a (child, parents) pair, not {family!r:.60}")
        children.append(data.index(family[0]))
        parents.append(sorted(map(data.index, as_names(family[1]))))
        if len({children[-1], *parents[-1]}) <= len(parents[-1]):
            raise InputError(f"the family of {family[0]!r} names a column twice")
    return Scorer(data, score, Workers(threads)).families(children, parents)


@known_options
def kullback(graph: Any, data: Any, *, threads: int | None = None) -> float:
    """The papers' Kullback measure: the sum of each node's mutual information with its parents, in nats."""
    data = dataset_for(graph, data)
    children, parents = numbered_families(as_dag(graph), data)
    scorer = Scorer(data, "loglik", Workers(threads))
    gains = scorer.families(children, parents) - scorer.families(children, [()] * len(children))
    return math.fsum(gains) / data.n_rows


@known_options
def arc_losses(graph: Any, data: Any, score: Score = "bic", *, threads: int | None = None) -> pd.DataFrame:
    """How far the score would fall without each arc: a frame of parent, child and loss, largest first."""
    data = dataset_for(graph, data)
    children, parents = numbered_families(as_dag(graph), data)
    changes = padded([[child, *members] for child, members in zip(children, parents, strict=True)])
    scores = Scorer(data, score, Workers(threads)).neighbours(np.array(children), changes[:, 1:], changes)
    rows = [
        (data.names[parent], data.names[child], row[0] - without)
        for child, members, row in zip(children, parents, scores, strict=True)
        for parent, without in zip(members, row[1:], strict=False)
    ]
    return pd.DataFrame(sorted(rows, key=lambda row: -row[2]), columns=["parent", "child", "loss"])
