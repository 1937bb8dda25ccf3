"""Worker processes on this machine, as an Executor.

They are loky's, which need no main guard and take functions from a notebook. Each has a pool of its own,
because a pool fails all its tasks when one of its workers dies.
"""

import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from multiprocessing.connection import Connection, Pipe, wait
from threading import Thread
from typing import Any

from loky import ProcessPoolExecutor


class _Worker:
    def __init__(self, lifeline: Connection, preload: str) -> None:
        # loky would take the samples that a worker keeps for a leak, and restart it.
        environment = {"OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18", **os.environ}
        self.pool = ProcessPoolExecutor(1, initializer=_settle, initargs=(lifeline,), env=environment)
        self.started = self.pool.submit(os.getpid)
        self.pool.submit(exec, f"import {preload}", {})
        self.task: Future[Any] | None = None


class LocalWorkers(Executor):
    """`count` processes that import the module `preload` as they start, for a task each at a time.

    A worker that dies fails its own task and is replaced. Shutting down ends the workers at once.
    """

    def __init__(self, count: int, preload: str) -> None:
        self.count, self._preload = count, preload
        self._lifeline, self._held = Pipe(duplex=False)
        self._workers = [_Worker(self._lifeline, preload) for _ in range(count)]

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        worker = min(self._workers, key=lambda worker: worker.task is not None and not worker.task.done())
        try:
            task = worker.pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            if worker.started.exception():
                raise BrokenExecutor("a worker could not start") from None
            self._workers[self._workers.index(worker)] = _Worker(self._lifeline, self._preload)
            return self.submit(fn, *args, **kwargs)
        worker.task = task
        return task

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for worker in self._workers:
            worker.pool.shutdown(kill_workers=True)
        self._lifeline.close()
        self._held.close()


def _settle(lifeline: Connection) -> None:
    """Leave Ctrl-C and the standard streams to the parent, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    Thread(target=lambda: wait([lifeline]) and os._exit(0), daemon=True).start()
