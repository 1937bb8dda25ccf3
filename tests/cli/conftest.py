import json
import sys
from typing import NamedTuple

import pytest

import fastbn
from fastbn.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Shell:
    """Runs commands in this process. Text is split at spaces; a path or a list item stays whole."""

    def __init__(self, capsys):
        self.capsys = capsys

    def run(self, command, *more):
        self.capsys.readouterr()
        status = main([*command.split(), *map(str, more)])
        out, err = self.capsys.readouterr()
        return Outcome(status, out, "".join(x for x in err.splitlines(True) if not x.startswith("compiling")))

    def ok(self, command, *more):
        outcome = self.run(command, *more)
        assert outcome.status == 0, outcome.err
        return outcome

    def json(self, command, *more):
        return json.loads(self.ok(command, *more, "--json").out, parse_constant=pytest.fail)

    def refusal(self, command, *more):
        status, out, err = self.run(command, *more)
        assert status != 0
        assert out == ""
        assert err.startswith("error: ")
        assert err.count("\n") == 1
        return err


@pytest.fixture(scope="session")
def asia_text():
    return fastbn.load_network("asia").sample(2000, seed=1).to_csv(index=False)


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys, asia_text):
    """A folder of its own that holds asia.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "asia.csv").write_text(asia_text)
    return Shell(capsys)
