"""Deterministic annealing's updates. F = H + beta E[score] is a sum over nodes, so each is updated alone.

An arc's probability is kept as its logit, which still ranks arcs after the probability has rounded to 1.
"""

import math
from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY, PARENTS, STATES, Scratch, Table
from fastbn.kernels.engine.bits import lowest_bit
from fastbn.kernels.engine.scores import Penalty, charge, configurations
from fastbn.kernels.engine.statistics import Statistic, family_terms
from fastbn.kernels.jit import at, inlined, kernel, signed, subroutine
from fastbn.kernels.orders.sliding import Links, earlier_candidates, slide, uniform

MEMO_SLOTS = 509
# A smaller gain is a tie.
TIE = 1e-6
# Columns of Arcs.totals
ENTROPY, EXPECTED_SCORE = range(2)


class Scoring(NamedTuple):
    """What scoring a family takes."""

    table: Table
    scratch: Scratch
    statistic: Statistic
    penalty: Penalty


class Arcs(NamedTuple):
    """The probabilistic graph: a row for each child, and in it a slot for each candidate parent."""

    candidates: np.ndarray
    slots: np.ndarray  # how many are in use
    required: np.ndarray  # parents that every family has
    logits: np.ndarray
    uniforms: np.ndarray  # (nodes, slots, samples), fixed; with no samples, expectations are exact
    samples: np.ndarray  # each sampled family, as a mask of slots
    memo_masks: np.ndarray  # families scored lately, or -1
    memo_scores: np.ndarray
    totals: np.ndarray


@subroutine
def _count_family(scoring: Scoring, arcs: Arcs, node: int, mask: int) -> float:
    table, scratch, statistic, penalty = scoring
    parents, size = scratch.sets[PARENTS], 0
    for parent in arcs.required[node]:
        parents[size] = parent
        size += parent != NOBODY
    while mask != 0:
        parents[size] = arcs.candidates[node, lowest_bit(mask)]
        size, mask = size + 1, mask & mask - 1
    cost = charge(penalty, configurations(table.variables, parents[:size]), table.variables[node, STATES])
    # The last parent is added to the rest; with none, the variable that adds nothing is.
    parents[size], rest = len(table.variables) - 1, max(size - 1, 0)
    family_terms(table, scratch, statistic, node, parents[:rest], parents[rest : rest + 1])
    return scratch.terms[0] / statistic.scale - cost


@inlined
def _probability(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(-max(logit, -700.0))) if logit > -np.inf else 0.0


@inlined
def _entropy(logit: float) -> float:
    """Eq. 14, with its sign put right."""
    size = abs(logit)
    return math.log1p(math.exp(-size)) + size / (1.0 + math.exp(size)) if size < 40.0 else 0.0


@subroutine
def _expectation(scoring: Scoring, arcs: Arcs, node: int, slot: int, low: float, high: float) -> float:
    """What E[score] gains when the slot's probability rises from `low` to `high`; for slot -1, E[score].

    Only the samples whose fixed uniform number lies between the two are rescored.
    """
    row, count, bit = at(node), arcs.samples.shape[1], 1 << slot if slot >= 0 else 0
    total = 0.0
    for sample in range(count if count > 0 else 1 << arcs.slots[row]):
        if count > 0:
            if slot >= 0 and not low <= arcs.uniforms[row, at(slot), sample] < high:
                continue
            mask, weight = arcs.samples[row, sample] & ~bit, 1.0 / count
        else:
            mask, weight = sample, (high - low) * (sample & bit == 0)
            for other in range(arcs.slots[row]):
                if other != slot and weight > 0.0:
                    weight *= _probability(arcs.logits[row, other] * (1 if sample >> other & 1 else -1))
            if weight == 0.0:
                continue
        for side in range(2 if slot >= 0 else 1):
            family = mask if side else mask | bit
            place = at(family) % at(MEMO_SLOTS)
            if arcs.memo_masks[row, place] != family:
                arcs.memo_masks[row, place] = family
                arcs.memo_scores[row, place] = _count_family(scoring, arcs, node, family)
            total += (-weight if side else weight) * arcs.memo_scores[row, place]
    return total


@inlined
def _set_logit(arcs: Arcs, node: int, slot: int, logit: float) -> None:
    row, column, probability = at(node), at(slot), _probability(logit)
    arcs.logits[row, column] = logit
    for sample in range(arcs.samples.shape[1]):
        present = signed(arcs.uniforms[row, column, sample] < probability)
        arcs.samples[row, sample] = arcs.samples[row, sample] & ~(1 << slot) | present << slot


