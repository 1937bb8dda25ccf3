"""The commands that take a graph: compare, score, query and draw."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastbn


@pytest.fixture
def wrong(shell):
    """Asia with one arc added, one missing and one reversed, in wrong.csv."""
    asia = fastbn.load_graph("asia")
    arcs = set(asia.arcs) - {("asia", "tub"), ("smoke", "bronc")} | {("bronc", "smoke"), ("asia", "xray")}
    fastbn.Dag(asia.nodes, sorted(arcs)).save("wrong.csv")


@pytest.fixture
def ages(shell):
    """A result, ages.json, learned from numbered columns of which the first was cut at 40."""
    age = np.arange(200) % 80
    pd.DataFrame({"age": age, "old": age > 40}).to_csv("ages.csv", header=False, index=False)
    return shell.json("learn ages.csv --no-header --bins 0=40.0 --method hill-climb -o ages.json -o ages.bif")


def test_compare(shell, wrong):
    assert shell.json("compare wrong.csv asia") == {
        "added": [["asia", "xray"]],
        "missing": [["asia", "tub"]],
        "reversed": [["bronc", "smoke"]],
        "hamming": 3,
        "cpdag_shd": 2,
        **dict.fromkeys(["precision", "recall", "f1"], 7 / 8),
        **{"arrow_precision": 5 / 6, "arrow_recall": 1, "arrow_f1": 10 / 11},
    }
    sid = fastbn.compare(fastbn.load_graph("wrong.csv"), fastbn.load_graph("asia")).sid
    assert shell.json("compare wrong.csv asia --sid")["sid"] == sid > 0
    assert shell.ok("compare wrong.csv asia --sid").out.endswith(f"CPDAG SHD 2, SID {sid}\n")
    lines = shell.ok("compare wrong.csv asia").out.splitlines()
    assert lines[2:] == [
        "reversed  bronc -> smoke",
        "Adjacencies: precision 0.875, recall 0.875, F1 0.875",
        "Arrowheads: precision 0.833, recall 1.000, F1 0.909",
        "1 added, 1 missing, 1 reversed: Hamming distance 3, CPDAG SHD 2",
    ]
    assert "same nodes" in shell.refusal("compare wrong.csv alarm")


def test_score_by_node_and_by_arc(shell):
    Path("t.csv").write_text("A,B\n0,0\n0,0\n1,1\n1,1\n")
    Path("g.csv").write_text("from,to\nA,B\n")
    answer = shell.json("score g.csv t.csv --by-node --by-arc")
    assert answer["by_node"] == pytest.approx({"A": -3.465736, "B": -1.386294})
    assert answer["score"] == pytest.approx(-4.852030)
    assert answer["by_arc"] == [{"parent": "A", "child": "B", "loss": pytest.approx(2.079442)}]
    words = shell.ok("score g.csv t.csv --score k2 --by-node --by-arc").out.split()
    assert " ".join(words) == "node k2 A -3.4012 B -2.1972 parent child loss A B 1.2040 k2 -5.5984 on 4 rows"


def test_score_with_a_sample_size(shell):
    answer = shell.json("score asia asia.csv --score bdeu --sample-size 10")
    assert answer["score"] == fastbn.score(fastbn.load_graph("asia"), "asia.csv", fastbn.BDeu(10))


def test_a_result_is_scored_with_its_own_bins(shell, ages):
    assert shell.json("score ages.json ages.csv --no-header")["score"] == pytest.approx(ages["score"])


def test_query(shell):
    assert shell.ok("query asia lung smoke=yes").out.split() == [
        "lung",
        "probability",
        "yes",
        "0.100000",
        "no",
        "0.900000",
    ]
    expected = fastbn.load_network("asia").query("lung", evidence={"smoke": "no", "xray": "yes"})
    for evidence in ("smoke=no xray=yes", "-e smoke=no --evidence xray=yes"):
        assert shell.json(f"query asia lung {evidence}")["probabilities"] == pytest.approx(dict(expected))


def test_query_of_a_result_fits_it_on_a_table(shell, ages):
    assert "add --data TABLE" in shell.refusal("query ages.json 1")
    answer = shell.json("query ages.json 1 0=63 --data ages.csv --no-header")
    assert answer["target"] == 1
    assert answer["probabilities"]["True"] > 0.99


def test_evidence_may_hold_equals_signs(shell):
    states = {"a=b": [">=7.5", "<7.5"], "c": ["x", "y"]}
    tables = {"a=b": [[0.5, 0.5]], "c": [[0.25, 0.75], [1, 0]]}
    fastbn.Network(fastbn.Dag(states, [("a=b", "c")]), states, tables).save("n.json")
    assert shell.json("query n.json c a=b=>=7.5")["probabilities"] == pytest.approx({"x": 0.25, "y": 0.75})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("lng", "did you mean 'lung'"),
        ("lung smok=yes", "did you mean 'smoke'"),
        ("lung smoke=often", "'yes', 'no'"),
        ("lung smoke", "NODE=STATE"),
        ("lung smoke=yes smoke=no", "keep one"),
        ("lung tub=yes either=no", "impossible"),
    ],
)
def test_query_mistakes(shell, arguments, words):
    assert words in shell.refusal(f"query asia {arguments}")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("wrong.csv --truth asia", ">1 reversed<"),
        ("wrong.csv --truth asia --cpdag --horizontal", ">0 oriented otherwise<"),
        ("asia --strengths strengths.csv", "0.73"),
        ("asia --data asia.csv", ">strength "),
    ],
)
def test_draw(shell, wrong, arguments, words):
    pytest.importorskip("pygraphviz")
    Path("strengths.csv").write_text("parent,child,strength,direction\nlung,smoke,0.73,0.5\n")
    assert shell.ok(f"draw {arguments} -o g.svg")[1:] == ("", "")
    assert words in Path("g.svg").read_text("utf-8")


def test_draw_mistakes(shell):
    assert ".svg, .png, .pdf" in shell.refusal("draw asia -o g.jpg")
    assert "keep one" in shell.refusal("draw asia -o g.svg --data asia.csv --strengths s.csv")
