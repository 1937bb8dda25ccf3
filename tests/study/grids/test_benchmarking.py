import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

import fastbn
from fastbn import Cpdag, Dag, InputError
from fastbn.search.methods import METHODS
from fastbn.study.grids.benchmarking import _by_sample
from fastbn.study.grids.grid import load_grid
from fastbn.study.grids.noise import Noise
from fastbn.study.grids.records import SHARES, Trial
from fastbn.study.grids.samples import disguise, draw_sample

ASIA = fastbn.load_network("asia")
EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"


def empty(data, constraints, seed):
    return Dag(data.columns)


def test_every_figure_can_be_worked_out_again_from_the_arcs(grid, run):
    frame = run(grid)
    expected_runs = list(product([1, 2], [100, 300], ["hill-climb", "ordered"]))
    assert list(zip(frame["seed"], frame["rows"], frame["label"], strict=True)) == expected_runs
    assert frame["error"].isna().all()
    assert frame["hamming"].dtype == np.int64
    held_out = ASIA.sample(100, seed=2**32)
    for row in frame.itertuples():
        dag, data = Dag(ASIA.dag.nodes, row.arcs), ASIA.sample(row.rows, seed=row.seed)
        errors = fastbn.compare(dag, ASIA)
        assert row.n_arcs == len(dag.arcs) > 0
        assert [row.added, row.missing, row.reversed] == [
            len(errors.added),
            len(errors.missing),
            len(errors.reversed),
        ]
        for name in ("hamming", "cpdag_shd", "sid", *SHARES):
            assert getattr(row, name) == getattr(errors, name)
        assert row.bic == pytest.approx(fastbn.score(dag, data, "bic"))
        assert row.k2 == pytest.approx(fastbn.score(dag, data, "k2"))
        assert row.kullback == pytest.approx(fastbn.kullback(dag, data))
        assert row.held_out_log_likelihood == pytest.approx(
            fastbn.fit(dag, data).log_likelihood(held_out).mean()
        )
        if row.label == "ordered":
            assert row.g == pytest.approx(fastbn.discrepancy(dag, data, order=row.order))
            assert all(row.order.index(a) < row.order.index(b) for a, b in ASIA.dag.arcs + row.arcs)
        else:
            assert np.isnan(row.g)
        assert row.seconds > 0
        assert row.version == fastbn.__version__


def test_every_built_in_method_is_an_entry(grid, run):
    targeted = [name for name, method in METHODS.items() if "target" in method.__dataclass_fields__]
    methods = [{"name": name, "target": "either"} if name in targeted else name for name in METHODS]
    frame = run(grid | {"rows": [500], "seeds": [1], "methods": methods})
    assert frame["error"].dropna().tolist() == []
    assert frame["method"].tolist() == list(METHODS)
    assert (frame["n_arcs"] >= 3).all()


def test_scores_on_one_fixed_table(grid, run, tmp_path):
    table = ASIA.sample(500, seed=2**32 + 1)
    table.to_csv(tmp_path / "fixed.csv", index=False)
    for evaluation in (500, table, tmp_path / "fixed.csv"):
        for row in run(grid | {"evaluation": evaluation, "held_out_rows": 0, "rows": [100]}).itertuples():
            assert row.bic == pytest.approx(fastbn.score(Dag(ASIA.dag.nodes, row.arcs), table, "bic"))
            assert np.isnan(row.held_out_log_likelihood)


def test_methods_see_one_sample_but_not_each_others_cache_or_changes(grid, run):
    seen = []

    def spy(data, constraints, seed):
        seen.append((data.columns, data.codes.copy(), data.engine, data.engine.cache.any()))
        data.codes.fill(0)
        return Dag(data.columns)

    methods = ["hill-climb", {"name": spy, "label": "first"}, {"name": spy, "label": "second"}]
    frame = run(grid | {"seeds": [1], "methods": methods})
    columns, codes, engines, cached = zip(*seen, strict=True)
    assert len(set(columns)) == 1
    assert not set(columns[0]) & set(ASIA.dag.nodes)
    assert [part.shape[1] for part in codes] == [100, 100, 300, 300]
    assert codes[0].any()
    assert all((part == codes[3][:, : part.shape[1]]).all() for part in codes)
    assert len(set(map(id, engines))) == 4
    assert not any(cached)
    assert frame["bic"][1] == pytest.approx(fastbn.score(Dag(ASIA.dag.nodes), ASIA.sample(100, seed=1)))


def test_a_run_is_the_same_in_any_grid(grid, run):
    whole = run(grid).query("rows == 100 and seed == 2")
    alone = run(grid | {"rows": [100], "seeds": [2]})
    assert whole[["arcs", "bic"]].to_numpy().tolist() == alone[["arcs", "bic"]].to_numpy().tolist()


