from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from fastbn import Dag, InputError, Network, random_network
from tests.naive.networks import joint, with_evidence


def questions(network, count, seed):
    """Targets, evidence and settings, which may overlap. The evidence is possible, and holds lists."""
    rng, nodes = np.random.default_rng(seed), network.dag.nodes

    def some(least, most):
        return [nodes[i] for i in rng.permutation(len(nodes))[: rng.integers(least, most + 1)]]

    for _ in range(count):
        do = {node: network.states[node][rng.integers(len(network.states[node]))] for node in some(0, 2)}
        row = network.do(do).sample(1, seed=int(rng.integers(1000))).iloc[0]
        lists = {n: [s for s in network.states[n] if s == row[n] or rng.random() < 0.4] for n in some(0, 3)}
        yield some(1, 3), {node: row[node] for node in some(0, 3)} | lists, do


@pytest.mark.parametrize("seed", range(6))
def test_queries_and_marginals_equal_enumeration(asia, seed):
    network = random_network(6, degree=seed * 0.8, states=(2, 3), seed=seed) if seed else asia
    for targets, evidence, do in questions(network, 15, seed):
        full = joint(network, do)
        expected = with_evidence(network, full, targets, evidence)
        answer = network.query(targets, evidence, do=do)
        assert answer.to_numpy() == pytest.approx(expected.ravel() / expected.sum(), abs=1e-12)
        assert answer.index.names == targets
        assert pd.MultiIndex.from_frame(answer.index.to_frame()).tolist() == list(
            product(*(network.states[target] for target in targets))
        )
        marginals = network.marginals(evidence, do=do)
        assert tuple(marginals) == network.dag.nodes
        for node, found in marginals.items():
            expected = with_evidence(network, full, node, evidence)
            assert found.to_numpy() == pytest.approx(expected / expected.sum(), abs=1e-12)
            assert (found.name, tuple(found.index)) == (node, network.states[node])


def test_queries_and_marginals_of_alarm_equal_pyagrums(alarm, tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    alarm.save(tmp_path / "n.bif")
    for targets, evidence, do in questions(alarm, 12, 0):
        theirs = pyagrum.loadBN(str(tmp_path / "n.bif"))
        for node, state in do.items():
            for parent in alarm.dag.parents(node):
                theirs.eraseArc(parent, node)
            theirs.cpt(node).fillWith([float(label == state) for label in alarm.states[node]])
        engine = pyagrum.LazyPropagation(theirs)
        lists = {node: state if isinstance(state, list) else [state] for node, state in evidence.items()}
        engine.setEvidence({n: [float(s in own) for s in alarm.states[n]] for n, own in lists.items()})
        engine.addJointTarget(set(targets))
        expected = engine.jointPosterior(set(targets)).reorganize(targets[::-1]).toarray().ravel()
        assert alarm.query(targets, evidence, do=do).to_numpy() == pytest.approx(expected, abs=1e-6)
        engine.addAllTargets()
        for node, found in alarm.marginals(evidence, do=do).items():
            assert found.to_numpy() == pytest.approx(engine.posterior(node).toarray(), abs=1e-6)


def test_setting_is_not_seeing(asia):
    assert asia.query("smoke", {"lung": "yes"})["yes"] == pytest.approx(10 / 11)
    assert asia.query("smoke", do={"lung": "yes"})["yes"] == pytest.approx(0.5)
    cut = asia.do({"lung": "yes"})
    assert set(asia.dag.arcs) - set(cut.dag.arcs) == {("smoke", "lung")}
    assert set(cut.sample(50, seed=0)["either"]) == {"yes"}


def test_a_tuple_is_a_name_or_label_where_there_is_one(odd):
    assert odd.query(("a", 1), {("a", 1): (1, 0)}).tolist() == [0, 1]
    assert odd.query(("a", 1), {("a", 1): [(1, 0), (0, 1)]}).equals(odd.query(("a", 1)))
    assert odd.query((3, "größe"), {"größe": (10, 3)}).equals(odd.query([3, "größe"], {"größe": {10, 3}}))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda asia: asia.query([]), "one or more different nodes"),
        (lambda asia: asia.query(["lung", "lung"]), "one or more different nodes"),
        (lambda asia: asia.query("lung", {"smoke": []}), "must list some of 'yes', 'no'"),
        (lambda asia: asia.query("lung", {"smoke": ["yes", "often"]}), "'often'"),
        (lambda asia: asia.query("lung", do={"smoke": ["yes", "no"]}), "to one of 'yes', 'no'"),
        (lambda asia: asia.query("lung", do={"smoke": None}), "to one of 'yes', 'no'"),
        (lambda asia: asia.do("smoke"), "mapping"),
        (lambda asia: asia.query("lung", {"smoke": "yes"}, do={"smoke": "no"}), "impossible"),
        (lambda asia: asia.marginals({"tub": "yes", "either": ["no"]}), "impossible"),
        (lambda asia: asia.marginals(evidense={}), "did you mean 'evidence'"),
    ],
)
def test_mistakes_are_named(asia, ask, message):
    with pytest.raises(InputError, match=message):
        ask(asia)


def test_marginals_go_node_by_node_where_one_tree_is_too_large():
    pairs = list(combinations(range(30), 2))
    tables = dict.fromkeys(range(30), (0.5, 0.5)) | dict.fromkeys(pairs, ((1, 0), (1, 0), (1, 0), (0, 1)))
    dag = Dag(tables, [(parent, pair) for pair in pairs for parent in pair])
    found = Network(dag, dict.fromkeys(tables, (0, 1)), tables).marginals({0: 1})
    assert found[0, 1].tolist() == pytest.approx([0.5, 0.5])
    assert found[1, 2].tolist() == pytest.approx([0.75, 0.25])
