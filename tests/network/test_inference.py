from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from fastbn import Dag, Dataset, InputError, Network, load_network, random_network
from tests.naive.networks import joint, with_evidence


def cases(network, count, seed, most=8):
    """Targets, each with evidence that is possible."""
    rng, nodes = np.random.default_rng(seed), network.dag.nodes
    for _, row in network.sample(count, seed=seed).iterrows():
        target, *observed = (nodes[i] for i in rng.permutation(len(nodes))[: rng.integers(1, most + 2)])
        yield target, {node: row[node] for node in observed}


def binary(arcs, tables):
    return Network(Dag(tables, arcs), dict.fromkeys(tables, (0, 1)), tables)


@pytest.mark.parametrize("seed", range(8))
def test_posteriors_equal_enumeration(asia, seed):
    network = random_network(7, degree=seed / 2, states=(2, 4), seed=seed) if seed else asia
    full = joint(network)
    for target, evidence in cases(network, 30, seed):
        expected = with_evidence(network, full, target, evidence)
        answer = network.query(target, evidence)
        assert answer.to_numpy() == pytest.approx(expected / expected.sum(), abs=1e-12)
        assert tuple(answer.index) == network.states[target]


@pytest.mark.parametrize("name", ["alarm", "insurance", "hailfinder"])
def test_posteriors_equal_pyagrums(shared, tmp_path, name):
    pyagrum = pytest.importorskip("pyagrum")
    network = load_network(shared / "networks" / f"{name}.bif.gz")
    network.save(tmp_path / "n.bif")
    theirs = pyagrum.loadBN(str(tmp_path / "n.bif"))
    for target, evidence in cases(network, 30, 0, most=15):
        codes = {node: network.states[node].index(state) for node, state in evidence.items()}
        expected = pyagrum.getPosterior(theirs, target=target, evs=codes).toarray()
        assert network.query(target, evidence).to_numpy() == pytest.approx(expected, abs=1e-6)


def test_opposed_evidence_does_not_underflow():
    signs = range(2_001)
    tables = {"class": [0.5, 0.5], **dict.fromkeys(signs, ((0.99, 0.01), (0.01, 0.99)))}
    network = binary([("class", sign) for sign in signs], tables)
    evidence = {sign: int(sign >= 1_000) for sign in signs}
    assert network.query("class", evidence).tolist() == pytest.approx([0.01, 0.99])
    assert network.log_likelihood(pd.DataFrame([{**evidence, "class": None}])).item() == pytest.approx(
        np.log(0.5) + 1_000 * np.log(0.99 * 0.01)
    )


def test_evidence_on_the_target_and_gaps(asia):
    assert asia.query("lung", {"lung": "no"}).tolist() == [0, 1]
    for gap in (None, np.nan, pd.NA):
        assert asia.query("lung", {"smoke": gap}).equals(asia.query("lung"))


@pytest.mark.parametrize("target", ["asia", "smoke", "xray", "either"])
def test_impossible_evidence_says_so_wherever_it_lies(asia, target):
    with pytest.raises(InputError, match="impossible"):
        asia.query(target, {"tub": "yes", "lung": "no", "either": "no"})


def test_unknown_names_give_the_valid_ones(asia):
    with pytest.raises(InputError, match=r"unknown node 'lungs' .*'smoke'.*did you mean 'lung'"):
        asia.query("lungs")
    with pytest.raises(InputError, match="unknown node 'smokes'"):
        asia.query("lung", {"smokes": "yes"})
    with pytest.raises(InputError, match=r"'maybe'.*'yes', 'no'"):
        asia.query("lung", {"smoke": "maybe"})
    with pytest.raises(InputError, match="mapping"):
        asia.query("lung", ["smoke"])


def test_a_query_too_large_is_refused_unless_pruning_avoids_it():
    pairs = list(combinations(range(40), 2))
    tables = dict.fromkeys([*range(40), "apart"], (0.3, 0.7)) | dict.fromkeys(pairs, ((0.2, 0.8),) * 4)
    network = binary([(parent, pair) for pair in pairs for parent in pair], tables)
    evidence = dict.fromkeys(pairs, 1)
    with pytest.raises(InputError, match="at least 1,099,511,627,776 numbers"):
        network.query(0, evidence)
    assert network.query(pairs[0]).tolist() == pytest.approx([0.2, 0.8])
    assert network.query("apart", evidence).tolist() == pytest.approx([0.3, 0.7])


@pytest.mark.parametrize(("gaps", "absent"), [(0, 0), (0.3, 0), (0, 25), (0.3, 10), (1, 0)])
def test_predictions_equal_a_query_a_row(alarm, gaps, absent):
    rng = np.random.default_rng(0)
    frame = alarm.sample(100, seed=0).set_axis(range(200, 100, -1))
    frame = frame.mask(rng.random(frame.shape) < gaps).iloc[:, rng.permutation(37)[absent:]]
    rows = frame.drop(columns="VENTLUNG", errors="ignore").iterrows()
    expected = pd.DataFrame({label: alarm.query("VENTLUNG", row) for label, row in rows}).T
    pd.testing.assert_frame_equal(
        alarm.predict(frame, "VENTLUNG", probabilities=True), expected, check_names=False
    )
    assert alarm.predict(frame, "VENTLUNG").to_dict() == expected.idxmax(axis=1).to_dict()


def test_many_rows_go_in_batches(alarm):
    frame = alarm.sample(50, seed=0)[["BP", "HRBP", "EXPCO2", "PRESS"]]
    expected = alarm.predict(frame, "CO", probabilities=True).to_numpy()
    answer = alarm.predict(pd.concat([frame] * 400), "CO", probabilities=True).to_numpy()
    np.testing.assert_allclose(answer, np.tile(expected, (400, 1)))
    assert alarm.predict(frame[:0], "CO").empty


def test_predict_refuses_what_it_cannot_answer(asia):
    frame = pd.DataFrame({"tub": ["no", "yes"], "either": "no"}, index=["ann", "bob"])
    with pytest.raises(InputError, match="probability 0 to the rows at 'bob'"):
        asia.predict(frame, "lung")
    with pytest.raises(InputError, match="no column to predict from"):
        asia.predict(frame.rename(columns=str.upper), "lung")


def test_log_likelihoods_equal_enumeration(asia):
    full, frame = joint(asia), asia.sample(60, seed=0)
    complete = np.log(full[tuple(column.cat.codes for _, column in frame.items())])
    assert asia.log_likelihood(Dataset(frame)).to_numpy() == pytest.approx(complete)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < np.linspace(0, 1, 60)[:, None])
    expected = [with_evidence(asia, full, "asia", row.dropna()).sum() for _, row in frame.iterrows()]
    assert asia.log_likelihood(frame).to_numpy() == pytest.approx(np.log(expected))


def test_log_likelihood_of_impossible_and_partial_rows(asia):
    frame = asia.sample(2, seed=0)
    assert asia.log_likelihood(frame.assign(tub="yes", either="no")).tolist() == [-np.inf] * 2
    with pytest.raises(InputError, match="no column for 'tub'"):
        asia.log_likelihood(frame.drop(columns="tub"))
