"""How a kernel gets a score that only Python can compute: it asks, and is run again with the answer.

Requests are written to a thread's counts, which such a score leaves unused. The first entry is how many
follow, and each request is a child, its parents and NOBODY.
"""

import numpy as np

from fastbn.kernels.engine.arrays import KEY_HIGH, KEY_LOW, NOBODY, length
from fastbn.kernels.engine.cache import ABSENT, recall, remember
from fastbn.kernels.jit import inlined, kernel, signed


@inlined
def _key(variables: np.ndarray, child: int, parents: np.ndarray) -> tuple[int, int]:
    """The child's words are swapped, which tells it from a parent."""
    low, high = variables[child, KEY_HIGH], variables[child, KEY_LOW]
    for parent in parents:
        low, high = low ^ variables[parent, KEY_LOW], high ^ variables[parent, KEY_HIGH]
    return low, high


@inlined
def ask(
    variables: np.ndarray, answers: np.ndarray, requests: np.ndarray, child: int, parents: np.ndarray
) -> float:
    """The family's score, if it has been given; else NaN, and a request."""
    low, high = _key(variables, child, parents)
    bits = recall(answers, low, high)
    if bits != ABSENT:
        return np.int64(bits).view(np.float64)
    first = 1 + requests[0]
    if first + len(parents) + 2 <= len(requests):
        requests[first], requests[first + len(parents) + 1] = child, NOBODY
        for place in range(len(parents)):
            requests[first + 1 + place] = parents[place]
        requests[0] += len(parents) + 2
    return np.nan


@kernel
def give(variables: np.ndarray, answers: np.ndarray, families: np.ndarray, bits: np.ndarray) -> None:
    """Store scores, as their bits. A row of `families` is a child and then its parents."""
    for row in range(len(families)):
        low, high = _key(variables, signed(families[row, 0]), families[row, 1 : length(families, row)])
        remember(answers, low, high, bits[row])
