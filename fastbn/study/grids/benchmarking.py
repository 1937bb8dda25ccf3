"""Running a grid: what is missing, on workers, into a file and a frame."""

import os
from collections import deque
from collections.abc import Callable, Container, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from time import perf_counter
from typing import Any

import pandas as pd

from fastbn.errors import InputError, check_integer, known_options
from fastbn.search.run import Progress
from fastbn.study.grids import runs
from fastbn.study.grids.grid import Grid, Run, load_grid
from fastbn.study.grids.results_file import Record, appending
from fastbn.study.jobs.dispatch import Lost, check_executor, run_all
from fastbn.study.jobs.pool import LocalWorkers
from fastbn.workers import available_threads

MAX_WORKERS = 1024
_REPEATED = ("settings", "libraries", "machine")
_SAMPLE = attrgetter("network", "seed")


@known_options
def benchmark(
    grid: Mapping[str, Any] | str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    *,
    workers: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> pd.DataFrame:
    """Run every method on every network, size and seed of a grid, and return a row for each run.

    A run that fails has its reason in the column `error`, and the rest go on.

    Args:
        grid: A mapping or a TOML file, with the lists networks, rows, seeds and methods.
        output: A file to which each run is added as a line of JSON. Runs that it holds are not repeated.
        executor: Where to run, such as Dask's `client.get_executor()`. By default, on local processes.
        workers: How many local processes. By default one a core.
        progress: Called after each run.
    """
    started = perf_counter()
    check_executor(executor)
    if workers is not None:
        check_integer("workers", workers, 1, MAX_WORKERS)
        if executor is not None:
            raise InputError("give either workers or an executor, which has its own")
    ledger = _Ledger(load_grid(grid))

    def report() -> None:
        if progress is not None:
            done, total = ledger.done, len(ledger.records)
            progress(Progress(f"{done:,} of {total:,} runs", done / total, perf_counter() - started))

    with ExitStack() as stack:
        append = None if output is None else stack.enter_context(appending(output, ledger.recall))
        missing = [run for run, record in ledger.records.items() if record is None]
        if missing:
            stack.callback(runs.forget)
            if executor is None:
                count = min(workers or available_threads(), len(missing))
                executor = stack.enter_context(LocalWorkers(count, preload=runs.__name__))
            report()
            # Workers that compiled at once would race on the cache. New local ones are still importing.
            runs.warm_grid(ledger.grid)
            finished: list[Run] = []
            queue = _by_sample(missing, finished) if isinstance(executor, LocalWorkers) else missing
            outcomes = run_all(partial(runs.perform, ledger.grid), queue, executor)
            for run, outcome in stack.enter_context(closing(outcomes)):
                findings = runs.failure(outcome.reason) if isinstance(outcome, Lost) else outcome
                record = ledger.grid.heading(run) | findings
                if append is not None:
                    append(record)
                ledger.add(run, record)
                finished.append(run)
                report()
    return ledger.frame()


class _Ledger:
    """The record of each of a grid's runs, or None while it is missing."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.records: dict[Run, tuple[Any, ...] | None] = dict.fromkeys(grid.runs())
        self.done = 0
        heading = grid.heading(next(grid.runs()))
        self._columns = list(dict.fromkeys([*Run._fields, "method", *runs.failure(""), *heading]))
        self._shared: dict[Any, Any] = {}

    def recall(self, record: Record) -> None:
        """Take in a run from an earlier file, or refuse it."""
        if lacking := [key for key in self._columns if key not in record]:
            raise InputError(f"the run lacks {lacking[0]!r}")
        run = Run(*(_frozen(record[key]) for key in Run._fields))
        if run not in self.records:
            grid = self.grid
            lists: tuple[Container[Any], ...] = grid.truths, grid.rows, grid.seeds, grid.entries
            key = next(
                key for key, value, own in zip(Run._fields, run, lists, strict=True) if value not in own
            )
            raise InputError(f"it is a run of another grid, with {key} = {record[key]!r:.80}")
        if self.records[run] is not None:
            raise InputError("it repeats an earlier line's run")
        self.grid.check_heading(run, record)
        try:
            self.add(run, record)
        except TypeError:
            raise InputError("its arcs or its order are damaged") from None

    def add(self, run: Run, record: Record) -> None:
        # Runs repeat each other's arcs, names and settings, which held apart would be most of the memory.
        share = self._shared.setdefault
        kept = record | {key: share(repr(record[key]), record[key]) for key in _REPEATED}
        if record["arcs"] is not None:
            kept["arcs"] = tuple([share(arc, arc) for arc in map(tuple, record["arcs"])])
        if record["order"] is not None:
            kept["order"] = tuple([share((name,), name) for name in record["order"]])
        self.records[run] = tuple([kept[key] for key in self._columns])
        self.done += 1

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(list(self.records.values()), columns=self._columns)
        # Counts stay whole numbers unless a failed run leaves a gap among them.
        return frame.astype({key: float for key in runs.FIGURES if frame[key].isna().any()})


def _by_sample(missing: list[Run], finished: list[Run]) -> Iterator[Run]:
    """The runs, with each next one chosen for the worker that just finished: if possible, on its sample."""
    waiting = {sample: deque(own) for sample, own in groupby(missing, _SAMPLE)}
    undrawn = deque(waiting)
    while waiting:
        sample = _SAMPLE(finished[-1]) if finished else None
        if sample not in waiting:
            sample = undrawn.popleft() if undrawn else max(waiting, key=lambda key: len(waiting[key]))
        yield waiting[sample].popleft()
        if not waiting[sample]:
            del waiting[sample]


def _frozen(value: Any) -> Any:
    return repr(value) if isinstance(value, list | dict) else value
