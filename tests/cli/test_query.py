"""`fastbn query` with several targets, lists of states and settings."""

import pytest

import fastbn


def test_do_cuts_a_node_from_its_causes(shell):
    answer = shell.json("query asia smoke --do lung=yes")
    assert answer["do"] == {"lung": "yes"}
    assert answer["probabilities"] == pytest.approx({"yes": 0.5, "no": 0.5})
    assert "to one of" in shell.refusal("query asia smoke --do lung=yes,no")


def test_several_targets_and_a_list_of_states(shell):
    expected = fastbn.load_network("alarm").query(["BP", "CO"], {"HR": ["LOW", "NORMAL"]})
    answer = shell.json("query alarm BP,CO HR=LOW,NORMAL")
    assert {tuple(case["states"]): case["probability"] for case in answer["joint"]} == dict(expected)
    lines = shell.ok("query asia smoke,lung").out.splitlines()
    assert [line.split() for line in lines[:2]] == [
        ["smoke", "lung", "probability"],
        ["yes", "yes", "0.050000"],
    ]


def test_no_target_gives_every_node(shell):
    for evidence in ("smoke=yes", "-e smoke=yes"):
        found = shell.json(f"query asia {evidence}")["marginals"]
        assert len(found) == 8 and found["bronc"] == pytest.approx({"yes": 0.6, "no": 0.4})
    assert ["lung", "yes", "0.055000"] in [line.split() for line in shell.ok("query asia").out.splitlines()]


def test_names_and_states_may_hold_commas(shell):
    states = {"a,b": ["(0, 5]", "(5, 9]", "x"], "c": ["x", "y"]}
    tables = {"a,b": [0.25, 0.25, 0.5], "c": [[1, 0], [0, 1], [0, 1]]}
    fastbn.Network(fastbn.Dag(states, [("a,b", "c")]), states, tables).save("n.json")
    assert shell.json("query n.json c", "a,b=(0, 5]")["probabilities"] == {"x": 1, "y": 0}
    assert shell.json("query n.json c", 'a,b="(0, 5]",x')["probabilities"]["x"] == pytest.approx(1 / 3)
    assert shell.json("query n.json a,b c=x")["probabilities"]["(0, 5]"] == 1
    assert shell.json("query n.json", '"a,b",c')["targets"] == ["a,b", "c"]
