"""Equivalence classes of graphs, as partially directed graphs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fastbn.graph.pdag import Pdag

if TYPE_CHECKING:
    from fastbn.graph.dag import Arc, Dag


class Cpdag:
    """An immutable graph of arcs, whose direction is settled, and edges, whose direction is not."""

    def __init__(
        self, nodes: Iterable[Hashable], arcs: Iterable[Arc] = (), edges: Iterable[Arc] = ()
    ) -> None:
        self._nodes = tuple(nodes)
        self._arcs = tuple((parent, child) for parent, child in arcs)
        self._edges = tuple((a, b) for a, b in edges)

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """Every node, isolated ones too."""
        return self._nodes

    @property
    def arcs(self) -> tuple[Arc, ...]:
        """The (parent, child) pairs that every graph of the class shares."""
        return self._arcs

    @property
    def edges(self) -> tuple[Arc, ...]:
        """The undirected pairs, each once."""
        return self._edges

    def _content(self) -> tuple[frozenset[Hashable], ...]:
        return frozenset(self._nodes), frozenset(self._arcs), frozenset(map(frozenset, self._edges))

    def __eq__(self, other: object) -> bool:
        return self._content() == other._content() if isinstance(other, Cpdag) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        return f"<Cpdag: {len(self._nodes)} nodes, {len(self._arcs)} arcs, {len(self._edges)} edges>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from fastbn.display.notebook import mimebundle

        return mimebundle(self)


def equivalence_class(dag: Dag) -> Cpdag:
    """The CPDAG of a graph, by Chickering's labelling of compelled arcs."""
    position = {node: i for i, node in enumerate(dag.topological_order())}
    parents = {node: set(dag.parents(node)) for node in position}
    compelled: dict[Hashable, set[Hashable]] = {node: set() for node in position}
    for node, own in parents.items():
        if own:
            last = max(own, key=position.__getitem__)
            # Reversing last -> node would make or break a v-structure, which fixes every arc into the node.
            fixed = compelled[last] - own or own - parents[last] - {last}
            compelled[node] = own if fixed else compelled[last]
    return _split(dag, compelled)


def constrained_class(dag: Dag, optional: Callable[[Hashable, Hashable], bool]) -> Cpdag:
    """The graphs equivalent to `dag` whose other arcs are all `optional(parent, child)`."""
    cpdag = dag.cpdag()
    fixed = [(parent, child) for parent, child in cpdag.edges if not optional(child, parent)]
    if not fixed:
        return cpdag
    graph = Pdag(dag.nodes, [*cpdag.arcs, *fixed], cpdag.edges)
    graph.propagate()
    return _split(dag, graph.parents)


def _split(dag: Dag, compelled: Mapping[Hashable, set[Hashable]]) -> Cpdag:
    """The graph with only the arcs from each node's compelled parents directed."""
    return Cpdag(
        dag.nodes,
        [(parent, child) for parent, child in dag.arcs if parent in compelled[child]],
        [(parent, child) for parent, child in dag.arcs if parent not in compelled[child]],
    )
