"""How far a learned graph is from the true one."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from fastbn.errors import InputError, listing
from fastbn.graph.cpdag import Cpdag
from fastbn.graph.dag import Arc, as_dag, renamed
from fastbn.graph.names import match_names


@dataclass(frozen=True, repr=False)
class Comparison:
    """The differences between two graphs, in the learned graph's names.

    Attributes:
        added: Learned arcs between nodes that the true graph does not join.
        missing: True arcs between nodes that the learned graph does not join.
        reversed: Learned arcs that point the other way in the true graph.
        cpdag_shd: The number of pairs of nodes that the two equivalence classes join differently.
    """

    added: tuple[Arc, ...]
    missing: tuple[Arc, ...]
    reversed: tuple[Arc, ...]
    cpdag_shd: int

    @property
    def hamming(self) -> int:
        """The number of arcs added, missing or reversed. A reversed arc counts once."""
        return len(self.added) + len(self.missing) + len(self.reversed)

    def __repr__(self) -> str:
        return (
            f"<Comparison: {len(self.added)} added, {len(self.missing)} missing, "
            f"{len(self.reversed)} reversed; hamming {self.hamming}, cpdag_shd {self.cpdag_shd}>"
        )


def compare(learned: Any, true: Any) -> Comparison:
    """Compare two graphs over the same nodes. Each may be a Dag, a Result or a Network."""
    ours, theirs = as_dag(learned), as_dag(true)
    names = match_names(theirs.nodes, ours.nodes)
    matched = set(names.values())
    unmatched = {
        "learned": [node for node in ours.nodes if node not in matched],
        "true": [node for node in theirs.nodes if node not in names],
    }
    if any(unmatched.values()):
        sides = [f"only the {side} graph has {listing(nodes)}" for side, nodes in unmatched.items() if nodes]
        raise InputError(f"the graphs must have the same nodes, but {' and '.join(sides)}")

    true_arcs = renamed(theirs.arcs, names)
    in_learned, in_true = set(ours.arcs), set(true_arcs)
    marks, true_marks = _marks(_cpdag(learned), {}), _marks(_cpdag(true), names)
    return Comparison(
        added=tuple(arc for arc in ours.arcs if arc not in in_true and arc[::-1] not in in_true),
        missing=tuple(arc for arc in true_arcs if arc not in in_learned and arc[::-1] not in in_learned),
        reversed=tuple(arc for arc in ours.arcs if arc[::-1] in in_true),
        cpdag_shd=len({frozenset(arc) for arc in marks ^ true_marks}),
    )


def _cpdag(graph: Any) -> Cpdag:
    own = getattr(graph, "cpdag", None)
    return own if isinstance(own, Cpdag) else as_dag(graph).cpdag()


def _marks(cpdag: Cpdag, names: Mapping[Hashable, Hashable]) -> set[Arc]:
    """The arcs, and each edge as an arc both ways."""
    return set(renamed([*cpdag.arcs, *cpdag.edges, *(edge[::-1] for edge in cpdag.edges)], names))
