import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product

import numpy as np
import pytest

import fastbn
from fastbn import Dag, InputError
from fastbn.study.grids.benchmarking import _by_sample
from fastbn.study.grids.grid import Run
from fastbn.study.grids.samples import draw_sample
from tests.naive.problems import UNTARGETED

ASIA = fastbn.load_network("asia")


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
        assert (row.hamming, row.cpdag_shd) == (errors.hamming, errors.cpdag_shd)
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
    frame = run(grid | {"rows": [500], "seeds": [1], "methods": list(UNTARGETED)})
    assert frame["error"].dropna().tolist() == []
    assert frame["method"].tolist() == list(UNTARGETED)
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


def test_neither_names_nor_positions_leak_the_order():
    samples = [draw_sample(ASIA, 1, seed) for seed in range(60)]
    by_name = [a < b for sample in samples for a, b in sample.truth.arcs]
    by_place = [
        s.disguised.columns.index(a) < s.disguised.columns.index(b) for s in samples for a, b in s.truth.arcs
    ]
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
    missing = [Run("asia", rows, seed, "k2") for seed in (1, 2, 3) for rows in (10, 20, 30)]
    finished = []
    queue = _by_sample(missing, finished)
    done = [[next(queue)], [next(queue)]]
    for worker in (0, 1, 1, 0, 1, 0, 1):
        finished.append(done[worker][-1])
        done[worker].append(next(queue))
    assert [[run.seed for run in own] for own in done] == [[1, 1, 1, 3], [2, 2, 2, 3, 3]]
    assert sorted(done[0] + done[1]) == sorted(missing)
    assert next(queue, None) is None
