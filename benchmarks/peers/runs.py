"""Running each learner on a table, and keeping what it found."""

import hashlib
import json
import platform
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

import fastbn
from benchmarks.isolation import Failed, TimedOut, isolated
from benchmarks.report.markdown import machine
from benchmarks.suite.support.learners import OURS, Learner
from benchmarks.suite.support.problems import Problem
from benchmarks.suite.support.rivals import RIVALS
from fastbn.output import replacing

LEARNERS = {name: learner for name, learner in (OURS | RIVALS).items() if name != "exact"}

Record = dict[str, Any]


class Sheet:
    """The runs on one table, in a file that is rewritten as each one ends."""

    def __init__(self, path: Path, problem: Problem, seed: int) -> None:
        self.path, self.problem = path, problem
        rows, columns = problem.frame.shape
        digest = hashlib.sha256(pd.util.hash_pandas_object(problem.frame).to_numpy()).hexdigest()[:16]
        self.setting = {
            "sample": digest,
            "seed": seed,
            "rows": rows,
            "columns": columns,
            "machine": machine(),
        }
        saved = json.loads(path.read_text()) if path.exists() else self.setting | {"runs": {}}
        if changed := [key for key, value in self.setting.items() if saved.get(key) != value]:
            sys.exit(f"{path} holds runs with another {' and '.join(changed)}; give another --results folder")
        self.runs: dict[str, Record] = saved["runs"]

    def has(self, name: str, timeout: float) -> bool:
        """Whether the learner has finished, or has already overrun this much time."""
        run = self.runs.get(name, {})
        return "seconds" in run or run.get("timeout", 0) >= timeout

    def run(self, name: str, learner: Learner, timeout: float) -> Record:
        """Time a learner in a process of its own, score its graph here, and save the figures."""
        record: Record = {"versions": _versions(learner)}
        try:
            seconds, graph = isolated(learner.timed, self.problem._replace(test=None), timeout=timeout)
            record |= {"seconds": seconds, **_quality(graph, self.problem)}
        except TimedOut:
            record["timeout"] = timeout
        except (Failed, fastbn.InputError) as error:
            record["error"] = str(error)
        self.runs[name] = record
        with replacing(self.path) as draft:
            draft.write_text(json.dumps(self.setting | {"runs": self.runs}, indent=1))
        return record


def _versions(learner: Learner) -> Mapping[str, str | None]:
    libraries = {name: version(name) for name in ("numba", "numpy", "pandas")}
    return {learner.package: learner.version(), "Python": platform.python_version(), **libraries}


def _quality(graph: Any, problem: Problem) -> Record:
    data = fastbn.Dataset(problem.frame)
    bic = fastbn.score(graph, data, "bic")
    if problem.truth is None:
        return {"bic": bic, "test": float(fastbn.fit(graph, data).log_likelihood(problem.test).mean())}
    shd = fastbn.compare(graph, problem.truth).cpdag_shd
    return {"bic": bic - fastbn.score(problem.truth, data, "bic"), "shd": shd}
