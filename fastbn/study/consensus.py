"""The replicates' votes on each pair of nodes, and one graph made from them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from fastbn.errors import check_number
from fastbn.graph.dag import Arc, Dag
from fastbn.graph.names import canonical_key
from fastbn.graph.pdag import Pdag


class Votes(NamedTuple):
    """How many replicates have parent -> child, the reverse, and an edge of no direction."""

    parent: Hashable
    child: Hashable
    forward: int
    backward: int
    undirected: int

    @property
    def total(self) -> int:
        return self.forward + self.backward + self.undirected


class Limits(NamedTuple):
    """The constraints, as far as they bear on the pairs that got a vote."""

    required: list[Arc]
    optional: set[Arc]
    max_parents: int


class Bootstrap:
    """How often each arc was learned from resampled rows.

    Attributes:
        nodes: Every column in use.
        replicates: The number of resampled tables.
        strengths: A row for each pair that was ever joined, strongest first. `strength` is the share of
            replicates that join the pair, and `direction` the share of those with `parent` -> `child`,
            which is at least a half. An edge whose direction a replicate leaves open counts half each way.
        threshold: The estimated least strength of a significant arc.
    """

    def __init__(
        self, nodes: Sequence[Hashable], votes: Iterable[Votes], replicates: int, limits: Limits
    ) -> None:
        self.nodes = tuple(nodes)
        self.replicates = replicates
        self._limits = limits
        self._votes = sorted(votes, key=lambda v: (-v.total, v.backward - v.forward, canonical_key(v[:2])))
        strength = [v.total / replicates for v in self._votes]
        direction = [(v.forward + v.undirected / 2) / v.total for v in self._votes]
        self.threshold = estimate_threshold(strength)
        self.strengths = pd.DataFrame(
            {
                # As objects, or pandas would turn the names 1 and 2.5 into floats.
                "parent": pd.Series([v.parent for v in self._votes], dtype=object),
                "child": pd.Series([v.child for v in self._votes], dtype=object),
                "strength": pd.Series(strength, dtype=float),
                "direction": pd.Series(direction, dtype=float),
            }
        )

    def consensus(self, threshold: float | None = None) -> Dag:
        """The graph of the pairs of at least this strength, by default the estimated threshold.

        Required arcs enter first, then the rest by strength. One that would close a cycle or pass
        `max_parents` is reversed if some replicate supports that and it fits, and is otherwise left out.
        """
        threshold = self.threshold if threshold is None else threshold
        check_number("threshold", threshold, 0, 1, closed=True)
        kept = [v for v in self._votes if v.total / self.replicates >= threshold]
        height = _heights(sorted(self.nodes, key=canonical_key), kept)
        required, optional, max_parents = self._limits
        arcs, graph = list(required), Pdag(self.nodes, required)
        for v in kept:
            choices = [(v.parent, v.child), (v.child, v.parent)][: 1 if v.forward == v.total else 2]
            if not _is_directed(v) and height[v.parent] < height[v.child]:
                choices.reverse()
            for parent, child in choices:
                fits = (parent, child) in optional and len(graph.parents[child]) < max_parents
                if fits and not graph.leads(child, parent):
                    graph.point(parent, child)
                    arcs.append((parent, child))
                    break
        return Dag(self.nodes, arcs)

    def __repr__(self) -> str:
        strong = sum(self.strengths["strength"] >= self.threshold)
        return (
            f"<Bootstrap of {self.replicates} replicates: {len(self.nodes)} nodes, "
            f"{strong} of {len(self._votes)} arcs at strength {self.threshold:.3g} or more>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from fastbn.display.notebook import mimebundle

        return mimebundle(self)


def count_votes(arcs: Counter[Arc], edges: Counter[Arc]) -> list[Votes]:
    """The votes on each pair, pointing the commoner way, from how often each arc and edge was seen."""
    votes = []
    for a, b in {tuple(sorted(pair, key=canonical_key)) for pair in (*arcs, *edges)}:
        if arcs[a, b] < arcs[b, a]:
            a, b = b, a
        votes.append(Votes(a, b, arcs[a, b], arcs[b, a], edges[a, b] + edges[b, a]))
    return votes


def estimate_threshold(strengths: Sequence[float]) -> float:
    """The threshold by Scutari and Nagarajan's L1 estimator.

    Ideally a share t of the pairs has strength 0 and the rest 1. The t that is nearest in L1 to the
    strengths' distribution function F is the median of F over [0, 1], which is F(1/2) as F never falls.
    So the cut lies between the strengths on either side of a half, and this is the middle of that gap.
    """
    noise = max((s for s in strengths if s <= 0.5), default=0.0)
    signal = min((s for s in strengths if s > 0.5), default=1.0)
    return (noise + signal) / 2


def _is_directed(votes: Votes) -> bool:
    return votes.forward > max(votes.backward, votes.undirected)


def _heights(nodes: Sequence[Hashable], kept: Sequence[Votes]) -> dict[Hashable, int]:
    """Heights such that pointing the undirected pairs downwards makes no cycle or v-structure, if any do.

    Of several nodes that can be a sink, the one that goes against the fewest votes is the lowest.
    """
    graph = Pdag(
        nodes, [v[:2] for v in kept if _is_directed(v)], [v[:2] for v in kept if not _is_directed(v)]
    )
    lead = {v[:2]: v.forward - v.backward for v in kept}
    against = {node: sum(lead.get((node, other), 0) for other in graph.neighbours[node]) for node in nodes}
    height: dict[Hashable, int] = {}
    for sink in graph.sinks_first(lambda node, *faults: (*faults, against[node], -graph.place[node])):
        height[sink] = len(height)
        for other in graph.neighbours[sink]:
            against[other] -= lead.get((other, sink), 0)
    return height
