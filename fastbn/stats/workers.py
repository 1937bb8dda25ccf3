"""Batches of kernel work, cut into short slices and shared among threads."""

import math
import os
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor

from fastbn.errors import check_integer
from fastbn.kernels.jit import running_time

# Ctrl-C and the time limit act between slices.
SLICE_SECONDS = 0.01
# Less work than this is not worth waking a thread for.
SHARE_SECONDS = 0.001
MAX_THREADS = 256


class TimeUp(Exception):
    """The time limit has passed."""


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="fastbn")


_pool: ThreadPoolExecutor
_new_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_pool)


def available_threads() -> int:
    """The number of processors that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Runs batches on up to `threads` threads, until `deadline` on the clock `running_time`."""

    def __init__(self, threads: int | None = None, deadline: float = math.inf) -> None:
        if threads is not None:
            check_integer("threads", threads, 1)
        self.threads = min(threads or available_threads(), MAX_THREADS)
        self.deadline = deadline
        self._pace: dict[Hashable, float] = {}

    def check_time(self) -> None:
        """Raise TimeUp if the deadline has passed."""
        if self.deadline < math.inf and running_time() > self.deadline:
            raise TimeUp

    def halved(self) -> "Workers":
        """Workers with half of the time that is left."""
        return Workers(self.threads, (running_time() + self.deadline) / 2)

    def in_turn(self) -> "Workers":
        """Workers that take a batch's items in order, on the calling thread."""
        return Workers(1, self.deadline)

    def pace(self, kind: Hashable) -> float:
        """The seconds that an item of this kind took lately; 0 before the first."""
        return self._pace.get(kind, 0.0)

    def run(self, kind: Hashable, count: int, job: Callable[[slice], object]) -> None:
        """Call `job` on slices that cover range(count), in any order and from any thread.

        Slices are sized by how long items of this `kind` took before.
        """
        if 0 < count * self.pace(kind) < SHARE_SECONDS:
            self.check_time()
            began = running_time()
            job(slice(0, count))
            self._pace[kind] = max((running_time() - began) / count, 1e-9)
        else:
            self._run_in_slices(kind, count, job)

    def _run_in_slices(self, kind: Hashable, count: int, job: Callable[[slice], object]) -> None:
        lock = threading.Lock()
        helpers: list[Future[None]] = []
        taken, spent = 0, 0.0

        def work(leading: bool) -> None:
            nonlocal taken, spent
            try:
                while taken < count:
                    self.check_time()
                    pace, left = self.pace(kind), count - taken
                    if leading and not helpers and left * pace > SHARE_SECONDS:
                        helpers.extend(_pool.submit(work, False) for _ in range(min(self.threads, left) - 1))
                    size = math.ceil(SLICE_SECONDS / pace) if pace else 1
                    if helpers or not leading:
                        # Ever smaller shares, so that the threads finish together.
                        size = min(size, math.ceil(max(left / (2 * self.threads), SHARE_SECONDS / 8 / pace)))
                    with lock:
                        start, stop = taken, min(taken + size, count)
                        taken = stop
                    if start < stop:
                        began = running_time()
                        job(slice(start, stop))
                        seconds = running_time() - began
                        spent += seconds
                        self._pace[kind] = max(seconds / (stop - start), pace / 4, 1e-9)
            finally:
                with lock:
                    taken = count

        try:
            work(True)
        finally:
            # A helper that a busy pool has not started is not waited for.
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
            del work  # it refers to itself, and would keep the job's arrays until the next collection
        for error in filter(None, errors):
            raise error
        if count:
            self._pace[kind] = max(spent / count, 1e-9)
