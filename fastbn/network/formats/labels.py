"""Identifiers that other tools accept, and the property that leads from them back to the real labels."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from fastbn.errors import InputError
from fastbn.graph.document import DAMAGE, from_json, to_json
from fastbn.network.tables import Floats

PROPERTY = "fastbn_labels_v1"
IDENTIFIER = "[A-Za-z][A-Za-z0-9_]*"

_SIGNS = str.maketrans({"<": "_lt_", ">": "_gt_", "=": "_eq_", "+": "_plus_", "ß": "ss"})


class Spelling(NamedTuple):
    """The names of nodes and of states that a format can hold, as regular expressions, and its keywords."""

    node: str = IDENTIFIER
    state: str = IDENTIFIER
    keywords: tuple[str, ...] = ()


class Node(NamedTuple):
    """A node ready to be written. `labels` is the value of fastbn's property, or empty if it needs none."""

    name: str
    states: list[str]
    parents: dict[str, list[str]]
    table: Floats
    labels: str


def identifiers(labels: Sequence[Hashable], pattern: str, keywords: Sequence[str], prefix: str) -> list[str]:
    """A different identifier for each label: its own text wherever that is allowed."""

    def allowed(text: str) -> bool:
        return bool(re.fullmatch(pattern, text)) and text.lower() not in keywords

    texts = [str(label) for label in labels]
    owners = {text: i for i, text in enumerate(texts) if allowed(text)}
    for i, text in enumerate(texts):
        if owners.get(text) != i:
            letters = unicodedata.normalize("NFKD", text.translate(_SIGNS)).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall("[A-Za-z0-9]+", re.sub(r"(?<!\w)-(?=\d)", "minus_", letters)))
            texts[i] = stem = stem if allowed(stem) else f"{prefix}_{stem or i}"
            copy = i
            while texts[i] in owners:
                texts[i] = f"{stem}_{copy}"
                copy += 1
            owners[texts[i]] = i
    return texts


def label_property(name: tuple[str, Hashable], states: dict[str, Hashable]) -> str:
    """The property for a node's (identifier, name) and its states' {identifier: label}, if any differ."""
    changed = [
        {text: label for text, label in pairs if not (isinstance(label, str) and text == label)}
        for pairs in ([name], states.items())
    ]
    # Percent-encoding leaves nothing that ends a string, a statement or a block in any format.
    return quote(to_json(changed), safe=":") if any(changed) else ""


def real_labels(name: str, states: list[str], value: str | None) -> tuple[Hashable, list[Hashable]]:
    """The name and labels that identifiers stand for. Those that were edited since stay as they are."""
    if value is None:
        return name, list(states)
    try:
        names, labels = from_json(unquote(value))
        real = names.get(name, name), [labels.get(state, state) for state in states]
        hash((real[0], *real[1]))
    except DAMAGE:
        raise InputError(f"the property {PROPERTY} of {name!r} is damaged; remove it") from None
    return real


def numerals(values: Floats, separator: str = " ") -> str:
    """The numbers, with every digit needed to read them back exactly."""
    return separator.join(map(repr, values.ravel().tolist()))
