"""fastbn beside its last release: the same search in two processes, in turns."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.commits import RELEASE
from benchmarks.isolation import Process
from benchmarks.peers.cases import CASES
from benchmarks.peers.tables import label
from benchmarks.report.markdown import marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import Problem
from benchmarks.suite.support.timing import best_time

# No method may be slower than this, as a ratio of times; and some must be faster, as a ratio of speeds.
SLOWEST = 1.05
GAINS = {("hill-climb", "andes"): 1.5, ("hill-climb", "pigs"): 1.5}
TURN_SECONDS = 0.1


class Search(NamedTuple):
    """What one version found, and its least processor time."""

    seconds: float
    arcs: frozenset
    score: float | None


class Pair(NamedTuple):
    """The same search by the release and by this checkout."""

    old: Search
    new: Search

    @property
    def gain(self) -> float:
        return self.old.seconds / self.new.seconds

    @property
    def outcome(self) -> str:
        """How the new graph compares with the old."""
        old, new = self
        if new.arcs == old.arcs:
            return "same"
        if old.score is None or new.score is None:
            return "other"
        return "tied" if abs(new.score - old.score) < 1e-6 else "higher" if new.score > old.score else "lower"


def search(name: str, problem: Problem, enough: float = TURN_SECONDS, seed: int = 0) -> Search:
    """Time one of OURS with whichever fastbn this process has."""
    OURS[name].warm_up()
    seconds, result = best_time(lambda: OURS[name].learn(problem, seed=seed), enough)
    return Search(seconds, frozenset(result.dag.arcs), result.score)


def in_turns(old: Process, name: str, problem: Problem, turns: int) -> Pair:
    """Each side's best of a few turns. Long searches get one, unless the two are too close to tell."""
    pairs: list[Pair] = []
    while True:
        pairs.append(Pair(old.call(search, name, problem), search(name, problem)))
        best = Pair(*(min(side, key=lambda each: each.seconds) for side in zip(*pairs, strict=True)))
        settled = best.old.seconds > 2 * TURN_SECONDS and best.gain >= 1 / SLOWEST
        if settled or len(pairs) >= turns:
            return best


def gains(pairs: dict[tuple[str, str], Pair]) -> Iterator[str]:
    """Times as fast as the release, by method and case."""

    def cell(name: str, case: str) -> str:
        gain, target = pairs[name, case].gain, GAINS.get((name, case))
        return marked(f"{gain:.2f}", gain >= (target or 1 / SLOWEST)) + (f" ({target})" if target else "")

    names, cases = (dict.fromkeys(part) for part in zip(*pairs, strict=True))
    rows = [
        [label(name), *(cell(name, case) if (name, case) in pairs else "-" for case in cases)]
        for name in names
    ]
    return table(["Method", *(CASES[case].label for case in cases)], rows)


def sameness(outcomes: dict[str, list[str]]) -> Iterator[str]:
    """How many of each method's runs gave the release's arcs, and how the others scored."""
    rows = []
    for name, found in outcomes.items():
        worse = found.count("lower") + found.count("other")
        counts = [found.count(outcome) for outcome in ("same", "tied", "higher")]
        rows.append([label(name), len(found), *counts, marked(str(worse), not worse)])
    heads = [
        f"The arcs of {RELEASE}",
        "Others, same score",
        "Others, higher score",
        "Others, lower or no score",
    ]
    return table(["Method", "Runs", *heads], rows)
