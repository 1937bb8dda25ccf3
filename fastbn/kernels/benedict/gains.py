"""BENEDICT's inner loop: how much each candidate arc would lower the discrepancy g.

An arc's gain is its own pair's term, plus the terms of the pairs that it affects, less their new terms.
Terms are never negative, so each new term that is found lowers a bound on the gain, and a candidate is left
once its bound is behind the best gain.
"""

from typing import Any, NamedTuple

import numpy as np

from fastbn.kernels.benedict.links import link, unlink
from fastbn.kernels.benedict.pairs import Pairs, term_of
from fastbn.kernels.benedict.separation import Flow, separators
from fastbn.kernels.benedict.sides import Sides, affected_pairs
from fastbn.kernels.engine.arrays import VARIABLE, Scratch, Table
from fastbn.kernels.engine.cache import ABSENT, recall, remember
from fastbn.kernels.engine.information import dependences
from fastbn.kernels.engine.statistics import Statistic
from fastbn.kernels.jit import at, inlined, kernel, signed

# The most pairs that are measured at once.
CHUNK = 64


class Contest(NamedTuple):
    """What the threads that weigh candidates share."""

    table: Table
    statistic: Statistic
    pairs: Pairs
    sides: Sides
    minimum: bool  # whether separators are minimum sets, or parents
    changed: np.ndarray  # the last insertion among each node's ancestors
    memo: np.ndarray  # new terms, good until an insertion among the ancestors of their pair or their arc
    best: np.ndarray  # one number: the greatest gain so far
    tolerance: int  # gains this close are equal


class Chunk(NamedTuple):
    """Pairs that are measured together."""

    pairs: np.ndarray
    later: np.ndarray
    earlier: np.ndarray
    sets: np.ndarray
    dependences: np.ndarray


class Trial(NamedTuple):
    """One thread's scratch."""

    links: np.ndarray  # a copy of the graph, whose last record is free for the candidate
    flow: Flow
    counting: Scratch
    affected: np.ndarray  # the pairs that the candidate affects
    chunk: Chunk


def new_trial(links: np.ndarray, flow: Flow, counting: Scratch, pairs: int, most_parents: int) -> Trial:
    """Scratch for trying arcs in a graph."""
    numbers, ends = np.empty((2, CHUNK), np.int64), np.empty((2, CHUNK), VARIABLE)
    chunk = Chunk(numbers[0], ends[0], ends[1], np.empty((CHUNK, most_parents + 1), VARIABLE), numbers[1])
    return Trial(links.copy(), flow, counting, np.empty(pairs, np.int64), chunk)


@inlined
def _scrambled(word: int) -> int:
    mixed = (np.uint64(word) ^ np.uint64(word) >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return signed(mixed ^ mixed >> np.uint64(29))


@inlined
def _memo_key(contest: Contest, candidate: Any, pair: int) -> tuple[int, int]:
    """A key that differs whenever the arc, the pair or the ancestral graph of either does."""
    arc = (candidate.tail << 16 | candidate.head) + 1
    version = max(contest.pairs.versions[at(pair)], contest.changed[at(candidate.tail)])
    low = _scrambled(_scrambled(arc) ^ (pair << 24 | version))
    return low, _scrambled(low ^ arc)


@inlined
def _can_win(contest: Contest, bound: int) -> bool:
    return bound >= contest.best[0] - contest.tolerance


@inlined
def _survey(contest: Contest, candidate: Any, affected: np.ndarray) -> tuple[int, int]:
    """Forget what was known of a candidate, if an insertion has changed it. Returns its widest bound.

    Also returns the greatest term among the affected pairs.
    """
    pairs = contest.pairs
    bound, strongest = pairs.terms[candidate.pair], 0
    version = max(contest.changed[candidate.tail], pairs.versions[candidate.pair])
    for pair in affected:
        bound += pairs.terms[at(pair)]
        strongest = max(strongest, pairs.terms[at(pair)])
        version = max(version, pairs.versions[at(pair)])
    if candidate.affected != len(affected) or candidate.version != version:
        candidate.bound, candidate.exact = bound, False
        candidate.affected, candidate.version = len(affected), version
    return bound, strongest


@inlined
def _measure(contest: Contest, trial: Trial, candidate: Any, size: int) -> int:
    """The sum of the new terms of the first pairs of the chunk. Each goes to the memo."""
    pairs, chunk, total = contest.pairs, trial.chunk, 0
    later, earlier = chunk.later[:size], chunk.earlier[:size]
    for item in range(size):
        later[item], earlier[item] = pairs.later[chunk.pairs[item]], pairs.earlier[chunk.pairs[item]]
    separators(trial.links, trial.flow, later, earlier, contest.minimum, True, chunk.sets)
    dependences(
        contest.table, trial.counting, contest.statistic, later, earlier, chunk.sets, chunk.dependences
    )
    for item in range(size):
        term = term_of(pairs, chunk.pairs[item], chunk.dependences[item])
        low, high = _memo_key(contest, candidate, chunk.pairs[item])
        remember(contest.memo, low, high, term)
        total += term
    return total


@inlined
def _lower_bound(
    contest: Contest, trial: Trial, candidate: Any, affected: np.ndarray, least: int, most: int
) -> int:
    """Take off the bound the new terms of the pairs whose terms are in a range.

    A loser is left early, with a bound that is not exact; so chunks start small. Returns how many terms were
    not in the memo.
    """
    measured = waiting = 0
    for pair in affected:
        if not least <= contest.pairs.terms[at(pair)] <= most:
            continue
        if not _can_win(contest, candidate.bound):
            candidate.exact = False
            return measured
        low, high = _memo_key(contest, candidate, pair)
        term = recall(contest.memo, low, high)
        if term != ABSENT:
            candidate.bound -= term
        else:
            trial.chunk.pairs[waiting] = pair
            waiting += 1
        if waiting == min(measured + 1, CHUNK):
            candidate.bound -= _measure(contest, trial, candidate, waiting)
            measured, waiting = measured + waiting, 0
    candidate.bound -= _measure(contest, trial, candidate, waiting)
    return measured + waiting


@inlined
def _weigh(contest: Contest, trial: Trial, candidate: Any) -> int:
    """Find a candidate's gain, or a bound that shows it cannot win. Returns how many terms that took."""
    count = affected_pairs(contest.sides, candidate.tail, candidate.head, candidate.pair, trial.affected)
    affected = trial.affected[:count]
    widest, most = _survey(contest, candidate, affected)
    if candidate.exact or not _can_win(contest, candidate.bound):
        return 0
    link(trial.links, len(trial.links) - 1, candidate.tail, candidate.head)
    candidate.bound, candidate.exact, measured = widest, True, 0
    # A strong pair is the likeliest to stay strong, so the pairs are taken in three bands of strength.
    for least in (most // 4, most // 64, 0):
        if candidate.exact:
            measured += _lower_bound(contest, trial, candidate, affected, least, most)
        most = least - 1
    unlink(trial.links, candidate.tail, candidate.head)
    return measured


@kernel
def weigh_candidates(contest: Contest, trial: Trial, candidates: np.ndarray, budget: int) -> int:
    """Weigh candidates until `budget` terms have been computed. Returns how many were done."""
    for done in range(len(candidates)):
        if budget <= 0:
            return done
        candidate = candidates[done]
        budget -= _weigh(contest, trial, candidate)
        if candidate.exact and candidate.bound > contest.best[0]:
            contest.best[0] = candidate.bound
    return len(candidates)
