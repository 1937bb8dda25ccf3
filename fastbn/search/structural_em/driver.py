"""The loop of structural EM: search a completion of the table, then complete it anew under the graph found."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fastbn.search.run import Found, Run
from fastbn.search.structural_em.completer import Completer

ROUNDS = 6
SWEEPS = 6
NOTE = (
    "Unknown cells were filled by structural EM, which assumes that a gap says nothing of its own value. The "
    "score and the trace are those of the last completion."
)


def with_gaps(run: Run, method: Any, drive: Callable[[Run, Any], Found]) -> Found:
    """Drive a method with a score on a table with unknown cells. The run is left with the last completion."""
    completer = Completer(run.data, run.seed, run.workers)
    last = replace(run, data=completer.table(), steps={}, notes=[])
    found = drive(last, method)
    with run.until_time_limit():
        for number in range(1, ROUNDS):
            completer.sweep(found.parents, SWEEPS)
            inner = replace(run, data=completer.table(), steps={}, notes=[], start=found.parents)
            last, found = inner, drive(inner, method)
    run.data, run.rules, run.steps = last.data, last.rules, last.steps
    run.notes += [NOTE, *last.notes]
    return found
