"""Seeded inputs for the kernels."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

import fastbn


def uniform_table(rows: int, columns: int, states: int) -> pd.DataFrame:
    """Independent integers. Every configuration occurs, so counting can skip none."""
    return pd.DataFrame(np.random.default_rng(1).integers(0, states, (rows, columns), np.int8))


def random_sets(columns: Iterable[str], size: int, count: int) -> list[list[str]]:
    """Sets of columns, which seldom have enough in common to share any work."""
    rng, names = np.random.default_rng(1), list(columns)
    return [[names[i] for i in rng.choice(len(names), size, replace=False)] for _ in range(count)]


def random_tests(frame: pd.DataFrame, conditions: int, count: int) -> list[tuple[str, str, list[str]]]:
    """Triples (x, y, given)."""
    return [(x, y, given) for x, y, *given in random_sets(frame.columns, 2 + conditions, count)]


def unjoined_pairs(dag: fastbn.Dag, count: int) -> list[tuple[str, str]]:
    """Pairs of nodes that some set separates."""
    pairs = random_sets(dag.nodes, 2, count)
    return [(x, y) for x, y in pairs if x not in dag.parents(y) and y not in dag.parents(x)]