def test_neither_names_nor_positions_leak_the_order(grid):
    truth = load_grid(grid).truths["asia"]
    samples = [draw_sample(truth, 1, seed) for seed in range(60)]
    by_name, by_place = [], []
    for sample in samples:
        place, alias = disguise(sample, 1, Noise(), None).columns.index, sample.alias
        by_name += [alias[a] < alias[b] for a, b in ASIA.dag.arcs]
        by_place += [place(alias[a]) < place(alias[b]) for a, b in ASIA.dag.arcs]
    assert np.mean(by_name) == pytest.approx(0.5, abs=0.08)
    assert np.mean(by_place) == pytest.approx(0.5, abs=0.08)
    assert len({tuple(sample.order) for sample in samples}) > 10


def test_settings_name_nodes_by_their_true_names(grid, run):
    order = list(ASIA.dag.topological_order())
    methods = [
        {"name": "hill-climb", "required": [["dysp", "asia"]], "allowed": []},
        {"name": "hill-climb", "start": [["xray", "smoke"]], "max_steps": 0},
        {"name": "hill-climb", "max_parents": 0},
        {"name": "hill-climb", "order": order},
    ]
    frame = run(grid | {"rows": [100], "seeds": [1], "methods": methods})
    assert frame["arcs"].tolist()[:3] == [(("dysp", "asia"),), (("xray", "smoke"),), ()]
    assert frame["order"][3] == tuple(order)


def test_names_that_json_lacks_are_recorded_as_text(grid, run, tmp_path):
    tables = {1: [0.5, 0.5], ("x", 2): [[1, 0], [0, 1]]}
    network = fastbn.Network(Dag(tables, [(1, ("x", 2))]), dict.fromkeys(tables, "ab"), tables)
    grid |= {"networks": [network], "rows": [100], "seeds": [1], "methods": grid["methods"][1:]}
    for _ in ("run", "read back"):
        assert run(grid, tmp_path / "out.jsonl")["arcs"].tolist() == [((1, "('x', 2)"),)]


def test_failures_are_recorded_and_the_rest_go_on(grid, run):
    methods = [
        {"name": lambda *_: 1 / 0, "label": "raises"},
        {"name": lambda *_: sys.exit("bye"), "label": "exits"},
        {"name": lambda *_: Dag(["v0"]), "label": "partial"},
        empty,
    ]
    frame = run(grid | {"rows": [100], "seeds": [1], "methods": methods})
    assert frame["error"].tolist()[:2] == ["ZeroDivisionError: division by zero", "SystemExit: bye"]
    assert "lacks the columns" in frame["error"][2]
    assert frame["hamming"].isna().tolist() == [True, True, True, False]
    assert frame["missing"][3] == 8


def test_a_graph_too_dense_to_fit_or_against_its_order_keeps_its_other_figures(grid, run):
    def complete(data, constraints, seed):
        return Dag(data.columns, combinations(constraints.order[::-1], 2))

    methods = [{"name": complete, "order": "true"}]
    (row,) = run(grid | {"networks": ["alarm"], "rows": [50], "seeds": [1], "methods": methods}).itertuples()
    assert row.reversed == 46
    assert np.isnan([row.g, row.held_out_log_likelihood]).all()


def test_progress_counts_the_runs(grid, run):
    seen = []
    run(grid, progress=seen.append)
    assert [progress.fraction for progress in seen] == [done / 8 for done in range(9)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "workers"),
        ({"executor": 4}, "Executor"),
        ({"executor": ThreadPoolExecutor(1), "workers": 2}, "either workers or an executor"),
    ],
)
def test_bad_options(grid, options, message):
    with pytest.raises(InputError, match=message):
        fastbn.benchmark(grid, **options)


def test_local_workers_keep_to_their_samples_until_the_end():
    missing = [Trial("asia", rows, seed, "k2") for seed in (1, 2, 3) for rows in (10, 20, 30)]
    finished = []
    queue = _by_sample(missing, finished)
    done = [[next(queue)], [next(queue)]]
    for worker in (0, 1, 1, 0, 1, 0, 1):
        finished.append(done[worker][-1])
        done[worker].append(next(queue))
    assert [[run.seed for run in own] for own in done] == [[1, 1, 1, 3], [2, 2, 2, 3, 3]]
    assert sorted(done[0] + done[1]) == sorted(missing)
    assert next(queue, None) is None


@pytest.fixture
def once(grid, run):
    """The runs of some methods on one sample."""
    return lambda *methods, **keys: run(grid | {"rows": [2000], "seeds": [1], "methods": methods} | keys)


