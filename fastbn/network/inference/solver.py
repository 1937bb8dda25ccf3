"""Exact posteriors and likelihoods, for one case or for rows of cases."""

from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastbn.graph.dag import Dag
from fastbn.network.inference.elimination import Factors, Plan
from fastbn.network.tables import Floats

Rows: TypeAlias = NDArray[np.intp]

# The cells that a batch of rows may hold at once.
_BATCH_CELLS = 2**20


class Solver:
    """Answers in logarithms, from evidence given as positions among each node's states."""

    def __init__(self, dag: Dag, tables: Mapping[Hashable, Floats]) -> None:
        self._number = {node: i for i, node in enumerate(dag.nodes)}
        families = [[self._number[member] for member in (*dag.parents(node), node)] for node in dag.nodes]
        self._factors = Factors(families, [tables[node] for node in dag.nodes])
        self._query_plan = lru_cache(maxsize=128)(self._plan_query)

    def _plan_query(self, target: int, observed: frozenset[int]) -> Plan:
        return self._factors.plan(self._factors.relevant(target, observed, zeros=True), observed, target)

    def joint(self, target: Hashable, evidence: Mapping[Hashable, int]) -> Floats:
        """ln P(target, evidence) by state, up to a constant; all -inf if the evidence is impossible."""
        codes = {self._number[node]: code for node, code in evidence.items()}
        node = self._number[target]
        own = codes.pop(node, None)
        logs = self._query_plan(node, frozenset(codes)).run(codes)[0]
        return logs if own is None else np.where(np.arange(len(logs)) == own, logs, -np.inf)

    def joints(self, target: Hashable, columns: Mapping[Hashable, np.ndarray], rows: int) -> Floats:
        """Each row's ln P(target, row) by state, up to a constant. Code -1 is a gap, summed out."""
        node = self._number[target]
        codes = {self._number[name]: column for name, column in columns.items() if name != target}
        return self._solve(node, codes, np.empty((rows, self._factors.sizes[node])))

    def log_likelihoods(self, columns: Mapping[Hashable, np.ndarray], rows: int) -> Floats:
        """For each row, ln P(row). Code -1 is a gap, which is summed out."""
        codes = {self._number[name]: column for name, column in columns.items()}
        return self._solve(None, codes, np.empty((rows, 1)))[:, 0]

    def _solve(self, target: int | None, codes: dict[int, np.ndarray], out: Floats) -> Floats:
        for plan, rows in self._groups(target, codes, len(out)):
            used = {node for _, nodes in plan.inputs for node in nodes}
            size = max(1, _BATCH_CELLS // (plan.cells + len(plan.inputs)))
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                # Indexing by plain integers is several times quicker for a lone row.
                at = batch[0] if len(batch) == 1 else batch
                out[batch] = plan.run({node: codes[node][at] for node in used})
        return out

    def _groups(
        self, target: int | None, codes: dict[int, np.ndarray], n: int
    ) -> Iterator[tuple[Plan, Rows]]:
        """Plans with the rows that each serves.

        Rows are parted only by gaps that matter: those in the Markov blanket of the target and of
        the hidden nodes linked to it, which grows as gaps are found.
        """
        factors = self._factors
        gapped = {node for node, column in codes.items() if (column < 0).any()}
        pending = [(frozenset[int](), np.arange(n))]
        while pending:
            hidden, rows = pending.pop()
            observed = codes.keys() - hidden
            if target is None:
                tables = factors.ancestors(observed)
            else:
                tables = factors.relevant(target, observed, zeros=False)
            doubtful = list({node for table in tables for node in factors.scopes[table]} & (gapped - hidden))
            if not doubtful:
                yield factors.plan(tables, observed, target), rows
                continue
            gaps = np.array([codes[node][rows] < 0 for node in doubtful]).T
            for group in _equal_rows(gaps):
                if found := [doubtful[i] for i in gaps[group[0]].nonzero()[0]]:
                    pending.append((hidden.union(found), rows[group]))
                else:
                    yield factors.plan(tables, observed, target), rows[group]


def _equal_rows(flags: NDArray[np.bool_]) -> list[Rows]:
    """The positions of the rows, in groups of equal ones."""
    if len(flags) < 2:
        return [np.arange(1)] * len(flags)
    packed = np.packbits(flags, axis=1)
    order = np.lexsort(packed.T)
    return np.split(order, np.flatnonzero(np.diff(packed[order], axis=0).any(axis=1)) + 1)


def from_logs(logs: Floats) -> Floats:
    """Each row of logarithms as probabilities that sum to 1. No row may be all -inf."""
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
