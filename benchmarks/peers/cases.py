"""The named tables on which speed is judged."""

from typing import NamedTuple

from benchmarks.report.bench import Bench
from benchmarks.suite.support.problems import BUNDLED, Problem, observed, sampled


class Case(NamedTuple):
    """So many rows of a network or, with no rows, an observed table."""

    label: str
    source: str
    rows: int | None = None

    def load(self, bench: Bench, seed: int = 1) -> Problem:
        """A small bench gets a few rows of Asia instead."""
        if bench.small:
            return sampled("asia", 300, seed)
        if self.rows is None:
            return observed(*(bench.file(f"tables/{self.source}.{part}.data") for part in ("train", "test")))
        source = self.source if self.source in BUNDLED else bench.file(f"networks/{self.source}.bif")
        return sampled(source, self.rows, seed)


SMALL = {
    "alarm": Case("Alarm 10k", "alarm", 10_000),
    "insurance": Case("Insurance 10k", "insurance", 10_000),
    "hailfinder": Case("Hailfinder 10k", "hailfinder", 10_000),
}
LARGE = {
    "andes": Case("Andes 10k", "andes", 10_000),
    "pigs": Case("Pigs 5k", "pigs", 5000),
    "link": Case("Link 5k", "link", 5000),
    "alarm-1m": Case("Alarm 1M", "alarm", 1_000_000),
}
OBSERVED = {name: Case(name, name) for name in ("nltcs", "plants", "accidents", "bbc")}
CASES = SMALL | LARGE | OBSERVED

# The most time that a method should take on a table, in multiples of B.
TARGETS = {
    "hill-climb": dict.fromkeys(SMALL, 1 / 8) | dict.fromkeys(LARGE, 1 / 30),
    "order-search": dict.fromkeys(SMALL, 2.0) | dict.fromkeys(LARGE, 1 / 3),
    "benedict-step": dict.fromkeys(SMALL, 1 / 6) | dict.fromkeys(LARGE, 1 / 10),
    "benedict-dsep": dict.fromkeys([*SMALL, "andes"], 1.0),
    "annealing": dict.fromkeys(SMALL, 1.0) | dict.fromkeys(LARGE, 1 / 5),
    "annealing-random": {"alarm": 10.0},
}

# Elsewhere these take minutes.
_MIDDLING = [*SMALL, "andes", "nltcs", "plants", "accidents"]
ONLY_ON = {
    "annealing-random": [*SMALL],
    "annealing-no-order": _MIDDLING,
    "benedict-dsep": [*SMALL, "andes", "alarm-1m"],
    "pc": [*SMALL, "andes", "alarm-1m", "nltcs"],
    "pybnesian": [*_MIDDLING, "pigs", "alarm-1m"],
    "pyagrum": _MIDDLING,
    "bnlearn": [*_MIDDLING, "alarm-1m"],
    "bnlearn-restarts": [*SMALL, "nltcs"],
    "andrey": [*_MIDDLING, "pigs"],
    "pgmpy": [*SMALL, "nltcs"],
    "pyagrum-k2": [*SMALL, "andes"],
}
