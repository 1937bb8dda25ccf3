"""Grids in real processes, started as users start them."""

import json
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

GRID = """
networks = ["asia"]
rows = [200]
seeds = [1, 2, 3, 4, 5, 6]
methods = ["hill-climb", { name = "mine:climb", label = "mine" }]
"""
MINE = """
import pathlib, time
import fastbn

def climb(data, constraints, seed):
    while seed >= 4 and pathlib.Path("stall").exists():
        pathlib.Path(f"stalled{seed}").touch()
        time.sleep(0.05)
    return fastbn.learn(data, "tabu").dag
"""
KILLED = """
import os, signal
import fastbn, psutil

def kill(progress):
    if progress.fraction == 0.25:
        workers = [child for child in psutil.Process().children() if "--pipe" in child.cmdline()]
        print(*(worker.pid for worker in workers), flush=True)
        workers[0].kill()
    if progress.fraction == 0.5:
        os.kill(os.getpid(), signal.SIGKILL)

fastbn.benchmark("grid.toml", "out.jsonl", workers=2, progress=kill)
"""
SCRIPT = """
import os
import fastbn

print("started", flush=True)

def fragile(data, constraints, seed):
    return os._exit(9) if seed == 2 else fastbn.Dag(data.columns)

grid = {"networks": ["asia"], "rows": [50], "seeds": [1, 2, 3], "methods": [fragile]}
print(fastbn.benchmark(grid, workers=1)[["missing", "error"]].to_json(orient="values"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "workers"), [("SIGKILL", 2), ("SIGINT", 1)])
def test_a_grid_stopped_part_way_leaves_no_worker_and_resumes(folder, run, all_end, name, workers):
    (folder / "grid.toml").write_text(GRID)
    (folder / "mine.py").write_text(MINE)
    (folder / "stall").touch()
    command = [sys.executable, "-P", "-m", "fastbn", "benchmark", "grid.toml", "-o", "out.jsonl"]
    # A shell's background job ignores SIGINT, and its children would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command.append(f"--workers={workers}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        try:
            while len(list(folder.glob("stalled*"))) < workers:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            children = psutil.Process(process.pid).children()
            process.send_signal(getattr(signal, name))
            process.wait(60)
            assert len(children) >= workers
            assert all_end(children)
        finally:
            process.kill()
            (folder / "stall").unlink()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == (130 if name == "SIGINT" else -9)

    check_resumes(folder, run)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_workers_may_be_lost_and_end_with_their_parent(folder, run, all_end):
    (folder / "grid.toml").write_text(GRID.replace("mine:climb", "tabu"))
    done = subprocess.run([sys.executable, "-c", KILLED], capture_output=True, text=True, timeout=300)
    workers = [int(pid) for pid in done.stdout.split()]
    assert (done.returncode, len(workers)) == (-9, 2)
    assert "Traceback" not in done.stderr
    assert all_end([process for process in psutil.process_iter() if process.pid in workers])
    check_resumes(folder, run)


def check_resumes(folder, run):
    saved = (folder / "out.jsonl").read_text()
    assert 0 < saved.count("\n") < 12
    resumed = run("grid.toml", "out.jsonl")
    text = (folder / "out.jsonl").read_text()
    assert text.startswith(saved)
    records = [json.loads(line) for line in text.splitlines()]
    assert len(records) == len({(record["seed"], record["label"]) for record in records}) == 12
    assert resumed["error"].isna().all()
    assert resumed["arcs"].tolist() == run("grid.toml")["arcs"].tolist()


def test_a_script_with_no_main_guard_and_a_method_that_kills_its_worker(folder):
    (folder / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    started, answer = done.stdout.splitlines()
    assert (started, done.stderr) == ("started", "")
    assert json.loads(answer) == [
        [8, None],
        [None, "KilledWorker: the worker ended with exit status 9"],
        [8, None],
    ]
