"""Clocks that stand still while kernels are compiled, and a notice that they are."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event


class _CompilerClock(event.Listener):
    """Adds up the time during which some thread compiles or loads a kernel."""

    def __init__(self, timer: Callable[[], float]) -> None:
        self.timer, self.lock = timer, threading.Lock()
        self.depth = 0
        # When the clock was stopped, if it is, and the time lost before. One value, so reading needs no lock.
        self.state: tuple[float | None, float] = None, 0.0
        event.register("numba:compiler_lock", self)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self, "lock", threading.Lock()))

    def on_start(self, _: object) -> None:
        with self.lock:
            if self.depth == 0:
                self.state = self.timer(), self.state[1]
            self.depth += 1

    def on_end(self, _: object) -> None:
        with self.lock:
            self.depth -= 1
            stopped, lost = self.state
            if self.depth == 0 and stopped is not None:
                self.state = None, lost + self.timer() - stopped

    def running_time(self) -> float:
        """A clock, in seconds, that stands still while kernels are compiled or loaded."""
        stopped, lost = self.state
        return (stopped or self.timer()) - lost


running_time = _CompilerClock(time.perf_counter).running_time
# That of all this process's threads, and of the processes that it has waited for.
processor_time = _CompilerClock(lambda: time.process_time() + sum(os.times()[2:4])).running_time


@contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` whenever a function starts to compile inside the block."""

    class Notice(event.Listener):
        def on_start(self, _: object) -> None:
            callback()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
