import subprocess
import sys
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pandas as pd
import pytest

import fastbn
from fastbn import Dag, InputError, draw
from fastbn.display import layout
from fastbn.display.links import judged_links

pytest.importorskip("pygraphviz")

TRUE = Dag("abcde", [("a", "b"), ("b", "c"), ("c", "d")])
LEARNED = Dag("abcde", [("a", "b"), ("c", "b"), ("d", "e")])


def svg(drawing):
    return ElementTree.fromstring(drawing._repr_mimebundle_()["image/svg+xml"].encode())


def texts(drawing):
    return [text.text for text in svg(drawing).iterfind(".//{*}text")]


def arcs(drawing):
    """The SVG group of each arc, by its title: nodes are n0, n1... and the legend's from0, to0..."""
    groups = svg(drawing).iterfind(".//{*}g[@class='edge']")
    return {group.findtext("{*}title"): group for group in groups}


def width(arc):
    return float(arc.find("{*}path").get("stroke-width", 1))


@pytest.mark.parametrize(("name", "start"), [("g.svg", b"<?xml"), ("g.PNG", b"\x89PNG"), ("g.pdf", b"%PDF")])
def test_formats_need_no_program(tmp_path, monkeypatch, capfd, name, start):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(subprocess, "Popen", None)
    draw(LEARNED, tmp_path / name, truth=TRUE)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert list(tmp_path.iterdir()) == [tmp_path / name]
    assert capfd.readouterr() == ("", "")


def test_every_node_and_arc_is_drawn():
    alarm = fastbn.load_network("alarm")
    drawing = draw(alarm)
    assert sorted(texts(drawing)) == sorted(alarm.dag.nodes)
    number = alarm.dag.nodes.index
    assert set(arcs(drawing)) == {f"n{number(a)}->n{number(b)}" for a, b in alarm.dag.arcs}
    assert texts(draw(Dag([]))) == []


def test_names_stay_text():
    names = [
        "<b>x</b>",
        "<<b>x</b>>",
        "a\\nb\\N\\G",
        "end\\",
        'a"b',
        '\\"',
        "$x^2$",
        "&amp; &#65; &",
        "高",
        3,
        "3",
    ]
    assert texts(draw(Dag(names, pairwise(names)))) == [str(name) for name in names]
    assert texts(draw(Dag(["a\x00\x1b\n\ud800"]))) == ["a\\x00\\x1b\\n\\ud800"]


def test_long_names_are_wrapped_and_keep_both_ends():
    lines = texts(draw(Dag(["first " + "word " * 10_000 + "last"])))
    assert (lines[0].split()[0], lines[-1].split()[-1]) == ("first", "last")
    assert len(lines) <= 5


def test_undirected_edges_have_no_head():
    heads = {title: arc.find("{*}polygon") is not None for title, arc in arcs(draw(LEARNED.cpdag())).items()}
    assert heads == {"n0->n1": True, "n2->n1": True, "n3->n4": False}


def test_verdicts_differ_without_colour_and_match_the_legend():
    drawing = draw(LEARNED, truth=TRUE)
    looks = {
        title: (len(arc.findall("{*}path")), arc.find("{*}path").get("stroke-dasharray"))
        for title, arc in arcs(drawing).items()
    }
    legend = [looks[f"from{i}->to{i}"] for i in range(4)]
    assert texts(drawing)[-4:] == ["1 correct", "1 added", "1 missing", "1 reversed"]
    assert [looks[title] for title in ("n0->n1", "n3->n4", "n2->n3", "n2->n1")] == legend
    assert len(set(legend)) == 4


@pytest.mark.parametrize("seed", range(5))
def test_verdicts_agree_with_compare(seed):
    true = fastbn.random_network(12, degree=4, seed=seed).dag
    other = fastbn.random_network(12, degree=4, seed=seed + 10).dag
    comparison, links = fastbn.compare(other, true), judged_links(other, true)
    for kind in ("added", "missing", "reversed"):
        assert {link[:2] for link in links if link.verdict == kind} == set(getattr(comparison, kind))
    assert (
        sum(link.verdict != "correct" for link in judged_links(other.cpdag(), true)) == comparison.cpdag_shd
    )
    assert len(arcs(draw(other, truth=true))) == len(links) + 4


@pytest.mark.parametrize(
    "strengths",
    [
        {("a", "b"): 1, ("c", "b"): 0.6, ("c", "d"): 0.2},
        pd.DataFrame({"parent": [*"abc"], "child": [*"bcd"], "strength": [0.9, 0.5, 0]}),
        pd.DataFrame({"parent": [*"abc"], "child": [*"bcd"], "loss": [5000, 20, -3]}),
    ],
)
def test_stronger_arcs_are_wider(strengths):
    drawn = arcs(draw(TRUE, strengths=strengths))
    assert width(drawn["n0->n1"]) > width(drawn["n1->n2"]) > width(drawn["n2->n3"]) > 0


def test_broad_graphs_lie_on_their_side_unless_told():
    star = Dag(range(40), [(0, leaf) for leaf in range(1, 40)])
    for horizontal, tall in ((None, True), (False, False)):
        _, _, across, down = map(float, svg(draw(star, horizontal=horizontal)).get("viewBox").split())
        assert (down > across) == tall


@pytest.mark.parametrize(
    ("graph", "options", "words"),
    [
        ("asia", {}, "expected a Dag"),
        (TRUE, {"path": "g.jpg"}, "'.svg', '.png', '.pdf'"),
        (TRUE, {"truth": Dag("ab")}, "same nodes"),
        (TRUE, {"strengths": [1, 2, 3]}, "strengths must be"),
        (TRUE, {"strengths": {("a", "b"): float("nan")}}, "must be a number"),
        (TRUE, {"strengths": {("x", "y"): 1}}, "none of the graph's nodes"),
        (Dag(range(layout.MAX_NODES + 1)), {}, "over the limit"),
        (Dag(range(80), combinations(range(80), 2)), {}, "too tangled"),
    ],
)
def test_mistakes(graph, options, words):
    with pytest.raises(InputError, match=words):
        draw(graph, **options)


def test_a_missing_extra_gives_its_command(monkeypatch):
    layout.graphviz.cache_clear()
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(InputError, match=r'pip install "\.\[plot\]"'):
        draw(TRUE)
