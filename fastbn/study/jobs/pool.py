"""Worker processes on this machine, as an Executor.

The standard library's process pool needs a main guard in scripts, cannot take a function from a
notebook, outlives a killed parent, and fails every task when one task kills its worker.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from threading import Lock, Thread
from typing import IO, Any

import cloudpickle

from fastbn.study.jobs.forking import Fork

# Ctrl-C reaches the whole process group, and only the parent should act on it.
_PROGRAM = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[2:]; "
    "from fastbn.study.jobs.pool import serve; serve(sys.argv[1])"
)
_PIPE_CLOSED = (EOFError, OSError, pickle.UnpicklingError)


class KilledWorker(Exception):
    """A worker's process ended during a task. Dask's error for this has the same name."""


class _Worker:
    """One process, which takes calls on its standard input and answers on its standard output."""

    def __init__(self, preload: str, *, fork: bool = False) -> None:
        self.ready = False
        self.process: Any
        if fork:
            self.process = Fork(lambda: serve(preload))
        else:
            command = [sys.executable, "-P", "-c", _PROGRAM, preload, *map(str, sys.path)]
            environment = {"OMP_NUM_THREADS": "1", **os.environ}
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
            )

    def call(self, request: bytes) -> Any:
        try:
            self.ready = self.ready or pickle.load(self.process.stdout)
            _send(request, self.process.stdin)
            reply = pickle.load(self.process.stdout)
        except _PIPE_CLOSED:
            status = self.process.wait()
            if status >= 0 and not self.ready:
                raise BrokenExecutor(f"a worker could not start (exit status {status})") from None
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise KilledWorker(f"the worker ended with {cause}") from None
        failed, outcome = pickle.loads(reply)
        if failed:
            raise outcome
        return outcome

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        with suppress(OSError):
            self.process.stdin.close()


class LocalWorkers(Executor):
    """`count` processes, each of which imports the module `preload` as it starts, or is a `fork`.

    A worker that dies fails its own task with `KilledWorker` and is replaced. Leaving a `with` block
    ends the workers at once, whatever they are doing.
    """

    def __init__(self, count: int, preload: str, *, fork: bool = False) -> None:
        self.count = count
        self._preload = preload
        self._workers = [_Worker(preload, fork=fork) for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[int] = SimpleQueue()
        self._lock = Lock()
        self._closed = False
        for slot in range(count):
            self._idle.put(slot)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._call, cloudpickle.dumps((fn, args, kwargs)))

    def _call(self, request: bytes) -> Any:
        slot = self._idle.get()
        try:
            with self._lock:
                if not self._closed and self._workers[slot].process.poll() is not None:
                    self._workers[slot].close()
                    self._workers[slot] = _Worker(self._preload)
            return self._workers[slot].call(request)
        finally:
            self._idle.put(slot)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait, cancel_futures=cancel_futures)
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.process.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def __exit__(self, *_: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve(preload: str) -> None:
    """A worker's whole life."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A task that prints, or reads, must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent ends, however it ends, and this thread notices during a task too.
        with suppress(*_PIPE_CLOSED):
            while True:
                waiting.put(pickle.load(requests))
        os._exit(0)

    Thread(target=listen, daemon=True).start()
    import_module(preload)
    with suppress(BrokenPipeError):
        _send(True, replies)
        while True:
            _send(_answer(waiting.get()), replies)
    os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(request)
        return cloudpickle.dumps((False, function(*args, **kwargs)))
    except Exception as error:
        return cloudpickle.dumps((True, error))
