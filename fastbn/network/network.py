"""A graph with a table of probabilities for each node."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from fastbn.data.schema import Schema
from fastbn.errors import InputError, check_integer, listing
from fastbn.graph.dag import Dag, as_dag
from fastbn.graph.files import FilePath
from fastbn.graph.names import label_index
from fastbn.network.sampling import sample_codes
from fastbn.network.tables import Floats, amount, normalised, table_shape

# The most cells in a sample, at a byte or two each.
MAX_SAMPLE_CELLS = 10**10


class Network:
    """An immutable discrete Bayesian network.

    Args:
        dag: The graph.
        states: Each node's labels, or a Schema.
        tables: Each node's probabilities: a row for each configuration of `dag.parents(node)`, the last
            parent fastest, and a column for each state. An array with an axis for each parent does too.
    """

    def __init__(
        self, dag: Dag, states: Schema | Mapping[Hashable, Sequence[Hashable]], tables: Mapping[Hashable, Any]
    ) -> None:
        self._dag = as_dag(dag)
        self._schema = states if isinstance(states, Schema) else Schema.from_states(states)
        for what, given in (("states", self.states), ("tables", tables)):
            if odd := set(given).symmetric_difference(self._dag.nodes):
                raise InputError(f"{what} must be given for the nodes and no others: see {listing(odd)}")
        self._tables = {node: self._checked(node, tables[node]) for node in self._dag.nodes}

    def _checked(self, node: Hashable, table: Any) -> Floats:
        parents = {parent: self.states[parent] for parent in self._dag.parents(node)}
        sizes = [len(states) for states in parents.values()]
        shape = table_shape(node, sizes, len(self.states[node]))
        try:
            array = np.asarray(table, dtype=float)
        except (TypeError, ValueError):
            raise InputError(f"the table of {node!r} must be an array of numbers") from None
        if array.shape not in (shape, (*sizes, shape[1])):
            raise InputError(f"the table of {node!r} must have the shape {shape}, not {array.shape}")
        array = normalised(node, array.reshape(shape), parents)
        array.flags.writeable = False
        return array

    @property
    def dag(self) -> Dag:
        """The graph."""
        return self._dag

    @property
    def schema(self) -> Schema:
        """How new rows are encoded."""
        return self._schema

    @property
    def states(self) -> Mapping[Hashable, tuple[Hashable, ...]]:
        """Each node's labels."""
        return self._schema.states

    @property
    def tables(self) -> Mapping[Hashable, Floats]:
        """Each node's probabilities as a read-only array, laid out as in `table`."""
        return MappingProxyType(self._tables)

    def table(self, node: Hashable) -> pd.DataFrame:
        """The node's probabilities: a row for each configuration of its parents, a column for each state."""
        levels = [label_index(self.states[parent], parent) for parent in self._dag.parents(node)]
        index = pd.MultiIndex.from_product(levels) if len(levels) > 1 else next(iter(levels), None)
        return pd.DataFrame(self._tables[node], index, label_index(self.states[node], node), copy=True)

    def sample(self, rows: int, *, seed: int | None = None) -> pd.DataFrame:
        """Draw rows, as categoricals. With one seed, a smaller sample is the start of a larger one."""
        check_integer("rows", rows, 0)
        if seed is not None:
            check_integer("seed", seed, 0)
        if (cells := int(rows) * len(self._tables)) > MAX_SAMPLE_CELLS:
            raise InputError(
                f"the sample would have {amount(cells)} cells, over the limit of {MAX_SAMPLE_CELLS:,}; "
                "draw fewer rows at a time, with different seeds"
            )
        codes = sample_codes(self._dag, self._tables, rows, seed)
        columns = (self._categorical(node, codes[node]) for node in self._dag.nodes)
        frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
        frame.columns = label_index(self._dag.nodes)
        return frame

    def _categorical(self, node: Hashable, codes: Any) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, dtype=self._dtypes[node], validate=False)

    @cached_property
    def _dtypes(self) -> dict[Hashable, pd.CategoricalDtype]:
        return {node: pd.CategoricalDtype(label_index(states)) for node, states in self.states.items()}

    def save(self, path: FilePath) -> None:
        """Write the network as .json, .bif, .xml, .net or .xdsl, or its graph alone as .csv, .tsv or .dot."""
        from fastbn.network.files import save_network

        save_network(self, path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self._dag, self._schema, self._tables)

    def __repr__(self) -> str:
        free = sum(table.size - len(table) for table in self._tables.values())
        return f"<Network: {len(self._dag.nodes)} nodes, {len(self._dag.arcs)} arcs, {free:,} parameters>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from fastbn.display.notebook import mimebundle

        return mimebundle(self)
