"""Whole processes, as a user starts them."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import fastbn

_FLOOR = """\
import numba, pandas

@numba.njit(cache=True)
def double(x):
    return 2 * x

double(1)
"""


class Workspace:
    """A folder with a sample of Asia. Commands run in it, so they import the installed fastbn."""

    def __init__(self, *, cold: bool = False) -> None:
        """A `cold` one has its own cache of kernels, which starts empty."""
        self._folder = TemporaryDirectory()
        self._path = Path(self._folder.name)
        self._environment = os.environ | ({"NUMBA_CACHE_DIR": str(self._path / "kernels")} if cold else {})
        fastbn.load_network("asia").sample(5000, seed=1).to_csv(self._path / "asia.csv", index=False)
        (self._path / "floor.py").write_text(_FLOOR)

    def python(self, *arguments: str) -> None:
        """Run the interpreter, which must succeed."""
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=self._path, env=self._environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)

    def learn(self, method: str = "order-search") -> None:
        """`fastbn learn` on Asia."""
        self.python("-m", "fastbn", "learn", "asia.csv", "--method", method)

    def floor(self) -> None:
        """The least that such a program can do: import pandas and Numba, and call one cached function."""
        self.python("floor.py")

    def close(self) -> None:
        """Remove the folder."""
        self._folder.cleanup()
