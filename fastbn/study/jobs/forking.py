"""A copy of this process as a worker, which need not import and load the kernels all over again."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress


def can_fork() -> bool:
    """Whether a fork is safe: macOS's libraries do not survive one, nor does another thread's lock."""
    return sys.platform == "linux" and threading.active_count() == 1


class Fork:
    """A child that calls `main` on piped standard streams. It has the parts of `Popen` that workers use."""

    def __init__(self, main: Callable[[], object]) -> None:
        (child_in, parent_out), (parent_in, child_out) = os.pipe(), os.pipe()
        self._status: int | None = None
        self._pid = os.fork()
        if self._pid == 0:
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                os.dup2(child_in, 0)
                os.dup2(child_out, 1)
                # Holding these would keep other workers' pipes open, and the results file locked.
                os.closerange(3, os.sysconf("SC_OPEN_MAX"))
                main()
            finally:
                os._exit(1)
        os.close(child_in)
        os.close(child_out)
        self.stdin, self.stdout = os.fdopen(parent_out, "wb"), os.fdopen(parent_in, "rb")

    def poll(self) -> int | None:
        return self.wait(os.WNOHANG)

    def wait(self, options: int = 0) -> int | None:
        if self._status is None:
            pid, status = os.waitpid(self._pid, options)
            if pid:
                self._status = os.waitstatus_to_exitcode(status)
        return self._status

    def kill(self) -> None:
        # Another thread may be reaping the child just now.
        with suppress(ProcessLookupError):
            if self._status is None:
                os.kill(self._pid, signal.SIGKILL)
