"""Work in a process of its own, which may crash or overrun without ending the measurements."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

_ONE_THREAD = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]

# Children are forked from a server that has paid for the slow imports once.
FORKED = multiprocessing.get_context("forkserver")
FORKED.set_forkserver_preload(["fastbn.search.learning", "fastbn.network.files"])


class Failed(Exception):
    """The work raised, or its process died."""


class TimedOut(Exception):
    """The work overran."""


def isolated(function: Callable[..., Any], *arguments: Any, timeout: float, fresh: bool = False) -> Any:
    """`function(*arguments)` in a new process whose numerical libraries have one thread.

    A `fresh` process shares no memory with another, as measuring its peak requires.
    """
    os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))
    context: Any = multiprocessing.get_context("spawn") if fresh else FORKED
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as scratch, receiver:
        process = context.Process(target=_work, args=(sender, scratch, function, arguments))
        process.start()
        sender.close()
        try:
            if not receiver.poll(timeout):
                raise TimedOut(f"over {timeout:g} s")
            value, error = receiver.recv()
        except EOFError:
            process.join()
            raise Failed(f"the process ended with status {process.exitcode}") from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()
    if error:
        raise Failed(error)
    return value


def _work(sender: Connection, scratch: str, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    os.setpgrp()  # so that its own children, such as R, end with it
    os.environ["TMPDIR"] = tempfile.tempdir = scratch  # pyAgrum leaves a copy of each table behind
    try:
        sender.send((function(*arguments), None))
    except Exception as error:
        sender.send((None, " ".join(f"{type(error).__name__}: {error}".split())[:200]))
