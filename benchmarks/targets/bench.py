"""The options that all measurements share."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.cases import CASES
from benchmarks.isolation import Failed, TimedOut, isolated
from benchmarks.suite.support.learners import HEADLINE
from benchmarks.suite.support.problems import Problem

Row = Sequence[object]


@dataclass
class Bench:
    """What was asked for, and the errors so far."""

    networks: Path | None
    cases: Sequence[str] | None
    methods: Sequence[str] | None
    timeout: float
    small: bool
    errors: list[str] = field(default_factory=list)

    def run(self, function: Callable[..., Any], *arguments: Any, fresh: bool = False, parts: int = 1) -> Any:
        """The function's value from a process of its own, or a string that says why there is none.

        Each of the work's `parts` is allowed the timeout.
        """
        try:
            return isolated(function, *arguments, timeout=self.timeout * parts, fresh=fresh)
        except TimedOut as error:
            return str(error)
        except Failed as error:
            self.errors.append(f"{function.__name__}: {error}")
            return "failed"

    def cells(self, function: Callable[..., Row], *arguments: Any, parts: int = 1) -> Row:
        """`run` for a function that returns the cells of a row."""
        value = self.run(function, *arguments, parts=parts)
        return [value] if isinstance(value, str) else value

    def chosen_methods(self, usual: Sequence[str] = HEADLINE) -> Sequence[str]:
        """The methods that were asked for, or else the usual ones."""
        return self.methods or usual

    def problems(self, usual: Sequence[str]) -> Iterator[tuple[str, Problem]]:
        """The cases that were asked for, or else the usual ones, if their networks are at hand."""
        for case in self.cases or (["alarm"] if self.small else usual):
            try:
                yield case, CASES[case].load(self.networks)
            except FileNotFoundError as error:
                print(f"Skipping {CASES[case].label}: {error}.", file=sys.stderr)
