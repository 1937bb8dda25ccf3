"""One run of a grid, on a worker: sample, learn, measure."""

import os
import platform
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from math import isfinite
from time import perf_counter
from typing import Any

import numba
import numpy as np

from fastbn import __version__
from fastbn.data.dataset import Dataset
from fastbn.data.resampling import first_rows
from fastbn.errors import InputError
from fastbn.graph.comparison import compare
from fastbn.graph.dag import Dag, renamed
from fastbn.network.fitting import fit
from fastbn.search.learning import learn
from fastbn.stats.scores import kullback, score
from fastbn.stats.separators import discrepancy
from fastbn.study.grids.grid import Grid, Run
from fastbn.study.grids.networks import Truth
from fastbn.study.grids.results_file import Record
from fastbn.study.grids.samples import draw_sample
from fastbn.study.jobs.dispatch import describe_error
from fastbn.study.jobs.warming import small_problem, warm_up

FIGURES = (
    *("seconds", "bic", "k2", "kullback", "g", "held_out_log_likelihood"),
    *("added", "missing", "reversed", "hamming", "cpdag_shd", "n_arcs"),
    *("sampling_seconds", "measuring_seconds"),
)
_NO_FINDINGS: Record = dict.fromkeys([*FIGURES, "stopped", "error", "arcs", "order"])

# Runs that share these arrive one after another, so a worker need keep few.
_sample = lru_cache(2)(draw_sample)
_evaluation_table = lru_cache(2)(Truth.evaluation_table)
_held_out_table = lru_cache(2)(Truth.held_out_table)


def perform(grid: Grid, run: Run) -> Record:
    """A run's findings, or its error, with the versions and the machine."""
    warm_grid(grid)
    try:
        return _NO_FINDINGS | _findings(grid, run) | _provenance()
    except (Exception, SystemExit) as error:
        return failure(describe_error(error))


def failure(reason: str) -> Record:
    """What stands for the findings of a run that failed."""
    return _NO_FINDINGS | {"error": reason} | _provenance()


@lru_cache(2)
def warm_grid(grid: Grid) -> None:
    """Compile or load, once in a process, the kernels that the grid's runs call."""
    for entry in grid.entries.values():
        warm_up(entry.method, ordered=entry.true_order or entry.constraints.order is not None)
    ordered = any(entry.true_order or entry.constraints.order for entry in grid.entries.values())
    dag, data = small_problem()
    _figures(dag, dag.topological_order() if ordered else None, data, data, data)


def forget() -> None:
    """Free what this process has kept for the runs to come."""
    for kept in (_sample, _evaluation_table, _held_out_table, warm_grid):
        kept.cache_clear()


def _findings(grid: Grid, run: Run) -> Record:
    truth = grid.truths[run.network]
    started = perf_counter()
    sample = _sample(truth.network, max(grid.rows), run.seed)
    data, disguised = first_rows(sample.data, run.rows), first_rows(sample.disguised, run.rows)
    evaluation, held_out = _evaluation_table(truth), _held_out_table(truth)
    entry = grid.entries[run.label].renamed(truth.network.schema.find)
    if entry.true_order:
        entry = replace(entry, constraints=replace(entry.constraints, order=sample.order))
    given_order = entry.constraints.order
    entry = entry.renamed(sample.alias.__getitem__)
    sampled = perf_counter()

    result = learn(
        disguised,
        entry.method,
        constraints=entry.constraints,
        seed=run.seed,
        threads=entry.threads,
        time_limit=entry.time_limit,
    )
    learned = perf_counter()

    true_name: dict[Hashable, Hashable] = {alias: node for node, alias in sample.alias.items()}
    place = {node: i for i, node in enumerate(truth.network.dag.nodes)}
    arcs = sorted(renamed(result.dag.arcs, true_name), key=lambda arc: (place[arc[1]], place[arc[0]]))
    dag = Dag(place, arcs)
    order = given_order or (result.order and [true_name[name] for name in result.order])
    written = {node: node if type(node) in (str, int) else str(node) for node in place}
    errors = compare(result, sample.truth)
    scored = data if evaluation is None else evaluation.reweighted(evaluation.weights)
    return _figures(dag, order, data, scored, held_out) | {
        "seconds": result.seconds,
        **{kind: len(getattr(errors, kind)) for kind in ("added", "missing", "reversed")},
        "hamming": errors.hamming,
        "cpdag_shd": errors.cpdag_shd,
        "n_arcs": len(arcs),
        "stopped": result.stopped,
        "arcs": [[written[parent], written[child]] for parent, child in arcs],
        "order": [written[node] for node in order] if order else None,
        "sampling_seconds": sampled - started,
        "measuring_seconds": perf_counter() - learned,
    }


def _figures(
    dag: Dag, order: Sequence[Hashable] | None, data: Dataset, scored: Dataset, held_out: Dataset | None
) -> dict[str, float]:
    """The graph's scores on `scored`, and how well it predicts `held_out` once fitted to `data`."""
    figures: dict[str, Any] = {name: score(dag, scored, name, threads=1) for name in ("bic", "k2")}
    figures["kullback"] = kullback(dag, scored, threads=1)
    if order and _follows(dag, order):
        figures["g"] = discrepancy(dag, scored, order=order, threads=1)
    if held_out is not None:
        # A graph whose tables are too large to build still has its other figures.
        with suppress(InputError):
            figures["held_out_log_likelihood"] = np.mean(fit(dag, data).log_likelihood(held_out))
    return {name: float(value) for name, value in figures.items() if isfinite(value)}


def _follows(dag: Dag, order: Sequence[Hashable]) -> bool:
    """Whether every arc points forwards, which the user's own method need not ensure."""
    place = {node: i for i, node in enumerate(order)}
    return all(place[parent] < place[child] for parent, child in dag.arcs)


@cache
def _provenance() -> Record:
    libraries = {"python": platform.python_version(), "numpy": np.__version__, "numba": numba.__version__}
    machine = {"host": platform.node(), "platform": platform.platform(), "cores": os.cpu_count()}
    return {"version": __version__, "libraries": libraries, "machine": machine}
