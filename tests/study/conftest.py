import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import fastbn


@pytest.fixture
def grid():
    return {
        "networks": ["asia"],
        "rows": [100, 300],
        "seeds": [1, 2],
        "methods": [{"name": "hill-climb"}, {"name": "hill-climb", "order": "true", "label": "ordered"}],
        "held_out_rows": 100,
    }


@pytest.fixture
def run():
    """`benchmark` on one thread of this process, which starts sooner than a worker."""

    def run(grid, output=None, **options):
        with ThreadPoolExecutor(1) as executor:
            return fastbn.benchmark(grid, output, executor, **options)

    return run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current directory of a user who keeps a module `mine` in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("mine", None)


@pytest.fixture
def all_end():
    """Whether these processes end soon. An orphan stays a zombie where nothing reaps it."""

    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def all_end(processes):
        for _ in range(600):
            if all(map(ended, processes)):
                return True
            psutil.wait_procs(processes, timeout=0.05)
        return False

    return all_end
