"""The loop of structural EM: search a completion of the table, then complete it under the graph found."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fastbn.data.dataset import Dataset
from fastbn.graph.constraints import Constraints
from fastbn.search.rules import Rules
from fastbn.search.run import Found, Run
from fastbn.search.structural_em.completer import FIRST_SWEEPS, Completer
from fastbn.search.trees.settings import ChowLiu
from fastbn.workers import TimeUp

TREE_ROUNDS, ROUNDS, SWEEPS = 2, 6, 6
# A time limit leaves at least half of the time to the method that was asked for.
TREES_SHARE = 0.5
NOTE = (
    "Unknown cells were filled by structural EM, which assumes that a gap says nothing of its own value. The "
    "score and the trace are those of the last completion."
)
Drive = Callable[[Run, Any], Found]


def with_gaps(run: Run, method: Any, drive: Drive) -> Found:
    """Drive a method with a score on a table with unknown cells. The run is left with the last completion."""
    completer = Completer(run.data, run.seed, run.workers)
    with run.until_time_limit(TREES_SHARE):
        _fill_by_trees(run, completer, drive)
    last = replace(run, data=completer.table(), steps={}, notes=[])
    found = drive(last, method)
    with run.until_time_limit():
        for _ in range(1, ROUNDS):
            # One completion and its engine are held at a time.
            last.data = run.data
            completer.sweep(found.parents, SWEEPS)
            inner = replace(run, data=completer.table(), steps={}, notes=[], start=found.parents)
            inner.stopped = "converged"
            latest = drive(inner, method)
            # A search that the time limit cut short does not replace one that it did not.
            if inner.stopped == "time limit":
                raise TimeUp
            last, found = inner, latest
    run.data = completer.table() if last.data is run.data else last.data
    run.rules, run.steps = last.rules, last.steps
    run.stopped = last.stopped if run.stopped == "converged" else run.stopped
    run.notes += [NOTE, *last.notes]
    return found


def complete_under(run: Run, found: Found) -> None:
    """Leave the run with a completion of its table, on which to score a graph that was found without one."""
    completer = Completer(run.data, run.seed, run.workers)
    with run.until_time_limit():
        completer.sweep(found.parents, FIRST_SWEEPS)
    run.data = completer.table()
    run.notes.append("The score is that of the table with its unknown cells drawn under this graph.")


def _fill_by_trees(run: Run, completer: Completer, drive: Drive) -> None:
    """Cells drawn from their columns' frequencies are noise, which a full search explains by false arcs.

    The next completion would bear those arcs out. A tree has no room for them.
    """
    for _ in range(TREE_ROUNDS):
        completer.sweep(_tree(run, completer.table(), drive).parents, SWEEPS)


def _tree(run: Run, table: Dataset, drive: Drive) -> Found:
    free = Constraints()
    inner = replace(run, data=table, constraints=free, rules=Rules(free, table), steps={}, notes=[])
    return drive(inner, ChowLiu("bic"))
