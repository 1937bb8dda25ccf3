"""The named tables on which speed is judged."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.suite.support.problems import BUNDLED, Problem, observed, sampled


class Case(NamedTuple):
    """So many rows of a network or, with no rows, an observed table."""

    label: str
    source: str
    rows: int | None = None

    def load(self, networks: Path | None, tables: Path | None = None, seed: int = 1) -> Problem:
        """Raises FileNotFoundError, with the option to give, if the folders lack its files."""
        if self.rows is None:
            files = [_find(tables, f"{self.source}.{part}.data", "--tables") for part in ("train", "test")]
            return observed(*files, seed)
        if self.source in BUNDLED:
            return sampled(self.source, self.rows, seed)
        return sampled(_find(networks, f"{self.source}.bif", "--networks"), self.rows, seed)


def _find(folder: Path | None, name: str, option: str) -> Path:
    for path in [folder / name, folder / f"{name}.gz"] if folder else []:
        if path.is_file():
            return path
    raise FileNotFoundError(f"it needs {option} with a folder that holds {name} or {name}.gz")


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
