"""The switch that shrinks the suite, so that CI can run every benchmark once."""

import os
from typing import TypeVar

Size = TypeVar("Size")

# Seconds, with room for compiling the kernels in `setup`.
TIMEOUT = 600


def sized(full: Size, small: Size) -> Size:
    """The small choice if FASTBN_BENCH_SMALL is 1."""
    return small if os.environ.get("FASTBN_BENCH_SMALL") == "1" else full
