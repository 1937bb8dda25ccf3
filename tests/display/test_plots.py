import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fastbn
from fastbn import InputError, plot_probabilities, plot_trace

matplotlib = pytest.importorskip("matplotlib")

# Matplotlib fails on the first of these if it takes it for mathematics.
NAMES = ["$\\nonsense{$", "_<b>", 3]


@pytest.fixture(scope="module")
def result():
    return fastbn.learn(fastbn.load_network("asia").sample(500, seed=0), "hill-climb")


def test_trace_displays_itself_and_touches_no_global_state(result, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    settings = matplotlib.rcParams.copy()
    figure = plot_trace(result, tmp_path / "trace.pdf")
    assert list(figure.axes[0].lines[0].get_ydata()) == list(result.trace["score"])
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert (tmp_path / "trace.pdf").read_bytes().startswith(b"%PDF")
    assert dict.items(matplotlib.rcParams) == dict.items(settings)


def test_trace_has_a_panel_for_each_figure(result):
    steps = {"seconds": [0.5, 2], "beta": [1, 2], "entropy": [0.6, 0.1], "expected_score": [-9, -5]}
    steps |= {"a_new_figure": [1, 2], "stage": ["first", "last"]}
    panels = plot_trace(replace(result, steps=steps), against="seconds").axes
    assert [panel.get_ylabel() for panel in panels] == ["expected score", "entropy", "beta", "a new figure"]
    assert panels[1].lines[0].get_xydata().tolist() == [[0.5, 0.6], [2, 0.1]]


def test_annealing_has_a_line_for_each_pass():
    frame = fastbn.load_network("asia").sample(500, seed=0)
    result = fastbn.learn(frame, fastbn.DeterministicAnnealing(passes=2))
    figure = plot_trace(result, against="beta")
    assert [panel.get_ylabel() for panel in figure.axes] == ["expected score", "entropy"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["pass 1", "pass 2"]
    for line, (_, own) in zip(figure.axes[1].lines, result.trace.groupby("annealing_pass"), strict=True):
        np.testing.assert_array_equal(line.get_xydata(), own[["beta", "entropy"]])


@pytest.mark.parametrize(
    ("method", "label", "inserted"),
    [
        (fastbn.BenedictDsep(), "discrepancy g", [[[0, 3], [1, 2], [2, 0]]]),
        (fastbn.BenedictStep(), "the child's own part of g", [[[0, 3], [1, 2]], [[2, 0]]]),
    ],
)
def test_benedict_joins_only_values_of_the_same_sum(result, method, label, inserted):
    steps = {
        "action": ["insert"] * 3 + ["prune", "end"],
        "child": [3, 3, "3", 3, None],
        "g": [3, 2, 0, np.nan, 2.5],
    }
    (panel,) = plot_trace(replace(result, method=method, steps=steps)).axes
    *lines, pruned, end = (line.get_xydata().tolist() for line in panel.lines)
    assert (lines, [x for x, _ in pruned], end) == (inserted, [3], [[4, 2.5]])
    # A logarithmic scale would lose the g of 0.
    assert (panel.get_ylabel(), panel.get_yscale()) == (label, "linear")


def test_dsep_starts_from_the_empty_graph():
    frame = fastbn.load_network("asia").sample(500, seed=0)
    result = fastbn.learn(frame, "benedict-dsep", constraints=fastbn.Constraints(order=list(frame)))
    first = plot_trace(result).axes[0].lines[0].get_ydata()[0]
    assert first == pytest.approx(fastbn.discrepancy(fastbn.Dag(list(frame)), frame))


def test_probabilities_follow_the_order(result):
    a, b, c = NAMES
    matrix = pd.DataFrame([[0, 0.2, 0], [0, 0, 0], [0.9, 0.4, 0]], NAMES, NAMES)
    annealed = replace(result, dag=fastbn.Dag(NAMES, [(c, a)]), order=(c, a, b), arc_probabilities=matrix)
    figure = plot_probabilities(annealed)
    panel = figure.axes[0]
    np.testing.assert_array_equal(panel.images[0].get_array(), [[0, 0.9, 0.4], [0, 0, 0.2], [0, 0, 0]])
    assert panel.lines[0].get_xydata().tolist() == [[1, 0]]
    assert [label.get_text() for label in panel.get_yticklabels()] == [str(c), a, b]
    assert figure._repr_png_()


def test_mistakes(result, monkeypatch):
    for call, words in [
        (lambda: plot_trace(result.dag), "expected the Result"),
        (lambda: plot_trace(replace(result, steps={})), "no steps"),
        (lambda: plot_trace(result, "trace.jpg"), "extension"),
        (lambda: plot_trace(result, against="beta"), "valid: 'step', 'seconds'"),
        (lambda: plot_probabilities(result), "annealing does"),
    ]:
        with pytest.raises(InputError, match=words):
            call()
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r'pip install "\.\[plot\]"'):
        plot_trace(result)
