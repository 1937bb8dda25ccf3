"""Which directions a graph really asserts, and which it only had to pick."""

from collections.abc import Callable, Hashable

from fastbn.graph.cpdag import Cpdag
from fastbn.graph.dag import Dag


def constrained_class(dag: Dag, optional: Callable[[Hashable, Hashable], bool]) -> Cpdag:
    """The graphs equivalent to `dag` whose other arcs are all `optional(parent, child)`."""
    cpdag = dag.cpdag()
    free = [(parent, child) for parent, child in cpdag.edges if optional(child, parent)]
    if len(free) == len(cpdag.edges):
        return cpdag
    near = {node: {*dag.parents(node), *dag.children(node)} for node in dag.nodes}
    fixed = {node: set(dag.parents(node)) for node in dag.nodes}
    for parent, child in free:
        fixed[child].remove(parent)

    def follows(a: Hashable, b: Hashable) -> bool:
        # Meek's rules 1, 2 and 4. Rule 3 needs a v-structure, and the CPDAG has used all of those.
        return bool(fixed[a] - near[b]) or any(
            a in fixed[c] or (c in near[a] and fixed[c] & near[a] - near[b]) for c in fixed[b]
        )

    while settled := [arc for arc in free if follows(*arc)]:
        for parent, child in settled:
            fixed[child].add(parent)
        free = [(parent, child) for parent, child in free if parent not in fixed[child]]
    return Cpdag(dag.nodes, [(parent, child) for parent, child in dag.arcs if parent in fixed[child]], free)
