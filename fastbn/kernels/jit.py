"""The only place that configures Numba.

Kernels run without the GIL and without Numba's reference counts, so they cannot allocate: callers pass
scratch arrays in. Numba does not notice when a cached kernel's callee changes in another file, so the
cache folder is named by a hash of every kernel source.
"""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event, types

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED: bool = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]

# Casts for kernels. Numba checks each signed index for wrapping round, and `at` spares it that; but
# arithmetic that mixes its result with a signed integer is done in floating point.
at: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]


def _cache_folder() -> str | None:
    """Where compiled kernels are kept, or None if that place cannot be written."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    with suppress(OSError, RuntimeError):
        folder = Path(root).expanduser() / "fastbn" / digest.hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return str(folder)
    return None


_CACHE_FOLDER = _cache_folder()


def _compiled(function: Function, **options: Any) -> Any:
    if INTERPRETED:
        return function
    config: Any = numba.config
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    dispatcher: Any = numba.njit(**options)(function)
    # Left alone, Numba compiles another copy of a callee for each constant that a caller passes.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template([types.unliteral(arg) for arg in args], kws)
    if _CACHE_FOLDER:
        users_folder, config.CACHE_DIR = config.CACHE_DIR, _CACHE_FOLDER
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        config.CACHE_DIR = users_folder
    return dispatcher


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return _compiled(function)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It has no entry point for Python, which saves compiling."""
    return _compiled(function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """Compile a small subroutine into each of its callers."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


class _CompilerClock(event.Listener):
    """Adds up the time during which some thread compiles or loads a kernel."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.depth = 0
        # When the clock was stopped, if it is, and the time lost before. One value, so reading needs no lock.
        self.state: tuple[float | None, float] = None, 0.0

    def on_start(self, _: object) -> None:
        with self.lock:
            if self.depth == 0:
                self.state = time.perf_counter(), self.state[1]
            self.depth += 1

    def on_end(self, _: object) -> None:
        with self.lock:
            self.depth -= 1
            stopped, lost = self.state
            if self.depth == 0 and stopped is not None:
                self.state = None, lost + time.perf_counter() - stopped

    def running_time(self) -> float:
        """A clock, in seconds, that stands still while kernels are compiled or loaded."""
        stopped, lost = self.state
        return (stopped or time.perf_counter()) - lost


_clock = _CompilerClock()
event.register("numba:compiler_lock", _clock)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_clock, "lock", threading.Lock()))
running_time = _clock.running_time


@contextmanager
def on_first_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` once, if and when a kernel starts to compile inside the block."""
    waiting = [callback]

    class Notice(event.Listener):
        def on_start(self, _: object) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
