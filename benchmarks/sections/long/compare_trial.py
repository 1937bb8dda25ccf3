"""Whether `benchmarks.compare` can be trusted on a busy machine: equal code, and a planted slowdown."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commits import ROOT
from benchmarks.compare.changes import changes
from benchmarks.report.markdown import marked, table

NAMES = ["hill-climb", "k2", "tests"]
PLANTED = """

def _slowed(learn):
    from time import process_time

    def slow(data, method, **options):
        began = process_time()
        result = learn(data, method, **options)
        due = began + (process_time() - began) * (1.15 if method.name == "hill-climb" else 1)
        while process_time() < due:
            pass
        return result

    return slow


learn = _slowed(learn)
"""


def measure(bench):
    equal, planted = bench.sized((20, 10), (1, 0))
    with TemporaryDirectory() as folder:
        same, slow = Path(folder, "same"), Path(folder, "slow")
        for copy in (same, slow):
            shutil.copytree(ROOT / "fastbn", copy / "fastbn")
        with (slow / "fastbn" / "search" / "learning.py").open("a") as file:
            file.write(PLANTED)
        # The comparisons are each other's load: one more of them runs at a time than there are cores.
        with ThreadPoolExecutor(os.cpu_count() + 1) as pool:
            names = bench.sized(NAMES, NAMES[:1])
            found = list(
                pool.map(lambda new: list(changes(ROOT, new, names)), [slow] * planted + [same] * equal)
            )
    caught = sum(
        any(each[:2] == ("hill-climb", "seconds") and each.worse for each in one) for one in found[:planted]
    )
    alarms = sum(any(each.worse for each in one) for one in found[planted:])
    rows = [
        ["Equal code", equal, marked(str(alarms), alarms == 0), "None"],
        [
            "Hill climbing made 15% slower",
            planted,
            marked(str(caught), caught >= 0.9 * planted),
            "At least 9",
        ],
    ]
    yield "compare-trial", table(["Trial", "Comparisons", "Alarms", "Target"], rows)
