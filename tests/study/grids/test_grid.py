from functools import partial

import numpy as np
import pytest

import fastbn
from fastbn import InputError
from fastbn.study.grids.grid import load_grid

TWO_COLUMNS = {"a": ["x", "y", "x"], "b": ["x", "y", "y"]}
TOML = """
networks = ["asia", "nets/größe.bif", { nodes = 6, states = [2, 3], label = "small" }]
rows = [100]
seeds = [1, 2]

[[methods]]
name = "hill-climb"
order = true
score = "bdeu"
sample_size = 10
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it_with_paths_from_its_own_folder(tmp_path, encoding):
    (tmp_path / "nets").mkdir()
    fastbn.random_network(4).save(tmp_path / "nets/größe.bif")
    (tmp_path / "grid.toml").write_text(TOML, encoding, newline="\r\n")
    grid = load_grid(tmp_path / "grid.toml")
    sizes = {label: len(truth.graph.nodes) for label, truth in grid.truths.items()}
    assert sizes == {"asia": 8, "nets/größe.bif": 4, "small": 6}
    (entry,) = grid.entries.values()
    assert entry.label == "hill-climb (order=true, sample_size=10, score=bdeu)"
    assert entry.method == fastbn.HillClimb(fastbn.BDeu(10))
    assert entry.true_order
    assert len(list(grid.runs())) == 6


def test_a_mapping_takes_objects_and_ranges():
    network = fastbn.random_network(4)
    grid = load_grid(
        {
            "networks": [network, {"network": network, "label": "mine"}, {"nodes": 5, "seed": 3}],
            "rows": np.array([10, 20]),
            "seeds": range(3),
            "methods": ["tabu", fastbn.K2, fastbn.Tabu(patience=5), {"name": abs, "max_parents": 2}],
        }
    )
    assert list(grid.truths)[1:] == ["mine", "random (nodes=5, seed=3)"]
    assert list(grid.entries) == ["tabu", "k2", "tabu (patience=5)", "builtins:abs (max_parents=2)"]
    assert [type(value) for value in next(grid.runs())] == [str, int, int, str, str]


def test_the_arguments_of_a_partial_are_settings(grid):
    def settings(digits):
        return (
            load_grid(grid | {"methods": [{"name": partial(round, ndigits=digits), "label": "x"}]})
            .entries["x"]
            .settings
        )

    assert settings(1) == settings(1) != settings(2)


def test_a_sweep_is_crossed_and_labelled_as_its_entries_would_be_by_hand(grid):
    sweep = {"sample_size": np.array([1, 10]), "start": [[], [["asia", "tub"]]]}
    entries = load_grid(grid | method(score="bdeu", sweep=sweep)).entries
    assert [(entry.method.score.sample_size, len(entry.method.start)) for entry in entries.values()] == [
        (1, 0),
        (1, 1),
        (10, 0),
        (10, 1),
    ]
    assert list(entries)[1] == "hill-climb (sample_size=1, score=bdeu, start=#2)"
    swept, typed = (
        load_grid(grid | method(**keys)) for keys in ({"sweep": {"restarts": [2]}}, {"restarts": 2})
    )
    assert list(swept.entries) == list(typed.entries)


def method(**keys):
    return {"methods": [{"name": "hill-climb"} | keys]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": [1]}, "unknown key of a grid: 'seed'.*did you mean 'seeds'"),
        ({"networks": []}, "one or more networks"),
        ({"rows": []}, "one or more rows"),
        ({"methods": None}, "one or more methods"),
        ({"seeds": 20}, "one or more seeds"),
        ({"seeds": range(10**9)}, "over the limit"),
        ({"seeds": [1, 1]}, "seeds has 1 more than once"),
        ({"seeds": [-1]}, "each of seeds"),
        ({"rows": [100, 100]}, "rows has 100 more than once"),
        ({"rows": [0]}, "each of rows"),
        ({"rows": ["100"]}, "each of rows"),
        ({"rows": [10**9]}, "each of rows"),
        ({"held_out_rows": -1}, "held_out_rows"),
        ({"evaluation": True}, "evaluation"),
        ({"evaluation": "absent.csv"}, "absent.csv"),
        ({"evaluation": {"asia": ["yes"]}}, "evaluation table does not suit 'asia'"),
        ({"networks": ["alram"]}, "'alram'.*did you mean 'alarm'"),
        ({"networks": ["absent.bif"]}, "absent.bif"),
        ({"networks": [5]}, "a network is a name"),
        ({"networks": ["asia", "Asia"]}, "networks has 'asia' more than once"),
        ({"networks": [{"nodes": 5, "degre": 1}]}, "'degre'.*did you mean 'degree'"),
        ({"networks": [{"degree": 1}]}, "nodes"),
        ({"networks": [{"nodes": 5, "seed": None}]}, "seed"),
        ({"methods": ["tabu", {"name": "k2", "label": "tabu"}]}, "methods has 'tabu' more than once"),
        ({"methods": [{"label": "x"}]}, "needs a name"),
        (method(name="hillclimb"), "did you mean 'hill-climb'"),
        (method(name=["k2"]), "unknown method"),
        (method(name="absent_module:f"), "cannot import 'absent_module:f'"),
        (method(name="math:pi"), "not a function"),
        (method(name="math:sin", alpha=1), "unknown setting of math:sin: 'alpha'"),
        (method(name="pc", max_parents=2), "max_parents"),
        (method(seeds=[1]), "unknown setting of hill-climb: 'seeds'"),
        (method(max_parent=1), "did you mean 'max_parents'"),
        (method(restarts=-1), "restarts"),
        (method(score="bik"), "did you mean 'bic'"),
        (method(sample_size=10), "bdeu"),
        (method(label=3), "label"),
        (method(time_limit=0), "time_limit"),
        (method(order="yes"), 'order must be "true"'),
        (method(order=["asia"]), "does not suit 'asia': the order omits"),
        (method(required=[["asia", "tubb"]]), "'tubb'.*did you mean 'tub'"),
        (method(start=[["asia", "tubb"]]), "'tubb'"),
        (method(required=[["asia", "tub"]], max_parents=0), "max_parents"),
        ({"measures": ["f1", "sdi"]}, "unknown measure 'sdi'.*did you mean 'sid'"),
        ({"measures": ["work.tabels"]}, "did you mean 'work.tables'"),
        ({"noise": [{"gap": 0.1}]}, "unknown kind of noise 'gap'.*did you mean 'gaps'"),
        ({"noise": [0.1]}, "each of noise is a table"),
        ({"noise": []}, "one or more noise"),
        ({"noise": [{"mislabel": 5}]}, "mislabel must be"),
        ({"noise": [{"gaps": 1}]}, "every cell"),
        ({"noise": [{}, {"gaps": 0}]}, "noise has 'none' more than once"),
        ({"tables": ["a.csv"]}, "needs a table and its true graph"),
        ({"tables": [{"table": "absent.csv", "truth": "asia"}]}, "absent.csv"),
        ({"tables": [{"table": TWO_COLUMNS, "truth": "asia"}]}, "the true graph has 'asia'"),
        ({"tables": [{"table": TWO_COLUMNS, "truth": fastbn.Dag("a")}]}, "lacks the table's 'b'"),
        ({"tables": [{"table": TWO_COLUMNS, "truth": "asia", "lable": "x"}]}, "'lable'"),
        (method(sweep={"restart": [1]}), "to sweep in hill-climb: 'restart'.*did you mean 'restarts'"),
        (method(sweep={"label": ["a", "b"]}), "to sweep in hill-climb: 'label'"),
        (method(name=lambda data, constraints, seed, depth: 0, sweep={"dept": [1]}), "did you mean 'depth'"),
        (method(name=lambda data, constraints, seed: 0, sweep={"seed": [1]}), "to sweep in .*'seed'"),
        (method(sweep=["restarts"]), "a sweep is a table"),
        (method(sweep={"restarts": 3}), "one or more values for 'restarts'"),
        (method(sweep={"restarts": [1, -1]}), "restarts must be"),
        (method(sweep={"restarts": [1, 1]}), "more than once"),
        (method(sweep={"restarts": range(10**9)}), "over the limit"),
        (method(restarts=1, sweep={"restarts": [2]}), "both set and swept"),
        (method(missing="unkown"), "did you mean 'unknown'"),
    ],
)
def test_a_bad_grid_is_refused_by_name_before_anything_is_written(grid, folder, change, message):
    with pytest.raises(InputError, match=message) as refusal:
        fastbn.benchmark(grid | change, "out.jsonl")
    assert "\n" not in str(refusal.value)
    assert not (folder / "out.jsonl").exists()


@pytest.mark.parametrize(
    ("text", "message"), [("rows = [1", "not valid TOML"), ("", "empty"), ("a = 1", "'a'")]
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "grid.toml").write_text(text)
    with pytest.raises(InputError, match=f"grid.toml.*{message}"):
        load_grid(tmp_path / "grid.toml")
