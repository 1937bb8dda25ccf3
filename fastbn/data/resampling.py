"""Datasets made from another's rows, with no second encoding and with caches of their own."""

from copy import copy

import numpy as np

from fastbn.data.dataset import Dataset


def first_rows(data: Dataset, rows: int) -> Dataset:
    """A copy of the start of an unweighted table."""
    return _with_rows(data, data.codes[:, :rows].copy(), None)


def distinct_rows(data: Dataset) -> Dataset:
    """Each row once with its total weight, in an order that depends on the rows' values alone."""
    by_row = np.ascontiguousarray(data.codes.T, data.codes.dtype.newbyteorder(">"))
    keys = by_row.view(np.dtype((np.void, by_row.shape[1] * by_row.itemsize))).ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    weights = np.bincount(group, data.weights).astype(np.int64)
    return _with_rows(data, data.codes.take(first[weights > 0], axis=1), weights[weights > 0])


def resampled(distinct: Dataset, rng: np.random.Generator) -> Dataset:
    """As many rows again, drawn with replacement from the result of `distinct_rows`."""
    weights = rng.multinomial(distinct.n_rows, np.asarray(distinct.weights) / distinct.n_rows)
    drawn = np.flatnonzero(weights)
    return _with_rows(distinct, distinct.codes.take(drawn, axis=1), weights[drawn])


def renumbered(data: Dataset, rng: np.random.Generator) -> Dataset:
    """The same table with `names` in a random order, by which the built-in methods break their ties."""
    order = rng.permutation(len(data.names))
    other = _with_rows(data, data.codes[order], data.weights)
    other.names, other.n_states = tuple(data.names[i] for i in order), data.n_states[order]
    other._positions = {name: position for position, name in enumerate(other.names)}
    return other


def _with_rows(data: Dataset, codes: np.ndarray, weights: np.ndarray | None) -> Dataset:
    other = copy(data)
    other.codes = codes
    return other.reweighted(weights)
