import threading

import pytest

from fastbn.workers import TimeUp, Workers


@pytest.fixture(autouse=True)
def eager_threads(monkeypatch):
    monkeypatch.setattr("fastbn.workers.SHARE_SECONDS", 1e-12)
    monkeypatch.setattr("fastbn.workers.TRIAL_SECONDS", 1e-12)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_every_item_is_done_once(threads):
    workers = Workers(threads)
    for count in (0, 1, 2, 5, 1000, 0, 3):
        done = []
        workers.run("items", count, lambda some, done=done, count=count: done.extend(range(count)[some]))
        assert sorted(done) == list(range(count))


def test_an_error_on_another_thread_reaches_the_caller():
    caller, failed = threading.current_thread(), threading.Event()

    def job(some):
        if threading.current_thread() is not caller:
            failed.set()
            raise KeyError("elsewhere")
        if some.start:
            failed.wait(30)

    with pytest.raises(KeyError, match="elsewhere"):
        Workers(2).run("items", 1000, job)


def test_nothing_starts_after_the_deadline():
    workers, done = Workers(2), []

    def job(some):
        done.append(some)
        workers.deadline = -1e9

    with pytest.raises(TimeUp):
        workers.run("items", 1000, job)
    assert done == [slice(0, 1)]
