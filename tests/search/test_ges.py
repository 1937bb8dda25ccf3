from functools import cache
from itertools import permutations

import numpy as np
import pytest

import fastbn
from fastbn import GES, Constraints, Dag, InputError, learn
from fastbn.search.ges.member import Member
from tests.naive.graphs import is_acyclic, keeps
from tests.naive.problems import chain_frame, random_arcs, random_constraints, sampled


def members(arcs, fixed):
    """The graphs that reversing covered arcs leads to, of which those that keep the fixed arcs."""
    found = [frozenset(arcs)]
    for graph in found:
        for a, b in graph:
            covered = {p for p, c in graph if c == b} == {a} | {p for p, c in graph if c == a}
            if covered and (other := graph ^ {(a, b), (b, a)}) not in found:
                found.append(other)
    return [graph for graph in found if all(arc in graph for arc in arcs if fixed(*arc))]


def parents_of(node, arcs):
    return tuple(sorted(parent for parent, child in arcs if child == node))


def arcs_of(member):
    return frozenset((parent, child) for child, own in member.parents.items() for parent in own)


@pytest.mark.parametrize("seed", range(10))
def test_a_member_knows_each_nodes_families_and_can_take_them(seed):
    random, nodes = np.random.default_rng(seed), range(6)
    pairs = {frozenset(arc) for arc in random_arcs(nodes, 0.25 * (seed % 2), random)}
    member = Member([[]] * 6, lambda *arc: frozenset(arc) in pairs)
    for _ in range(30):
        arc, before = tuple(random.permutation(6)[:2].tolist()), [set(member.families(n)) for n in nodes]
        if not is_acyclic(arcs_of(member) ^ {arc}):
            continue
        changed, graphs = member.toggle([arc]), members(arcs_of(member), member.fixed)
        for node in nodes:
            assert set(member.families(node)) == {(node, parents_of(node, graph)) for graph in graphs}
            assert node in changed or set(member.families(node)) == before[node]
        families = list(member.families(arc[0]))
        family = families[random.integers(len(families))]
        assert member.take(family)
        assert arcs_of(member) in graphs
        assert parents_of(arc[0], arcs_of(member)) == family.parents


def plain_search(data, score, constraints):
    """The score at which adding arcs, then removing them, ends."""
    fixed = constraints.one_way(data.columns)
    family_score = cache(lambda *family: fastbn.family_scores(data, [family], score)[0])

    def total(arcs):
        return sum(family_score(node, parents_of(node, arcs)) for node in data.columns)

    arcs = frozenset(constraints.required)
    for step in (1, -1):
        while True:
            near = (graph ^ {arc} for graph in members(arcs, fixed) for arc in permutations(data.columns, 2))
            legal = [graph for graph in near if len(graph) == len(arcs) + step and keeps(constraints, graph)]
            if total(best := max(legal, key=total, default=arcs)) < total(arcs) + 1e-7:
                break
            arcs = best
    return total(arcs)


@pytest.mark.parametrize("seed", range(24))
def test_each_step_is_the_best_over_all_graphs_of_the_class(seed):
    data, score = fastbn.Dataset(sampled(6, 600, seed, degree=3)[1]), ["bic", "aic", "bdeu", "qnml"][seed % 4]
    constraints = Constraints(max_parents=2 if seed % 3 == 0 else None)
    plain = learn(data, GES(score, turning=False), constraints=constraints)
    assert plain.score == pytest.approx(plain_search(data, score, constraints), abs=1e-6)
    assert learn(data, GES(score), constraints=constraints).score >= plain.score - 1e-6


def test_every_move_gains_what_the_trace_says_and_turning_can_gain():
    actions = set()
    for seed in range(24):
        dag, frame = sampled(12, 1000, seed, degree=4)
        known = random_constraints(dag.nodes, np.random.default_rng(seed)) if seed % 2 else Constraints()
        result = learn(frame, "ges", constraints=known)
        assert keeps(known, result.dag.arcs)
        assert result.trace.score.is_monotonic_increasing
        assert result.trace.score.iloc[-1] == pytest.approx(result.score, abs=1e-6)
        actions.update(result.trace.action)
    assert actions == {"start", "add", "remove", "reverse"}


def test_a_large_sample_gives_the_true_class():
    asia = fastbn.load_network("asia")
    assert learn(asia.sample(200_000, seed=0), "ges").cpdag == asia.dag.cpdag()


def test_it_reaches_andreys_score():
    pytest.importorskip("andrey")
    from benchmarks.suite.support import problems, rivals

    problem = problems.sampled("insurance", 1000)
    theirs = fastbn.score(rivals.RIVALS["andrey"].learn(problem), problem.frame)
    assert learn(problem.frame, GES(turning=False)).score == pytest.approx(theirs)


@pytest.mark.parametrize("score", ["k2", "bayes"])
def test_a_score_that_differs_within_a_class_is_refused_by_name(score):
    with pytest.raises(InputError, match=f"score {score}, which differs between equivalent graphs"):
        GES(score)


def test_a_score_function_is_refused_once_it_is_seen_to_differ():
    def lopsided(counts, n_rows):
        return float(counts.max(axis=1).sum())

    with pytest.raises(InputError, match="score lopsided, which differs"):
        learn(chain_frame(200, [2, 3, 4]), GES(lopsided))


def test_the_likelihood_needs_a_limit_on_parents():
    frame = chain_frame(200, [2] * 4)
    with pytest.raises(InputError, match="needs max_parents"):
        learn(frame, GES("loglik"))
    assert (
        learn(frame, GES("loglik"), constraints=Constraints(max_parents=1)).dag.cpdag()
        == Dag(range(4), [(0, 1), (1, 2), (2, 3)]).cpdag()
    )
