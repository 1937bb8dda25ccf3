"""A network's joint distribution, by listing every case."""

from itertools import product

import numpy as np


def joint(network, do=()):
    """The probability of each case, in an array with an axis for each node. `do` sets {node: state}."""
    nodes = network.dag.nodes
    result = np.ones([len(network.states[node]) for node in nodes])
    for case in product(*map(range, result.shape)):
        code = dict(zip(nodes, case, strict=True))
        for node in nodes:
            if node in do:
                result[case] *= network.states[node][code[node]] == do[node]
            else:
                result[case] *= network.tables[node][row_of(network, node, code), code[node]]
    return result


def row_of(network, node, code):
    """The row of the node's table for these codes of its parents."""
    row = 0
    for parent in network.dag.parents(node):
        row = row * len(network.states[parent]) + code[parent]
    return row


def agreeing(network, full, evidence):
    """The array that `joint` gave, with 0 for the cases that the evidence rules out. It may hold lists."""
    for node, state in evidence.items():
        allowed = state if isinstance(state, list) else [state]
        keep = np.array([label in allowed for label in network.states[node]])
        full = full * keep.reshape([-1 if other == node else 1 for other in network.dag.nodes])
    return full


def with_evidence(network, full, target, evidence):
    """P(target, evidence) for each state of the target, or with an axis for each of a list of targets."""
    nodes = network.dag.nodes
    axes = [nodes.index(node) for node in (target if isinstance(target, list) else [target])]
    return np.einsum(agreeing(network, full, evidence), range(len(nodes)), axes)


def em(network, frame, weights, imaginary, steps, was_set=None):
    """The tables after plain EM from the network's, which shares each row among all its completions.

    `imaginary(table)` is the prior's count in each cell. `was_set` is a frame of booleans.
    """
    nodes = network.dag.nodes
    cases = list(product(*(range(len(network.states[node])) for node in nodes)))
    codes = [dict(zip(nodes, case, strict=True)) for case in cases]
    cells = {n: tuple(np.array([(row_of(network, n, c), c[n]) for c in codes]).T) for n in nodes}
    every = np.ones([len(network.states[node]) for node in nodes])
    rows = ({n: v for n, v in row.items() if v == v} for row in frame.to_dict("records"))
    fits = np.array([agreeing(network, every, row).ravel() for row in rows])
    free = {n: np.ones(len(frame), bool) if was_set is None else ~was_set[n].to_numpy() for n in nodes}
    tables = dict(network.tables)
    for _ in range(steps):
        shares = fits * np.prod([np.where(free[n][:, None], tables[n][cells[n]], 1) for n in nodes], axis=0)
        shares *= (weights / shares.sum(axis=1))[:, None]
        for node in nodes:
            counts = np.full(tables[node].shape, imaginary(tables[node]), float)
            np.add.at(counts, cells[node], shares[free[node]].sum(axis=0))
            tables[node] = counts / counts.sum(axis=1, keepdims=True)
    return tables


def blanked(frame, share, seed=0):
    """The frame with about this share of its cells blank, at random."""
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)
