"""Seeded tables, graphs and constraints to test on."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd

import fastbn
from fastbn.search.methods import METHODS

# The methods that learn from any table, with no column to predict.
UNTARGETED = {name: kind for name, kind in METHODS.items() if "target" not in kind.column_settings}


def frame_of(columns, states):
    """Categorical columns 0, 1, ... from their codes, with every state declared."""
    pairs = zip(columns, states, strict=True)
    return pd.DataFrame(dict(enumerate(pd.Categorical.from_codes(codes, range(n)) for codes, n in pairs)))


def chain_frame(rows, states, seed=0):
    """Columns that each follow the one before in about half of the rows."""
    random, columns = np.random.default_rng(seed), []
    for n in states:
        noise = random.integers(n, size=rows)
        columns.append(np.where(random.random(rows) < 0.5, columns[-1] % n, noise) if columns else noise)
    return frame_of(columns, states)


def sampled(nodes, rows, seed, degree=2.5, states=(2, 3)):
    """A random network's graph, and a sample."""
    network = fastbn.random_network(nodes, degree=degree, states=states, seed=seed)
    return network.dag, network.sample(rows, seed=seed)


def random_arcs(order, chance, random):
    """Arcs that point forward in the order."""
    return [arc for arc in combinations(order, 2) if random.random() < chance]


def random_constraints(names, random, order=None, max_parents=True):
    """Constraints that some graph keeps, each field given or not by chance. An `order` is always given."""
    hidden = list(order or (names[place] for place in random.permutation(len(names))))
    given = random.random(6) < [0.3, 0.4, 0.6, 0.6, 0.3, 0.5]
    required = random_arcs(hidden, given[2] / len(names), random)
    others = [arc for arc in permutations(hidden, 2) if arc not in required]
    tier = dict(zip(hidden, np.sort(random.integers(3, size=len(names))), strict=True))
    tiered = [name for name in hidden if random.random() < 0.7]
    needed = max(sum(child == name for _, child in required) for name in names)
    return fastbn.Constraints(
        order=hidden if order or given[0] else None,
        tiers=[[name for name in tiered if tier[name] == k] for k in range(3)] if given[1] else None,
        required=required,
        forbidden=[arc for arc in others if random.random() < 0.2 * given[3]],
        allowed=[arc for arc in others if random.random() < 0.6] if given[4] else None,
        max_parents=max(needed, int(random.integers(4))) if given[5] and max_parents else None,
    )


def gapped(frame, share, seed):
    """The frame with a share of its cells blank at random."""
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)
