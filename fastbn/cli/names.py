"""From names as they are typed, which are text, to the names of columns, nodes and functions."""

import sys
from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from fastbn.errors import InputError


def matcher(names: Iterable[Hashable]) -> Callable[[Any], Any]:
    """A function from a typed name to the one of `names` that is written the same, such as "3" to 3.

    A name that matches none comes back as it is, for the library to refuse with its reason.
    """
    names = list(names)
    # Text comes last, so that it wins where both "3" and 3 are names.
    by_text = {str(name): name for name in names} | {name: name for name in names if isinstance(name, str)}
    return lambda typed: by_text.get(str(typed), by_text.get(str(typed).strip(), typed))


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