def test_a_users_class_is_judged_as_given(once):
    def skeleton(data, constraints, seed):
        return Cpdag(data.columns, edges=fastbn.learn(data, "hill-climb").dag.arcs)

    def its_class(data, constraints, seed):
        return fastbn.learn(data, "hill-climb").dag.cpdag()

    plain, bare, whole = once("hill-climb", skeleton, its_class).itertuples()
    assert bare.cpdag_shd == fastbn.compare(Cpdag(ASIA.dag.nodes, edges=plain.arcs), ASIA).cpdag_shd
    assert (bare.f1, bare.arrow_recall, bare.n_arcs, bare.arcs) == (plain.f1, 0, plain.n_arcs, None)
    assert bare.cpdag == {"arcs": (), "edges": plain.arcs}
    assert np.isnan([bare.hamming, bare.reversed, bare.sid, bare.bic, whole.sid, whole.k2]).all()
    assert (whole.cpdag_shd, whole.bic) == (plain.cpdag_shd, pytest.approx(plain.bic))


def test_the_settings_used_the_notes_and_pcs_pattern_are_recorded(once):
    pc, benedict = once("pc", "benedict-step").itertuples()
    errors = fastbn.compare(Cpdag(ASIA.dag.nodes, **pc.cpdag), ASIA)
    assert (pc.cpdag_shd, pc.arrow_f1) == (errors.cpdag_shd, errors.arrow_f1)
    assert pc.hamming == fastbn.compare(Dag(ASIA.dag.nodes, pc.arcs), ASIA).hamming
    alone = fastbn.learn(ASIA.sample(2000, seed=1), "benedict-step")
    assert benedict.given_settings["alpha"] is None
    assert benedict.settings["alpha"] == alone.method.alpha > 0
    assert benedict.notes == alone.notes != ()


def test_messages_use_the_true_names(once):
    (error,) = once({"name": lambda data, *_: Dag(data.columns[1:]), "label": "x"})["error"]
    assert error.rpartition(" ")[2].strip("'") in ASIA.dag.nodes


def test_constraints_do_not_direct_the_class_that_is_judged(once):
    (row,) = once({"name": "hill-climb", "required": ASIA.dag.arcs, "allowed": []}).itertuples()
    assert (row.cpdag_shd, row.arrow_precision) == (0, 1)


def test_an_overrun_is_marked_and_processor_time_counts_work_not_waiting(once):
    def waits(data, constraints, seed):
        time.sleep(0.3)
        return Dag(data.columns)

    def delegates(data, constraints, seed):
        subprocess.run(
            [sys.executable, "-c", "import time\nwhile time.process_time() < 0.2: pass"], check=True
        )
        return Dag(data.columns)

    waiting, working = once(
        {"name": waits, "time_limit": 0.1}, {"name": delegates, "time_limit": 999}
    ).itertuples()
    assert (waiting.stopped, working.stopped) == ("time limit", "converged")
    assert waiting.cpu_seconds < working.cpu_seconds > 0.15


def test_a_sweep_reaches_the_method(once):
    seen = []

    def mine(data, constraints, seed, depth=1, *, width=1, max_parents=None):
        seen.append((depth, width, max_parents, constraints.max_parents))
        return Dag(data.columns)

    own = {"name": mine, "label": "mine", "width": 5, "sweep": {"depth": [2, 3], "max_parents": [1]}}
    frame = once(own, {"name": "hill-climb", "sweep": {"max_steps": [1, 2]}})
    assert seen == [(2, 5, 1, 1), (3, 5, 1, 1)]
    assert frame["n_arcs"].tolist() == [0, 0, 1, 2]
    assert frame["label"][[1, 3]].tolist() == ["mine (depth=3, max_parents=1)", "hill-climb (max_steps=2)"]
    assert frame["settings"][1]["depth"] == frame["sweep"][1]["depth"] == 3


def test_sid_of_a_large_network_waits_until_it_is_asked_for(grid, run, tmp_path):
    network = fastbn.random_network(101, seed=1)
    grid |= {"networks": [network], "rows": [20], "seeds": [1], "methods": [empty], "held_out_rows": 0}
    assert run(grid, tmp_path / "out.jsonl")["sid"].isna().all()
    expected = fastbn.compare(Dag(network.dag.nodes), network).sid
    for output in (None, tmp_path / "out.jsonl"):
        assert run(grid | {"measures": ["sid"]}, output)["sid"].tolist() == [expected]


def test_the_example_with_pyagrum(run, folder, monkeypatch):
    pytest.importorskip("pyagrum")
    monkeypatch.chdir(EXAMPLES)
    frame = run("pyagrum.toml")
    assert frame["error"].dropna().tolist() == []
    large = frame.query("rows == 5000").groupby("label")
    assert len(large) == 4
    assert large["f1"].mean().min() > 0.7
    assert large["sid"].count().tolist() == [5, 5, 5, 0]


def test_the_papers_grid_has_every_method_that_can_run():
    grid = load_grid(tomllib.loads((EXAMPLES / "paper.toml").read_text()))
    assert {entry.name for entry in grid.entries.values()} == METHODS.keys() - {"exact", "naive-bayes", "tan"}
