import dataclasses
import json
import random
import sys
from pathlib import Path

import pandas as pd
import pytest

import fastbn
from fastbn import BDeu, Constraints, Cpdag, Dag, InputError, Result, Schema
from fastbn.search.methods import method_name
from tests.naive.problems import UNTARGETED

SAMPLES = Path(__file__).with_name("samples")
NODES = ["age", 2, ("a", 1), "alone"]
DAG = Dag(NODES, [("age", 2), (("a", 1), 2)])
SCHEMA = Schema(
    {"age": ("<=30", ">30"), 2: (0, 1), ("a", 1): (False, True), "alone": (pd.Interval(0, 5), "(missing)")},
    edges={"age": (30.0,)},
    missing_values={"age": (-9,)},
    left_out={"id": "ids"},
)
RESULT = Result(
    dag=DAG,
    score=-12.5,
    score_name="bdeu(10)",
    method=fastbn.Tabu(BDeu(10), start=[(("a", 1), 2)], patience=7),
    constraints=Constraints(
        order=["age", ("a", 1), 2, "alone"],
        tiers=[["age", ("a", 1)], [2]],
        required=[(("a", 1), 2)],
        forbidden=[("age", "alone")],
        allowed=[("age", 2)],
        max_parents=2,
    ),
    seed=3,
    schema=SCHEMA,
    seconds=0.25,
    stopped="time limit",
    steps={"score": [float("-inf"), -12.5], "parent": [None, ("a", 1)]},
    notes=("A note.",),
    order=("age", ("a", 1), 2, "alone"),
    arc_probabilities=(DAG.to_adjacency() * 0.75).rename_axis(index="parent", columns="child"),
    pattern=Cpdag(NODES, [("age", 2)], [(("a", 1), 2)]),
)


def own_score(counts, n_rows):
    return 0.0


def assert_same(result, expected):
    for field in dataclasses.fields(Result):
        if field.name == "arc_probabilities" and expected.arc_probabilities is not None:
            pd.testing.assert_frame_equal(result.arc_probabilities, expected.arc_probabilities)
        elif field.name != "steps":
            assert getattr(result, field.name) == getattr(expected, field.name)
    pd.testing.assert_frame_equal(result.trace, expected.trace)


def reloaded(result, folder):
    result.save(folder / "r.json")
    return fastbn.load_result(folder / "r.json")


def test_a_result_loses_nothing(tmp_path):
    assert_same(reloaded(RESULT, tmp_path), RESULT)
    assert fastbn.load_graph(tmp_path / "r.json") == DAG


@pytest.mark.parametrize(
    "method",
    [*(kind() for kind in UNTARGETED.values()), fastbn.BenedictStep(pair_weights={("age", ("a", 1)): 2})],
)
def test_every_methods_settings_come_back(tmp_path, method):
    assert reloaded(dataclasses.replace(RESULT, method=method), tmp_path).method == method


def test_a_learned_result_comes_back_and_fits(tmp_path, asia):
    frame = asia.sample(500, seed=0)
    result = fastbn.learn(frame, "hill-climb")
    loaded = reloaded(result, tmp_path)
    assert_same(loaded, result)
    assert fastbn.fit(loaded, frame).dag == result.dag


def test_a_graph_from_a_text_file_scores_against_integer_columns(tmp_path, asia):
    frame = asia.sample(200, seed=0).set_axis(range(8), axis=1)
    result = fastbn.learn(frame, "hill-climb")
    result.save(tmp_path / "g.csv")
    graph = fastbn.load_graph(tmp_path / "g.csv")
    assert fastbn.score(graph, frame) == pytest.approx(result.score)
    assert fastbn.compare(graph, result).hamming == 0


def test_a_users_function_is_kept_by_name_and_never_imported(tmp_path, monkeypatch):
    loaded = reloaded(dataclasses.replace(RESULT, method=own_score), tmp_path)
    assert method_name(loaded.method) == method_name(own_score)

    (tmp_path / "named_in_a_file.py").write_text("def own_score(counts, n_rows): return 0.0")
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "r.json"
    dataclasses.replace(RESULT, method=fastbn.K2(own_score)).save(path)
    path.write_text(path.read_text().replace(own_score.__module__, "named_in_a_file"))
    score = fastbn.load_result(path).method.score
    with pytest.raises(InputError, match="only the name of named_in_a_file:own_score"):
        score(None, 1)
    assert "named_in_a_file" not in sys.modules


def test_a_result_has_no_probabilities_and_a_graph_is_no_result(tmp_path):
    with pytest.raises(InputError, match="fit them first"):
        RESULT.save(tmp_path / "r.bif")
    with pytest.raises(InputError, match="without probabilities"):
        fastbn.load_network(SAMPLES / "result-v1.json")
    with pytest.raises(InputError, match="not a saved result"):
        fastbn.load_result(SAMPLES / "graph-v1.json")


def test_samples_of_version_1_still_load():
    assert fastbn.load_graph(SAMPLES / "graph-v1.json") == DAG
    assert_same(fastbn.load_result(SAMPLES / "result-v1.json"), RESULT)
    assert fastbn.load_network(SAMPLES / "network-v1.json").schema == SCHEMA
    for name in ("network-v1.json", "labels-v1.bif"):
        network = fastbn.load_network(SAMPLES / name)
        assert network.dag == DAG and network.states == SCHEMA.states
        assert network.query(2, {"age": 45, ("a", 1): False}).tolist() == pytest.approx([0.3, 0.7])


@pytest.mark.parametrize(
    ("name", "load"), [("result-v1.json", fastbn.load_result), ("network-v1.json", fastbn.load_network)]
)
def test_a_document_with_a_wrong_part_is_refused_or_usable(tmp_path, name, load):
    rng, refused = random.Random(0), 0
    for _ in range(200):
        part = document = json.loads((SAMPLES / name).read_text())
        while True:
            key = rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not (isinstance(part[key], dict | list) and part[key]) or rng.random() < 0.3:
                break
            part = part[key]
        part[key] = rng.choice([None, "x", -1, 1e30, [], [[1]], {}, {"$type": "interval", "value": [2]}])
        (tmp_path / name).write_text(json.dumps(document))
        try:
            loaded = load(tmp_path / name)
        except InputError:
            refused += 1
        else:
            assert "4 nodes" in repr(loaded)
    assert refused > 50
