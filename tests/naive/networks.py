"""A network's joint distribution, by listing every case."""

from itertools import product

import numpy as np


def joint(network):
    """The probability of each case, in an array with an axis for each node."""
    nodes = network.dag.nodes
    result = np.ones([len(network.states[node]) for node in nodes])
    for case in product(*map(range, result.shape)):
        code = dict(zip(nodes, case, strict=True))
        for node in nodes:
            row = 0
            for parent in network.dag.parents(node):
                row = row * len(network.states[parent]) + code[parent]
            result[case] *= network.tables[node][row, code[node]]
    return result


def with_evidence(network, full, target, evidence):
    """P(target, evidence) for each state of the target, from the array that `joint` gave."""
    nodes = network.dag.nodes
    for node, state in evidence.items():
        keep = np.array([label == state for label in network.states[node]])
        full = full * keep.reshape([-1 if other == node else 1 for other in nodes])
    return full.sum(axis=tuple(i for i, node in enumerate(nodes) if node != target))
