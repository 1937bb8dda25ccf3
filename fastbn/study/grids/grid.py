"""A benchmark grid: read, checked as a whole, and crossed into runs."""

import os
import tomllib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from fastbn.errors import InputError, check_choice, check_integer, listing
from fastbn.search.methods import method_name
from fastbn.study.grids.entries import Entry, parse_entry
from fastbn.study.grids.networks import MAX_SEED, Truth, parse_truth
from fastbn.study.grids.results_file import Record
from fastbn.tables.limits import MAX_ROWS
from fastbn.text import read_text

MAX_RUNS = 10_000_000
HELD_OUT_ROWS = 2_000
_LISTS = {"networks": '["alarm"]', "rows": "[1000, 10000]", "seeds": "[1, 2, 3]", "methods": '["hill-climb"]'}


class Run(NamedTuple):
    """One cell of a grid and one method, by their labels."""

    network: str
    rows: int
    seed: int
    label: str


@dataclass(frozen=True, eq=False)
class Grid:
    """Networks and methods by label, with the sizes and seeds to cross them with."""

    truths: dict[str, Truth]
    rows: tuple[int, ...]
    seeds: tuple[int, ...]
    entries: dict[str, Entry]

    def runs(self) -> Iterator[Run]:
        """Every run, with those that share a sample side by side."""
        for network, seed, rows, label in product(self.truths, self.seeds, self.rows, self.entries):
            yield Run(network, rows, seed, label)

    def heading(self, run: Run) -> Record:
        """The part of a run's record that the grid alone decides."""
        entry = self.entries[run.label]
        method = {"method": method_name(entry.method), "settings": entry.settings}
        return run._asdict() | method | self.truths[run.network].settings

    def check_heading(self, run: Run, record: Record) -> None:
        """Refuse a record of `run` that was made under other settings."""
        for key, ours in self.heading(run).items():
            theirs = record.get(key)
            if theirs == ours:
                continue
            if key == "network_digest":
                raise InputError(f"the network {run.network!r} has changed since that run")
            if key == "settings" and isinstance(theirs, dict):
                key = min(name for name in ours | theirs if ours.get(name, ...) != theirs.get(name, ...))
                ours, theirs = ours.get(key), theirs.get(key)
            raise InputError(f"{run.label!r} ran with {key} = {theirs!r:.60}, but the grid has {ours!r:.60}")


def load_grid(source: Any) -> Grid:
    """The grid in a mapping or a TOML file."""
    if isinstance(source, Mapping):
        return _parse(source, Path())
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a grid is a mapping or the path of a TOML file, not {type(source).__name__}")
    text = read_text(source)
    try:
        return _parse(tomllib.loads(text), Path(source).parent)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _parse(keys: Mapping[str, Any], folder: Path) -> Grid:
    for key in keys:
        check_choice("key of a grid:", key, (*_LISTS, "evaluation", "held_out_rows"))
    lists = networks, rows, seeds, methods = [_items(keys, key) for key in _LISTS]
    if (size := prod(map(len, lists))) > MAX_RUNS:
        raise InputError(f"the grid has {size:,} runs, over the limit of {MAX_RUNS:,}; split it")
    for count in rows:
        check_integer("each of rows", count, 1, MAX_ROWS)
    for seed in seeds:
        check_integer("each of seeds", seed, 0, MAX_SEED)
    held_out_rows = keys.get("held_out_rows", HELD_OUT_ROWS)
    check_integer("held_out_rows", held_out_rows, 0, MAX_ROWS)
    entries = [parse_entry(item) for item in methods]
    truths = [parse_truth(item, folder, keys.get("evaluation"), int(held_out_rows)) for item in networks]

    _refuse_repeats("rows", rows, "list each once")
    _refuse_repeats("seeds", seeds, "list each once")
    _refuse_repeats("networks", [truth.label for truth in truths], "give each its own label")
    _refuse_repeats("methods", [entry.label for entry in entries], "give each its own label")
    for truth, entry in product(truths, entries):
        _check_names(truth, entry)
    return Grid(
        {truth.label: truth for truth in truths},
        tuple(map(int, rows)),
        tuple(map(int, seeds)),
        {entry.label: entry for entry in entries},
    )


def _items(keys: Mapping[str, Any], key: str) -> Sequence[Any]:
    value = keys.get(key)
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        items = value if isinstance(value, Sequence) else list(value)
    else:
        # One value stands for a list of one, but `seeds = 20` could as well mean twenty seeds.
        items = [] if value is None or key == "seeds" else [value]
    if not items:
        raise InputError(f"the grid needs a list of one or more {key}, such as {key} = {_LISTS[key]}")
    return items


def _refuse_repeats(key: str, items: Iterable[Hashable], advice: str) -> None:
    if repeated := [item for item, count in Counter(items).items() if count > 1]:
        raise InputError(f"{key} has {listing(repeated)} more than once; {advice}")


def _check_names(truth: Truth, entry: Entry) -> None:
    """Refuse settings that name other nodes than the network's."""
    try:
        order = entry.renamed(truth.network.schema.find).constraints.order
        if order is not None and (omitted := [n for n in truth.network.dag.nodes if n not in order]):
            raise InputError(f"the order omits {listing(omitted)}")
    except InputError as error:
        raise InputError(f"{entry.label!r} does not suit {truth.label!r}: {error}") from None
