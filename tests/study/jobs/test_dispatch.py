import os
import threading
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor

import pytest

from fastbn import InputError
from fastbn.study.jobs import pool
from fastbn.study.jobs.dispatch import Lost, run_all
from fastbn.study.jobs.pool import LocalWorkers


@pytest.fixture(scope="module")
def workers():
    with LocalWorkers(2, preload="math") as executor:
        yield executor


def test_a_job_is_sent_a_few_times_and_not_with_every_task(workers, monkeypatch):
    sent, submit = [], workers.submit
    monkeypatch.setattr(workers, "submit", lambda *args: sent.append(args[2]) or submit(*args))
    count = 100 * os.cpu_count()
    assert dict(run_all(lambda n: n * n, range(count), workers)) == {n: n * n for n in range(count)}
    assert 1 <= sum(payload is not None for payload in sent) < count / 4


def test_only_the_item_that_kills_its_worker_is_lost(workers):
    outcomes = list(run_all(lambda n: os._exit(7) if n == 3 else n, range(12), workers))
    assert len(outcomes) == 12
    assert dict(outcomes) == {n: n for n in range(12)} | {
        3: Lost("KilledWorker: the worker ended with exit status 7")
    }


def test_an_item_whose_worker_dies_once_is_run_again(workers, tmp_path):
    def job(n):
        if n == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return n

    assert sorted(run_all(job, range(8), workers)) == [(n, n) for n in range(8)]
    assert (tmp_path / "died").exists()


def test_a_job_may_print_and_read(workers):
    def job(n):
        print("noise")
        os.write(1, b"more noise\n")
        return os.read(0, 10)

    assert dict(run_all(job, range(3), workers)) == dict.fromkeys(range(3), b"")


def test_what_a_job_raises_comes_back(workers):
    with pytest.raises(ZeroDivisionError):
        list(run_all(lambda n: 1 / n, range(3), workers))


def test_a_job_that_cannot_be_pickled_is_refused_except_by_threads(workers):
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be pickled"):
        list(run_all(lambda n: lock.locked(), [1], workers))
    with ThreadPoolExecutor(1) as threads:
        assert list(run_all(lambda n: lock.locked(), [1], threads)) == [(1, False)]


def test_workers_that_cannot_start_stop_the_job_instead_of_losing_every_item(monkeypatch):
    monkeypatch.setattr(pool, "_settle", lambda _: os._exit(1))
    with LocalWorkers(1, preload="math") as broken, pytest.raises(InputError, match="could not start"):
        list(run_all(abs, range(3), broken))


def test_items_are_taken_only_as_workers_come_free():
    items = iter(range(10**6))
    with ThreadPoolExecutor(2) as threads:
        outcomes = run_all(abs, items, threads)
        for _ in range(10):
            next(outcomes)
        outcomes.close()
    assert next(items) <= 10 + 2 * max(2, os.cpu_count())


def test_a_broken_executor_is_one_line():
    class Broken(Executor):
        def submit(self, *_):
            future = Future()
            future.set_exception(BrokenExecutor("gone\naway"))
            return future

    with pytest.raises(InputError, match=r"^the workers cannot go on: BrokenExecutor: gone away$"):
        list(run_all(abs, [1], Broken()))


def test_an_executor_that_cancels_its_tasks_is_one_line():
    class Cancelling(Executor):
        def submit(self, *_):
            future = Future()
            future.cancel()
            return future

    with pytest.raises(InputError, match="scheduler is lost"):
        list(run_all(abs, [1], Cancelling()))
