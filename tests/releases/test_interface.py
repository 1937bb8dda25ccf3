"""A program written against a release keeps working."""

import json
from functools import reduce
from pathlib import Path

import pytest

import fastbn
from tests.releases import surface

RELEASE = Path(__file__).with_name("0.1.0")
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
SIGNATURES = json.loads((RELEASE / "signatures.json").read_text())
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")


def test_names_stay_exported():
    assert set(INTERFACE["names"]) <= set(fastbn.__all__)
    assert issubclass(fastbn.InputError, ValueError)
    assert issubclass(fastbn.DataWarning, UserWarning)


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_places_and_defaults(name):
    old = SIGNATURES[name]
    new = surface.parameters(reduce(getattr, name.split("."), fastbn))
    places = [[p[:2] for p in side if p[1] in POSITIONAL] for side in (old, new)]
    if name == "Dag.cpdag":
        places[0] += [[added, "POSITIONAL_OR_KEYWORD"] for added in ("constraints", "experiments")]
    assert places[1] == places[0], "new options are keyword-only"
    defaults = {parameter: default for parameter, _, default in new}
    for parameter, kind, default in old:
        if kind != "VAR_KEYWORD":
            assert parameter in defaults
            assert default is None or defaults[parameter] == default
    added = [p for p in new if p[0] not in [parameter for parameter, *_ in old] and p[1] != "VAR_KEYWORD"]
    assert all(default is not None for *_, default in added)


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_flags_keep_their_defaults(command):
    old, new = INTERFACE["flags"][command], surface.flags(command)
    assert set(old) <= set(new)
    shown = {flag: default for flag, default in old.items() if default is not None}
    assert {flag: new[flag] for flag in shown} == shown


@pytest.mark.parametrize("command", INTERFACE["json"])
def test_json_keeps_its_keys(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    surface.printed("sample asia --rows 500 --seed 1 -o asia.csv")
    assert set(INTERFACE["json"][command]) <= set(surface.json_keys(command))
