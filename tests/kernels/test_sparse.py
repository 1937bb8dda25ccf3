"""Groups of rows against a dictionary of the configurations seen."""

import numba
import numpy as np
import pytest

from fastbn.data.engine import Engine
from fastbn.kernels.engine.arrays import COUNT, VARIABLE
from fastbn.kernels.engine.sparse import split_groups

# Not cached, since the cache would miss a change to the subroutine.
split = numba.njit(lambda *arguments: split_groups(*arguments))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("room", [2, 7, 1000])
def test_groups_are_numbered_as_their_first_rows_come(seed, room):
    random = np.random.default_rng(seed)
    states, rows = random.choice([1, 2, 3, 17, 256, 1000], 6), random.integers(1, 200)
    # Repeated rows, so that not every row is a group.
    codes = random.integers(states[:, None], size=(6, rows)).take(random.integers(rows, size=rows), axis=1)
    table, groups = Engine(codes.astype(np.uint16), states, None).table, np.empty(rows, COUNT)
    guarded, size = np.full(room * rows + 1, -7, COUNT), 0
    for first, end in ((0, 0), (0, 1), (1, 4), (4, 6)):
        size = split(table, groups, size, np.arange(first, end, dtype=VARIABLE), guarded[:-1])
        seen = {}
        assert groups.tolist() == [seen.setdefault(tuple(row), len(seen)) for row in codes[:end].T]
        assert (size, guarded[-1]) == (len(seen), -7)
