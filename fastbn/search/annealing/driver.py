"""Deterministic annealing (Hassan, Atiya and Talkhan), with an order and without."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY
from fastbn.search.annealing.probabilities import ORDER_HEAT, Annealer
from fastbn.search.annealing.restriction import Restriction
from fastbn.search.annealing.settings import DeterministicAnnealing
from fastbn.search.candidate_parents import strongest
from fastbn.search.run import Found, Run
from fastbn.stats.scorer import Scorer
from fastbn.workers import Workers

# A node is not annealed again if every further parent would be 20 times less likely than none.
HOPELESS_GAIN = -math.log(20)


def anneal(run: Run, method: DeterministicAnnealing) -> Found:
    """Pick candidates, anneal from 0.5 and keep the arcs above 0.5; again, for a higher score."""
    search = _Search(run, _with_defaults(method, run))
    with run.until_time_limit():
        run.report("ranking candidates")
        restriction = Restriction(run, search.method)
        for number in range(method.passes):
            try:
                (search.anneal_order if run.rules.order is None else search.anneal_arcs)(restriction, number)
            finally:
                improved = search.keep_better()
            if not improved and run.rules.order is not None:
                break
        if run.rules.order is not None and method.update == "mean-field" and method.passes > 1:
            search.exchange_parents(restriction)
    return Found(search.parents, search.method, probabilities=search.probabilities)


def _with_defaults(method: DeterministicAnnealing, run: Run) -> DeterministicAnnealing:
    """The first beta, its growth and the number of samples that suit the update."""
    if method.update == "random":
        # Eq. 11's proposals stay near 0.5 until beta nears 1.
        start, growth, samples = 1.0, 1.3, 100
    elif run.rules.order is not None:
        start, growth, samples = 10 / run.data.n_rows, 1.5, 8
    else:
        # A moving order meets far more families, and gains more from several quick passes than one slow one.
        start, growth, samples = ORDER_HEAT / run.data.n_rows, 2.0, 4
    return replace(
        method,
        beta_start=method.beta_start or min(start, method.beta_max),
        beta_growth=method.beta_growth or growth,
        samples=method.samples or samples,
    )


class _Search:
    """The annealer, and the best graph that it has ended in."""

    def __init__(self, run: Run, method: DeterministicAnnealing) -> None:
        self.run, self.method = run, method
        self.count = min(method.candidates, run.n)
        scorer = Scorer(run.data, method.score, run.workers)
        self.annealer = Annealer(scorer, run.rules, method, self.count + 1, run.seed)
        # It has no deadline, since a pass that the time limit cuts short is judged too.
        self.judge = Scorer(run.data, method.score, Workers(run.workers.threads))
        self.parents, self.scores = list(run.rules.required), np.full(run.n, -np.inf)
        self.probabilities = self.annealer.probabilities()
        self.tried = np.full((run.n, self.count), NOBODY - 1)

    def anneal_arcs(self, restriction: Restriction, number: int) -> None:
        """One pass under a given order, in which the nodes with new and hopeful candidates start again."""
        restriction.rank(self.parents, range(self.run.n))
        candidates = strongest(restriction.strengths, self.count)
        listed = np.sort(candidates, axis=1)
        due, strengths = (listed != self.tried).any(axis=1), restriction.strengths
        if number:
            due &= ((strengths > HOPELESS_GAIN) & (strengths < np.inf)).any(axis=1)
        nodes = np.flatnonzero(due)
        self.tried[nodes] = listed[nodes]
        self.annealer.nominate(nodes, candidates[nodes], 0.0, keep=False)
        for beta in self._schedule(nodes, number) if len(nodes) else ():
            self._explore(nodes)
            self.annealer.update(nodes, beta)
        self.annealer.break_ties(nodes)

    def anneal_order(self, restriction: Restriction, number: int) -> None:
        """One pass in which the order moves too, from where the last pass left it."""
        annealer, nodes = self.annealer, self.annealer.nodes
        annealer.nominate(nodes, self._neighbours(restriction), 0.0, keep=False)
        for beta in self._schedule(nodes, number):
            self._explore(nodes)
            annealer.update(nodes, beta)
            annealer.slide(beta)
            annealer.nominate(nodes, self._neighbours(restriction), -np.inf, keep=True)
        annealer.break_ties(nodes)

    def exchange_parents(self, restriction: Restriction) -> None:
        """Try each node without each of its parents, at the last beta.

        Of two parents that say nearly the same, sampling noise picks one, and the other then has no gain.
        """
        annealer, required, first = self.annealer, self.run.rules.required, self.parents
        for place in range(max(map(len, first))):
            nodes = np.array(
                [node for node, own in enumerate(first) if len(required[node]) <= place < len(own)], int
            )
            given = list(first)
            for node in nodes:
                given[node] = first[node][:place] + first[node][place + 1 :]
            restriction.rank(given, nodes)
            strengths = restriction.strengths[nodes]
            strengths[np.arange(len(nodes)), [first[node][place] for node in nodes]] = -np.inf
            candidates = strongest(strengths, self.count)
            annealer.nominate(nodes, candidates, -np.inf, keep=False)
            kept = np.arange(self.count + 1) < (strengths == np.inf).sum(axis=1)[:, None]
            annealer.arcs.logits[nodes] = np.where(kept, np.inf, -np.inf)
            for _ in range(2):
                annealer.update(nodes, self.run.steps["beta"][-1])
            self.keep_better()

    def keep_better(self) -> bool:
        """Take what this pass did better: node by node under a given order, else the whole graph or none."""
        parents = self.annealer.parents()
        scores = self.judge.families(self.annealer.nodes, parents)
        better = scores > self.scores + self.judge.tolerance
        if self.run.rules.order is None:
            better[:] = (scores - self.scores).sum() > self.judge.tolerance
        for kept, latest in zip(self.probabilities, self.annealer.probabilities(), strict=True):
            kept[better] = latest[better]
        self.parents = [
            new if take else old for new, old, take in zip(parents, self.parents, better, strict=True)
        ]
        self.scores[better] = scores[better]
        return bool(better.any())

    def _schedule(self, nodes: np.ndarray, number: int) -> Iterator[float]:
        """Rising betas, until the nodes' arcs have little entropy left. Records the state after each."""
        run, method, annealer = self.run, self.method, self.annealer
        assert method.beta_start is not None and method.beta_growth is not None
        beta = float(method.beta_start)
        while True:
            yield beta
            run.record(
                annealing_pass=number,
                beta=beta,
                entropy=annealer.entropy,
                expected_score=annealer.expected_score,
            )
            arcs = max(np.isfinite(annealer.arcs.logits[nodes]).sum(), 1)
            entropy = annealer.arcs.totals[nodes, 0].sum() / arcs
            run.report(f"annealing, pass {number + 1}", min(max(1 - entropy / math.log(2), 0.0), 0.99))
            if entropy < method.entropy_threshold or beta >= method.beta_max:
                return
            beta = min(beta * method.beta_growth, float(method.beta_max))

    def _neighbours(self, restriction: Restriction) -> np.ndarray:
        """Candidates under a moving order: present parents, then children, then the strongest either way."""
        restriction.rank(self.annealer.parents(), range(self.run.n))
        own = restriction.strengths
        either = np.maximum(own, np.minimum(own.T, np.finfo(own.dtype).max))
        return strongest(np.where(own > -np.inf, either, own), self.count)

    def _explore(self, nodes: np.ndarray) -> None:
        """Now and then, give a node an arc from outside its candidates, in its spare slot or its weakest."""
        if not self.method.explore:
            return
        annealer, random = self.annealer, self.annealer.random
        for node in nodes[random.random(len(nodes)) < self.method.explore]:
            listed, logits = annealer.arcs.candidates[node].copy(), annealer.arcs.logits[node]
            outside = self.run.rules.optional[node] & (annealer.keys < annealer.keys[node])
            outside[listed[listed != NOBODY]] = False
            slot = min(annealer.arcs.slots[node], self.count)
            slot = slot if logits[slot] <= 0 else logits.argmin()
            if outside.any() and logits[slot] <= 0:
                listed[slot] = random.choice(np.flatnonzero(outside))
                annealer.nominate(np.array([node]), listed[None], -np.inf, keep=True)
