"""Compiling, or loading, a method's kernels ahead of the runs that use them."""

from contextlib import suppress
from functools import cache

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.errors import InputError
from fastbn.graph.constraints import Constraints
from fastbn.graph.dag import Dag
from fastbn.network.files import load_network
from fastbn.search.learning import learn
from fastbn.search.methods import AnyMethod, Method

# Enough for a search of Asia to reach all its kernels, and a bound on one with costly settings.
_SECONDS = 0.2


@cache
def small_problem() -> tuple[Dag, Dataset]:
    """Asia's graph, and a few of its rows."""
    asia = load_network("asia")
    return asia.dag, Dataset(asia.sample(200, seed=0))


def warm_up(method: AnyMethod, *, ordered: bool, gaps: bool = False) -> None:
    """Run a built-in method on the small problem. The user's own code is never run here."""
    if not isinstance(method, Method):
        return
    dag, data = small_problem()
    if gaps:
        frame = data.to_frame()
        data = Dataset(frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1), missing="unknown")
    constraints = Constraints(order=dag.topological_order() if ordered else None)
    # Whether the settings suit a table is for the real runs to say.
    with suppress(InputError):
        learn(
            data.reweighted(None), method.warm_up(), constraints=constraints, threads=1, time_limit=_SECONDS
        )
