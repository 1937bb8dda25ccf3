import csv
import datetime as dt
import gzip
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from fastbn import Dag, DataWarning, InputError, load_graph
from fastbn.graph.arc_list import arc_list_text, parse_arc_list
from fastbn.graph.document import from_json, to_json

EXPECTED = Dag(["A", "größe", "C"], [("A", "größe"), ("größe", "C")])
ODD = [
    "blood type",
    "高",
    'a"b',
    "=1+1",
    "-9",
    "@x",
    "'s",
    "x;=1",
    "a,b",
    " pad ",
    "from",
    "a\\N",
    "&lt;",
    "<b>",
]
LABELS = [
    *("1", 1, 1.0, True, None, float("inf"), b"\x00", (1, ("a", 2.5)), frozenset([1, 2.5])),
    *(Decimal("1.10"), Fraction(1, 3), pd.Interval(0, 5), pd.Interval(-np.inf, 0.5, "left")),
    *(pd.Timestamp("2020-01-02 03:04:05.000000006"), pd.Timestamp("2020-06-01", tz="Europe/Paris")),
    *(pd.Timedelta("1h"), pd.Period("2020Q1"), dt.date(2020, 1, 2), dt.datetime(2020, 1, 2, 3)),
    *(dt.time(3, 4), dt.timedelta(1, 2, 3), {"$type": "tuple"}, {1: [2]}),
]


@pytest.mark.parametrize("label", LABELS, ids=repr)
def test_labels_keep_their_types(label):
    back = from_json(to_json(label))
    assert back == label and type(back) is type(label)
    assert getattr(back, "tz", None) == getattr(label, "tz", None)


def test_numpy_labels_come_back_as_equal_values():
    labels = [np.int8(3), np.float32(0.1), np.bool_(True), np.str_("a"), np.datetime64(5, "ns")]
    assert from_json(to_json(labels)) == labels


@pytest.mark.parametrize("name", ["g.csv", "g.tsv", "g.json", "g.CSV.gz"])
def test_round_trip_with_odd_names_and_an_isolated_node(tmp_path, name):
    dag = Dag([*ODD, "alone"], pairwise(ODD))
    dag.save(tmp_path / name)
    assert load_graph(tmp_path / name) == dag


@given(st.lists(st.text("a1 ,;\t\n\"'=-", max_size=4), max_size=5, unique=True), st.sampled_from(",\t"))
def test_any_text_survives_an_arc_list(names, separator):
    dag = Dag(names, pairwise(names[1:]))
    assert Dag(*parse_arc_list(arc_list_text(dag, separator))) == dag


def test_an_arc_list_is_plain_csv_with_no_formulas(tmp_path):
    Dag(["A", "=1+1", "C"], [("A", "=1+1")]).save(tmp_path / "g.csv")
    assert (tmp_path / "g.csv").read_text() == "from,to\nA,'=1+1\nC,\n"
    cells = [cell for row in csv.reader(arc_list_text(Dag(ODD), ",").splitlines()) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize(
    "text",
    [
        "\n\nFrom , To \r\n A, größe \r\n\r\n,\r\ngröße,C",
        "to;from\ngröße;A\nC;größe\n",
        "source\ttarget\tweight\nA\tgröße\t0.5\ngröße\tC\t1\n",
        '"","from","to"\n"1","A","größe"\n"2","größe","C"\n',
        '"from" "to"\n"1" "A" "größe"\n"2" "größe" "C"\n',
        " parent   child\nA   größe \ngröße C\n",
        "A -> größe\ngröße -> C\n",
        ",A,größe,C\nC,0,0,0\nA,0,1,0\ngröße,0,0,1\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_arc_lists_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "g.csv").write_bytes(text.encode(encoding))
    assert load_graph(tmp_path / "g.csv") == EXPECTED


def test_a_missing_header_is_pointed_out(tmp_path):
    (tmp_path / "g.csv.gz").write_bytes(gzip.compress("A,größe\ngröße,C\n".encode()))
    with pytest.warns(DataWarning, match="first row is the arc 'A' -> 'größe'"):
        assert load_graph(tmp_path / "g.csv.gz") == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "", "empty"),
        ("g.csv", "A\nB\n", "header from,to"),
        ("g.csv", "A,B,C\n1,2,3\n", "line 1: .*header from,to"),
        ("g.csv", "from,to\nA,B\nB,C,D\n", "line 3: expected 2 cells"),
        ("g.csv", 'from,to\n"A,B\nB,C\n', "line 2: .*quot"),
        ("g.csv", "from,to\nA,B\nB,A\n", "cycle"),
        ("g.csv", ",A,B\nA,0,0.7\nB,0,0\n", "line 2: .*only 0 and 1"),
        ("g.json", '{\n"nodes": [', "line 2: .*not valid JSON"),
        ("g.json", "[1]", "no fastbn graph"),
        ("g.json", '{"format": "fastbn", "version": 2, "nodes": {"$type": "new"}}', "version 2.*upgrade"),
        ("g.json", '{"format": "fastbn", "version": 1}', "missing or damaged"),
        ("g.dot", "digraph {}", "only written"),
        ("g.png", "x", "extension"),
    ],
)
def test_bad_files_get_one_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message) as error:
        load_graph(tmp_path / name)
    assert name in str(error.value) and "\n" not in str(error.value)


def test_the_output_of_learn_json_is_a_graph(tmp_path):
    (tmp_path / "g.json").write_text('{"nodes": ["A", "B"], "arcs": [["A", "B"]], "seconds": 1}')
    assert load_graph(tmp_path / "g.json") == Dag("AB", [("A", "B")])


@pytest.mark.parametrize(
    ("nodes", "name", "message"),
    [
        ("AB", "g.bif", "fit them first"),
        ("AB", "g.xyz", "extension"),
        ([1, "1"], "g.csv", "same as text"),
        ([range(3)], "g.json", "cannot save range"),
    ],
)
def test_a_refused_save_leaves_the_old_file(tmp_path, nodes, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        Dag(nodes).save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_graphviz_shows_names_as_they_are(tmp_path):
    pygraphviz = pytest.importorskip("pygraphviz")
    names = [name for name in ODD if name == name.strip()] + ["end\\", 'a" -> "b']
    Dag(names, pairwise(names[1:])).save(tmp_path / "g.dot")
    graph = pygraphviz.AGraph(str(tmp_path / "g.dot"))
    svg = ElementTree.fromstring(graph.draw(format="svg", prog="dot"))
    assert sorted(item.text for item in svg.iterfind(".//{*}text")) == sorted(names)
    assert graph.number_of_edges() == len(names) - 2
