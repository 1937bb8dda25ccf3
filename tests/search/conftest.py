import pytest

import fastbn
from tests.naive.problems import UNTARGETED

VARIANTS = {
    **{name: method() for name, method in UNTARGETED.items()},
    "annealing-random": fastbn.DeterministicAnnealing(update="random", samples=20),
    "annealing-exploring": fastbn.DeterministicAnnealing(candidates=2, explore=0.5, measure="discrepancy"),
    "hill-climb-restarts": fastbn.HillClimb(restarts=3),
}


@pytest.fixture(params=VARIANTS.values(), ids=VARIANTS)
def method(request):
    """Each method, and the variants that make moves of their own."""
    return request.param


@pytest.fixture
def eager_threads(monkeypatch):
    """Make threads share batches that are normally too small to be worth it."""
    monkeypatch.setattr("fastbn.workers.SHARE_SECONDS", 1e-9)
    monkeypatch.setattr("fastbn.workers.TRIAL_SECONDS", 1e-9)
