"""A real Dask scheduler with its nannies and workers, on 127.0.0.1 and in a folder of their own."""

import json
import socket
import subprocess
import sys
import time
import warnings

import psutil
import pytest

import fastbn
from fastbn.cli import main
from fastbn.study.jobs import cluster as connection
from fastbn.study.jobs.cluster import dask_executor
from fastbn.study.jobs.dispatch import run_all

distributed = pytest.importorskip("distributed")

CLUSTER = """
import sys
from distributed import LocalCluster

with LocalCluster(
    n_workers=2,
    threads_per_worker=1,
    protocol="tcp://",
    host="127.0.0.1",
    dashboard_address=None,
    worker_dashboard_address=None,
    local_directory=".",
) as cluster:
    cluster.wait_for_workers(2)
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""
MINE = """
import fastbn

def climb(data, constraints, seed):
    return fastbn.learn(data, "tabu").dag
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address and process."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", CLUSTER], cwd=tmp_path_factory.mktemp("dask"), **pipes
    ) as process:
        yield process.stdout.readline().strip(), psutil.Process(process.pid)


def test_the_cluster_is_on_the_loopback_alone(cluster):
    address, scheduler = cluster
    sockets = [own for process in [scheduler, *scheduler.children(True)] for own in process.net_connections()]
    assert address.startswith("tcp://127.0.0.1:")
    assert {end.ip for own in sockets for end in (own.laddr, own.raddr) if end} == {"127.0.0.1"}


def test_the_bootstrap_command_gives_the_local_answer(cluster, folder, capsys):
    fastbn.load_network("asia").sample(500, seed=1).to_csv("asia.csv", index=False)
    answers = []
    for where in (["--scheduler", cluster[0]], []):
        assert (
            main(["bootstrap", "asia.csv", "--method=hill-climb", "--replicates=20", "--json", *where]) == 0
        )
        answers.append(json.loads(capsys.readouterr().out))
    assert answers[0] == answers[1]


def test_a_grid_that_loses_a_worker_and_whose_files_the_workers_lack(cluster, folder, run, all_end):
    address, scheduler = cluster
    (folder / "mine.py").write_text(MINE)
    network = fastbn.random_network(8, seed=1)
    network.save("net.bif")
    network.sample(200, seed=99).to_csv("fixed.csv", index=False)
    (folder / "grid.toml").write_text(
        f'networks = ["net.bif"]\nevaluation = "fixed.csv"\nrows = [300]\nseeds = {list(range(15))}\n'
        'methods = ["hill-climb", "mine:climb"]'
    )
    victim = next(child for child in scheduler.children(True) if child.net_connections())

    def kill_a_worker(progress):
        if progress.fraction == 5 / 30:
            victim.kill()

    with dask_executor(address) as executor:
        frame = fastbn.benchmark("grid.toml", "out.jsonl", executor, progress=kill_a_worker)
    assert all_end([victim])
    assert frame["error"].dropna().tolist() == []
    records = [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]
    assert len(records) == len({(record["seed"], record["label"]) for record in records}) == 30
    assert frame[["arcs", "bic"]].equals(run("grid.toml")[["arcs", "bic"]])

    (folder / "out.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records[2:]))
    assert main(["benchmark", "grid.toml", "-o", "out.jsonl", "--scheduler", address]) == 0
    assert run("grid.toml", "out.jsonl")["arcs"].equals(frame["arcs"])


def test_a_cluster_whose_last_worker_is_gone_says_so_and_goes_on_when_one_joins(tmp_path):
    place = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    options = {"processes": False, "worker_dashboard_address": None, "local_directory": tmp_path}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **place, **options) as own,
        distributed.Client(own, set_as_default=False) as client,
        warnings.catch_warnings(),
    ):
        heard = []

        def hear(message, *_, **__):
            if "has no workers" in str(message):
                heard.append(message)
                own.scale(1)

        def items():
            yield -1
            own.scale(0)
            while client.nthreads():
                time.sleep(0.01)
            yield -2

        warnings.simplefilter("always")
        warnings.showwarning = hear
        assert dict(run_all(abs, items(), client.get_executor(pure=False))) == {-1: 1, -2: 2}
    assert len(heard) == 1


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "127.0.0.1:port", "udp://127.0.0.1:{}", " "])
def test_an_unreachable_scheduler_is_one_line(folder, capfd, monkeypatch, address):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.2)
    (folder / "grid.toml").write_text('networks = ["asia"]\nrows = [10]\nseeds = [1]\nmethods = ["k2"]')
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = address.format(closed.getsockname()[1])
        assert main(["benchmark", "grid.toml", "-o", "out.jsonl", "--scheduler", address]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "scheduler" in line
    assert "tcp://host:port" in line
    assert not (folder / "out.jsonl").exists()
