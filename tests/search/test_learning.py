"""What holds for every method."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import fastbn
from fastbn import Constraints, Dag, InputError, learn
from tests.naive.graphs import keeps
from tests.naive.problems import UNTARGETED, chain_frame, random_constraints, sampled

pytestmark = pytest.mark.filterwarnings("ignore::fastbn.DataWarning")

T = pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 0, 1, 1]})
# T is too small for a test to find its dependence.
STRONG_T = pd.concat([T] * 10)
SCORED = [
    fastbn.K2,
    fastbn.HillClimb,
    fastbn.Tabu,
    fastbn.Exact,
    fastbn.OrderSearch,
    fastbn.DeterministicAnnealing,
]


def test_random_constraints_are_kept(method):
    @settings(max_examples=20)
    @given(nodes=st.integers(2, 8), seed=st.integers(0, 10_000))
    def check(nodes, seed):
        frame = chain_frame(200, [2, 3, 2, 4, 1, 2, 3, 2][:nodes], seed)
        constraints = random_constraints(range(nodes), np.random.default_rng(seed), None, method.name != "pc")
        if method.name == "chow-liu":
            constraints = replace(
                constraints, required=[*{arc[1]: arc for arc in constraints.required}.values()]
            )
        result = learn(frame, method, constraints=constraints, seed=seed)
        assert result.dag.nodes == tuple(frame)
        assert keeps(constraints, result.dag.arcs)
        if result.score_name == "g":
            assert result.score == pytest.approx(fastbn.discrepancy(result, frame), abs=1e-9)
        else:
            assert result.score == fastbn.score(result, frame, result.score_name)

    check()


@pytest.mark.parametrize("name", ["order-search", "annealing", "tabu"])
@pytest.mark.parametrize("seed", range(3))
def test_constraints_on_more_columns_than_candidate_lists_hold(name, seed):
    dag, frame = sampled(90, 300, seed)
    constraints = random_constraints(dag.nodes, np.random.default_rng(seed))
    assert keeps(constraints, learn(frame, name, constraints=constraints).dag.arcs)


@pytest.mark.parametrize(
    ("fields", "arcs"),
    [
        ({"required": [("A", "B")]}, [("A", "B")]),
        ({"required": [("B", "A")]}, [("B", "A")]),
        ({"forbidden": [("A", "B"), ("B", "A")]}, []),
        ({"forbidden": [("A", "B")]}, [("B", "A")]),
        ({"forbidden": [("B", "A")]}, [("A", "B")]),
        ({"allowed": []}, []),
        ({"allowed": [("B", "A")]}, [("B", "A")]),
        ({"order": ["B", "A"]}, [("B", "A")]),
        ({"tiers": [["B"], ["A"]]}, [("B", "A")]),
    ],
    ids=str,
)
def test_constraints_on_two_columns(method, fields, arcs):
    assert list(learn(STRONG_T, method, constraints=Constraints(**fields)).dag.arcs) == arcs
    assert keeps(Constraints(**fields), learn(T, method, constraints=Constraints(**fields)).dag.arcs)


def test_unrelated_and_constant_columns_are_isolated_nodes(method):
    frame = STRONG_T.assign(C=[0, 1] * 20, D=pd.Categorical([0] * 40, [0, 1]))
    dag = learn(frame, method).dag
    assert dag.nodes == ("A", "B", "C", "D")
    assert list(map(set, dag.arcs)) == [{"A", "B"}]
    required = [("A", "C"), ("D", "B")]
    assert set(required) < set(learn(frame, method, constraints=Constraints(required=required)).dag.arcs)


@pytest.mark.parametrize(("rows", "states"), [(1, [2, 2]), (5, [2]), (5, [1]), (2, [3, 3, 3])])
def test_the_smallest_tables(method, rows, states):
    result = learn(chain_frame(rows, states), method)
    assert len(result.dag.nodes) == len(states)
    assert np.isfinite(result.score)


@pytest.mark.parametrize("ordered", [False, True])
def test_arcs_depend_on_no_order_of_rows_or_columns_nor_on_threads_or_cache(method, ordered, eager_threads):
    dag, frame = sampled(11, 400, 3)
    # Plain text declares no order of states, and a copy makes exact ties.
    frame = frame.astype(str).assign(copy=lambda frame: frame.X2)
    constraints = Constraints(order=["copy", *dag.topological_order()] if ordered else None)
    data = fastbn.Dataset(frame)
    first = learn(data, method, constraints=constraints, seed=4, threads=1)
    assert first.dag.arcs
    shuffled = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    counted = fastbn.Dataset(frame.value_counts().reset_index(), weights="count", cache_bytes=0)
    for other, threads in ((data, 2), (shuffled, 1), (counted, 5)):
        result = learn(other, method, constraints=constraints, seed=4, threads=threads)
        assert (set(result.dag.arcs), result.score) == (set(first.dag.arcs), first.score)


def test_swapping_two_equal_columns_changes_nothing(method):
    for frame in (T, STRONG_T):
        assert learn(frame[["B", "A"]], method).dag.arcs == learn(frame, method).dag.arcs


def arcs_of_every_method():
    frame = chain_frame(200, [2, 3, 2, 2, 3]).astype(str).set_axis(["a", 1, ("b", 2), "c", 2.5], axis=1)
    frame["copy"] = frame["c"]
    constraints = Constraints(tiers=[{"a", "copy"}, {1, 2.5}], forbidden={("a", 1), ("c", 2.5), ("copy", 1)})
    problems = [(STRONG_T, None), (frame, constraints)]
    return [
        repr(learn(data, name, constraints=known).dag.arcs) for data, known in problems for name in UNTARGETED
    ]


def test_the_hash_seed_changes_nothing(pytestconfig):
    here = arcs_of_every_method()
    code = "import json, tests.search.test_learning as t; print(json.dumps(t.arcs_of_every_method()))"
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        output = subprocess.check_output(
            [sys.executable, "-c", code], env=environment, cwd=pytestconfig.rootpath
        )
        assert json.loads(output) == here


def likelihood_less_penalty(counts, n_rows):
    fitted = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    likelihood = (counts * np.log(np.where(counts, fitted, 1))).sum()
    return likelihood - np.log(n_rows) / 2 * counts[:, 1:].size


@pytest.mark.parametrize("kind", SCORED)
def test_a_score_function_does_what_the_built_in_score_does(kind):
    _, frame = sampled(6, 300, 1)
    own, built_in = learn(frame, kind(likelihood_less_penalty)), learn(frame, kind("bic"))
    assert own.score_name == "likelihood_less_penalty"
    assert own.score == pytest.approx(built_in.score)
    assert own.cpdag == built_in.cpdag


@pytest.mark.parametrize("kind", [fastbn.K2, fastbn.HillClimb, fastbn.Tabu, fastbn.Exact])
def test_a_score_function_may_be_positive(kind):
    constraints = Constraints(order=range(4), max_parents=2)
    result = learn(chain_frame(50, [2] * 4), kind(lambda counts, _: len(counts)), constraints=constraints)
    assert result.score == 1 + 2 + 4 + 4


def test_the_users_own_method():
    calls, constraints = [], Constraints(max_parents=1)

    def own(*arguments):
        calls.append(arguments)
        return Dag(["B", "A"], [("B", "A")])

    result = learn(T, own, constraints=constraints, seed=7)
    assert [(data.columns, *rest) for data, *rest in calls] == [(("A", "B"), constraints, 7)]
    assert (result.dag.nodes, result.dag.arcs, result.method) == (("A", "B"), (("B", "A"),), own)
    assert result.score == fastbn.score(result, T)


@pytest.mark.parametrize(
    ("answer", "message"), [(Dag(["A"]), "lacks the columns 'B'"), (Dag("ABC"), "'C'"), (None, "NoneType")]
)
def test_a_wrong_answer_from_the_users_method(answer, message):
    with pytest.raises(InputError, match=message):
        learn(T, lambda *_: answer)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"order": ["A"]}, "omits 'B'"),
        ({"order": ["A", "b"]}, "did you mean 'B'"),
        ({"tiers": [["a"]]}, "did you mean 'A'"),
        ({"required": [("A", "C")]}, "'C'.*left out"),
        ({"forbidden": [("Z", "A")]}, "'Z'"),
        ({"allowed": [("A", "Z")]}, "'Z'"),
    ],
)
def test_constraints_that_do_not_fit_the_table_are_refused_before_any_search(fields, message):
    data, reports = fastbn.Dataset(T.assign(C=T.A), drop=["C"]), []
    for name in UNTARGETED:
        with pytest.raises(InputError, match=message):
            learn(data, name, constraints=Constraints(**fields), progress=reports.append)
    assert not reports


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "hillclimb"}, "did you mean 'hill-climb'"),
        ({"method": 3}, "unknown method"),
        ({"thread": 1}, "did you mean 'threads'"),
        ({"max_parents": 1}, r"Constraints\(max_parents="),
        ({"method": "pc", "alpha": 0.1}, r"PC\(alpha="),
        ({"method": "pc", "constraints": Constraints(max_parents=2)}, "pc cannot honour max_parents"),
        ({"method": fastbn.BenedictStep(pair_weights={("A", "b"): 2})}, "did you mean 'B'"),
        ({"constraints": {"order": ["A", "B"]}}, "Constraints"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"time_limit": -1}, "time_limit"),
        ({"progress": True}, "progress"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message) as refusal:
        learn(T, **options)
    assert "\n" not in str(refusal.value)


def test_a_missing_or_empty_file(tmp_path):
    (tmp_path / "empty.csv").touch()
    for name in ("missing.csv", "empty.csv"):
        with pytest.raises(InputError, match=name):
            learn(tmp_path / name)


def test_a_huge_required_family_hides_no_other_arc(method):
    frame = pd.DataFrame(np.random.default_rng(0).integers(100, size=(3000, 11)), dtype="category")
    frame[11] = frame[12] = np.arange(3000) % 2
    required = [(parent, 10) for parent in range(1 if method.name == "chow-liu" else 10)]
    constraints = Constraints(required=required, allowed=[*required, (11, 12), (12, 11)])
    method = replace(method, score="bic") if hasattr(method, "score") else method
    arcs = set(learn(frame, method, constraints=constraints).dag.arcs) - set(required)
    assert arcs in ({(11, 12)}, {(12, 11)})


def test_a_result_points_to_fit():
    with pytest.raises(AttributeError, match=r"fastbn\.fit"):
        learn(T, "hill-climb").query("A")
