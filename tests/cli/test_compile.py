import subprocess
import sys

from fastbn.search.methods import METHODS

PROGRAM = f"""
import warnings
import fastbn
from fastbn.kernels.clock import on_compile

warnings.simplefilter("ignore")
frame = fastbn.load_network("insurance").sample(500, seed=1).iloc[:, :14]
with on_compile(lambda: print("compiled")):
    for name in {list(METHODS)}:
        fastbn.learn(fastbn.Dataset(frame, target="Age"), name)
    gaps = fastbn.Dataset(frame.mask(frame.shift() == frame.shift(2)), missing="unknown")
    fastbn.fit(fastbn.posterior(gaps, samples=8), gaps).marginals()
print("done")
"""


def test_nothing_is_left_to_compile(shell):
    assert "kernels are ready" in shell.ok("compile").out
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.stdout == "done\n", done.stderr


def test_a_folder_that_cannot_be_written_is_refused_at_once(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "asia.csv" / "cache"))
    assert "set NUMBA_CACHE_DIR to another folder" in shell.refusal("compile")
