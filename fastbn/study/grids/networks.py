"""A grid's networks, each with the tables that its graphs are judged on."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from fastbn.data.dataset import Dataset
from fastbn.data.resampling import distinct_rows
from fastbn.errors import InputError, check_choice, check_integer
from fastbn.network.files import BUNDLED, load_network
from fastbn.network.generator import random_network
from fastbn.network.network import Network
from fastbn.tables.limits import MAX_ROWS

MAX_SEED = 2**32 - 1
# Past every seed of a grid, so that these tables share no row with a sample.
_HELD_OUT_SEED, _EVALUATION_SEED = MAX_SEED + 1, MAX_SEED + 2
_RANDOM_KEYS = ("nodes", "degree", "states", "max_parents", "seed")


@dataclass(frozen=True, eq=False)
class Truth:
    """A network that samples are drawn from.

    `evaluation` is the table that graphs are scored on, how many rows to draw for one, or None.
    """

    label: str
    network: Network
    evaluation: Dataset | int | None
    held_out_rows: int

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What must be equal for two runs on a network of this label to belong together."""
        dag, table = self.network.dag, self.evaluation
        nodes = [(node, self.network.states[node], dag.parents(node)) for node in dag.nodes]
        # Rounded, as another machine's arithmetic may differ in the last bit.
        probabilities = [self.network.tables[node].astype("<f4") for node in dag.nodes]
        if isinstance(table, Dataset):
            table = distinct_rows(table)
        return {
            "network_digest": _digest(nodes, *probabilities),
            "evaluation": _digest(table.names, table.codes, table.weights)
            if isinstance(table, Dataset)
            else table,
            "held_out_rows": self.held_out_rows,
        }

    def evaluation_table(self) -> Dataset | None:
        if isinstance(self.evaluation, int):
            return Dataset(self.network.sample(self.evaluation, seed=_EVALUATION_SEED))
        return self.evaluation

    def held_out_table(self) -> Dataset | None:
        rows = self.held_out_rows
        return Dataset(self.network.sample(rows, seed=_HELD_OUT_SEED)) if rows else None


def parse_truth(item: Any, folder: Path, evaluation: Any, held_out_rows: int) -> Truth:
    """An item of a grid's `networks`. Relative paths start from `folder`."""
    label, network = _labelled_network(item, folder)
    if isinstance(evaluation, Number):
        check_integer("evaluation", evaluation, 1, MAX_ROWS)
        evaluation = int(evaluation)  # type: ignore[call-overload]
    elif evaluation is not None:
        table = _path(evaluation, folder) if isinstance(evaluation, str | os.PathLike) else evaluation
        try:
            evaluation = Dataset(table, schema=network.schema)
        except InputError as error:
            raise InputError(f"the evaluation table does not suit {label!r}: {error}") from None
    return Truth(label, network, evaluation, held_out_rows)


def _labelled_network(item: Any, folder: Path) -> tuple[str, Network]:
    if isinstance(item, Network):
        return f"network-{Truth('', item, None, 0).settings['network_digest'][:8]}", item
    if isinstance(item, str | os.PathLike):
        if str(item).lower() in BUNDLED:
            return str(item).lower(), load_network(item)
        path = _path(item, folder)
        # A bare word is likelier a misspelt name than a file, and is refused as one.
        return str(item), load_network(path if path.suffix or path.exists() else item)
    if not isinstance(item, Mapping):
        raise InputError(f"a network is a name, a path or a table such as {{nodes = 50}}, not {item!r}")
    for key in item:
        check_choice(
            "key of a network:", key, ("label", *(["network"] if "network" in item else _RANDOM_KEYS))
        )
    if "network" in item:
        label, network = _labelled_network(item["network"], folder)
    elif "nodes" in item:
        settings = {key: item[key] for key in _RANDOM_KEYS if key in item}
        check_integer("a random network's seed", settings.get("seed", 0), 0)
        label = f"random ({', '.join(f'{key}={value}' for key, value in settings.items())})"
        network = random_network(**settings)
    else:
        raise InputError("a table in networks needs the key network, or nodes for a random one")
    return checked_label(item.get("label", label)), network


def checked_label(label: Any) -> str:
    """The label of a network or a method."""
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"a label must be some text, not {label!r}")
    return label


def _path(path: str | os.PathLike[str], folder: Path) -> Path:
    return folder / Path(path).expanduser()


def _digest(*parts: Any) -> str:
    digest = sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:16]
