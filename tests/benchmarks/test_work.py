import json

import pytest

from benchmarks.sections.speed.work import BASELINE, work_of
from benchmarks.suite.support.learners import OURS


@pytest.mark.parametrize("name", OURS)
def test_work_equals_the_baseline(name):
    advice = "if the change is meant, run `python -m benchmarks.report work` and commit benchmarks/work.json"
    assert work_of(name) == json.loads(BASELINE.read_text())[name], advice
