"""A grid's methods, each with its settings, constraints and label."""

import re
import sys
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property, partial, reduce
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from fastbn.errors import InputError, check_choice, check_integer, check_number
from fastbn.graph.constraints import Constraints
from fastbn.search.methods import METHODS, AnyMethod, Method, as_method, method_name
from fastbn.stats.score_names import BDeu
from fastbn.study.grids.networks import checked_label

_CONSTRAINTS = tuple(field.name for field in fields(Constraints))
_KEYS = ("name", "label", *_CONSTRAINTS, "time_limit", "threads")


@dataclass(frozen=True, eq=False)
class Entry:
    """One way to learn. With `true_order`, each seed adds an order drawn from the true graph."""

    label: str
    method: AnyMethod
    constraints: Constraints
    true_order: bool
    time_limit: float | None
    threads: int

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What must be equal for two runs of this label to belong together."""
        built_in = isinstance(self.method, Method)
        own = _plain(vars(self.method)) if built_in else {"function": _plain(self.method)}
        given = {name: getattr(self.constraints, name) for name in _CONSTRAINTS}
        given = {
            name: _plain(value) for name, value in given.items() if value != getattr(Constraints(), name)
        }
        order = {"order": "true"} if self.true_order else {}
        return own | given | order | {"time_limit": self.time_limit, "threads": self.threads}

    def renamed(self, rename: Callable[[Hashable], Hashable]) -> "Entry":
        """The same entry with every column's name passed through `rename`."""

        def names(group: Any) -> list[Hashable]:
            return [rename(name) for name in group]

        changes: dict[str, Any] = {
            name: [names(group) for group in groups]
            for name in ("tiers", "required", "forbidden", "allowed")
            if (groups := getattr(self.constraints, name))
        }
        if self.constraints.order is not None:
            changes["order"] = names(self.constraints.order)
        method = self.method.renamed(rename) if isinstance(self.method, Method) else self.method
        return replace(self, method=method, constraints=replace(self.constraints, **changes))


def parse_entry(item: Any) -> Entry:
    """An item of a grid's `methods`: a table of keys, or just the method."""
    keys = dict(item) if isinstance(item, Mapping) else {"name": item}
    if keys.get("name") is None:
        raise InputError(f'each method needs a name, such as name = "hill-climb"; this one has {list(keys)}')
    method = _method(keys)
    constraints = {name: keys[name] for name in _CONSTRAINTS if name in keys}
    order = constraints.get("order")
    true_order = False
    if isinstance(order, str | bool):
        if order not in ("true", True, False):
            raise InputError(f'order must be "true" or a list of the nodes, not {order!r}')
        true_order = bool(constraints.pop("order"))
    time_limit, threads = keys.get("time_limit"), keys.get("threads", 1)
    if time_limit is not None:
        check_number("time_limit", time_limit, 0)
    check_integer("threads", threads, 1)
    label = checked_label(keys["label"]) if "label" in keys else _default_label(method, keys)
    checked = Constraints(**constraints)
    if isinstance(method, Method):
        method.check(checked)
    return Entry(label, method, checked, true_order, _plain(time_limit), int(threads))


def _method(keys: dict[str, Any]) -> AnyMethod:
    name = keys["name"]
    if isinstance(name, str) and ":" not in name:
        check_choice("method", name, METHODS)
    method = as_method(import_function(name) if isinstance(name, str) and ":" in name else name)
    own = [field.name for field in fields(method)] if isinstance(method, Method) else []
    valid = [*own, *(["sample_size"] if "score" in own else []), *_KEYS]
    for key in keys:
        check_choice(f"setting of {method_name(method)}:", key, valid)
    settings = {key: keys[key] for key in own if key in keys}
    score = settings.get("score")
    if "sample_size" in keys:
        if score != "bdeu":
            raise InputError('sample_size is BDeu\'s; add score = "bdeu"')
        settings["score"] = BDeu(keys["sample_size"])
    elif isinstance(score, str) and ":" in score:
        settings["score"] = import_function(score)
    return replace(method, **settings) if isinstance(method, Method) else method


def _default_label(method: AnyMethod, keys: dict[str, Any]) -> str:
    """The method's name and the settings given, such as "k2 (max_parents=3, order=true)"."""
    given = {key: value for key, value in keys.items() if key != "name"}
    if isinstance(keys["name"], Method):
        default = vars(type(keys["name"])())
        given = {key: value for key, value in vars(method).items() if value != default[key]} | given
    words = [
        key
        if isinstance(value, list | dict)
        else f"{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in sorted(_plain(given).items())
    ]
    return f"{method_name(method)} ({', '.join(words)})" if words else method_name(method)


def _plain(value: Any) -> Any:
    """A setting in JSON's types, the same in every process."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, partial):
        return _plain({"function": value.func, "arguments": value.args, "keywords": value.keywords})
    if callable(value) and (hasattr(value, "__qualname__") or not is_dataclass(value)):
        return method_name(value)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", str(value))


def import_function(reference: str) -> Callable[..., Any]:
    """The user's own function, given as "package.module:function". The module may be in this folder."""
    module, _, name = reference.partition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        function: Any = reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        raise InputError(f"cannot import {reference!r}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{reference!r} is not a function")
    return function