@kernel
def mean_field(
    scoring: Scoring, arcs: Arcs, nodes: np.ndarray, keys: np.ndarray, beta: float, sweeps: int
) -> None:
    """Give each arc from an earlier node the probability that maximises F, sigmoid(beta E[gain]), in turn.

    Other arcs get none, and at an infinite beta nor do those that tie. With no sweeps, this only brings the
    samples and totals up to date.
    """
    for node in nodes:
        earlier = earlier_candidates(keys, arcs.candidates, node, (1 << arcs.slots[node]) - 1, keys[node])
        for sample in range(arcs.samples.shape[1]):
            arcs.samples[node, sample] = 0
        for slot in range(arcs.slots[node]):
            if earlier >> slot & 1:
                _set_logit(arcs, node, slot, arcs.logits[node, slot])
            else:
                arcs.logits[node, slot] = -np.inf
        for _ in range(sweeps):
            for slot in range(arcs.slots[node]):
                if earlier >> slot & 1:
                    gain = _expectation(scoring, arcs, node, slot, 0.0, 1.0)
                    _set_logit(arcs, node, slot, beta * gain if beta < np.inf else (gain - TIE) / TIE**2)
        arcs.totals[node, ENTROPY] = 0.0
        for slot in range(arcs.slots[node]):
            arcs.totals[node, ENTROPY] += _entropy(arcs.logits[node, slot])
        arcs.totals[node, EXPECTED_SCORE] = _expectation(scoring, arcs, node, -1, 0.0, 1.0)


@kernel
def propose(
    scoring: Scoring,
    arcs: Arcs,
    nodes: np.ndarray,
    keys: np.ndarray,
    beta: float,
    proposals: int,
    tabu: np.ndarray,
    randoms: np.ndarray,
) -> None:
    """The paper's local search: draw a random arc's probability by Eq. 11, and keep it if F rises.

    `tabu` holds, for each node, a checksum of each of its latest rows of probabilities.
    """
    for node in nodes:
        random, recent, slots = randoms[node], tabu[node], arcs.slots[node]
        for _ in range(proposals * slots):
            slot = signed(uniform(random) * slots)
            normal = math.sqrt(-2.0 * math.log(1.0 - uniform(random))) * math.cos(
                2.0 * math.pi * uniform(random)
            )
            old, new = arcs.logits[node, slot], beta * (2.0 * normal - 1.0)
            checksum = 0.0
            for other in range(slots):
                checksum += math.sqrt(other + math.pi) * _probability(
                    new if other == slot else arcs.logits[node, other]
                )
            barred = keys[arcs.candidates[node, slot]] >= keys[node]
            for earlier in recent:
                barred |= earlier == checksum
            if barred:
                continue
            low, high = _probability(min(old, new)), _probability(max(old, new))
            gain = _expectation(scoring, arcs, node, slot, low, high)
            if _entropy(new) - _entropy(old) + beta * (gain if new > old else -gain) > 0.0:
                _set_logit(arcs, node, slot, new)
                for place in range(len(recent) - 1, -1, -1):
                    recent[place] = recent[place - 1] if place > 0 else checksum


@kernel
def slide_nodes(
    scoring: Scoring,
    arcs: Arcs,
    nodes: np.ndarray,
    keys: np.ndarray,
    beta: float,
    watchers: Links,
    tied: Links,
    crossings: np.ndarray,
    saved: np.ndarray,
    pair: np.ndarray,
    random: np.ndarray,
) -> None:
    """Move each node to the place in the order where F is greatest.

    A crossing is priced by a mean-field sweep of the family that it changes, which is then undone.
    """
    for node in nodes:
        home, count = keys[node], 0
        first, end = watchers.starts[node], watchers.starts[node + 1]
        # The node's own family is carried outwards, past one candidate after another, each way in turn.
        for turn in range(end - first + 2):
            other = node if turn < 2 else signed(watchers.nodes[first + turn - 2])
            way = 2.0 * turn - 1.0 if turn < 2 else math.copysign(1.0, keys[other] - home)
            entropy, score = arcs.totals[other, ENTROPY], arcs.totals[other, EXPECTED_SCORE]
            for slot in range(arcs.slots[other]):
                saved[slot] = arcs.logits[other, slot]
            objective, passed, pair[0] = entropy / beta + score, home, other
            while True:
                nearest = np.inf if other == node else keys[other] * way
                for slot in range(arcs.slots[node] if other == node else 0):
                    if keys[arcs.candidates[node, slot]] * way > passed * way:
                        nearest = min(nearest, keys[arcs.candidates[node, slot]] * way)
                if nearest == np.inf:
                    break
                passed = nearest * way
                keys[node] = passed + way * 1e-9
                mean_field(scoring, arcs, pair, keys, beta, 1)
                reached = arcs.totals[other, ENTROPY] / beta + arcs.totals[other, EXPECTED_SCORE]
                crossings[count, 0], crossings[count, 1] = passed, (reached - objective) * way
                objective, count = reached, count + 1
                if other != node:
                    break
            keys[node], arcs.totals[other, ENTROPY], arcs.totals[other, EXPECTED_SCORE] = home, entropy, score
            for slot in range(arcs.slots[other]):
                arcs.logits[other, slot] = saved[slot]

        keys[node] = slide(keys, node, crossings, count, tied, 1e-3, random)
        for turn in range(end - first + 1):
            pair[0] = node if turn == 0 else signed(watchers.nodes[first + turn - 1])
            if turn == 0 or (keys[pair[0]] < home) != (keys[pair[0]] < keys[node]):
                mean_field(scoring, arcs, pair, keys, beta, 2)
