"""Annealing over orders, the default method.

Chains of orders are annealed on a pool of scored families, which needs no counting. Between rounds, the
pool grows by the neighbours of the families that the chains chose.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY, padded
from fastbn.kernels.hill_climb import ADD, REMOVE
from fastbn.search.hill_climb.climber import Climber, Move
from fastbn.search.hill_climb.driver import uphill_moves
from fastbn.search.order_search.chains import Chains
from fastbn.search.order_search.families import Families
from fastbn.search.order_search.leaps import dive, try_pairs
from fastbn.search.order_search.settings import OrderSearch
from fastbn.search.order_search.small_tables import is_small, optimum
from fastbn.search.rules import Rules
from fastbn.search.run import Found, Run
from fastbn.stats.scorer import Scorer

FIRST_CANDIDATES = 24
MORE_CANDIDATES = 3
COOLING_ROUNDS = 8
COOLING_SWEEPS = 3
QUENCH_ROUNDS = 8
QUENCH_SWEEPS = 6
# After this one of every QUENCH_ROUNDS, the best graph's families are given parents at a loss.
DIVE_ROUND = 3
# An arc is worth up to about one point a row, so temperatures are in proportion to the rows.
REHEATS = (1 / 10, 1 / 3, 1 / 10, 1 / 30)
QUENCHED = 1 / 300
FROZEN = 0.01
# With a given order, how many of each node's best families are explored.
BEAM = 4
# On wider tables most of the time goes to trying every column as a parent. So only the best graph's families
# get that, once cooling is over, and each trial gives more candidates.
WIDE_COLUMNS, WIDE_CANDIDATES, WIDE_POLISHES = 2000, 24, 2


def order_search(run: Run, method: OrderSearch) -> Found:
    """Search the orders, then climb from the best graph with every node as a candidate."""
    scorer = Scorer(run.data, method.score, run.workers)
    parents: Sequence[Sequence[int]] = run.start or run.rules.required
    with run.until_time_limit():
        if is_small(run, scorer, method.effort):
            parents = optimum(run, scorer)
            run.record(stage="optimum", score=scorer.total(parents))
            return Found(parents)
        run.report("ranking candidates")
        families = Families(scorer, run.rules)
        families.start(FIRST_CANDIDATES)
        try_pairs(families, method.effort)
        graph = families.adopt(families.nodes, padded(parents))
        families.explore(graph[None])
        search = _over_orders if run.rules.order is None else _within_order
        try:
            for stage, fraction, latest, score in search(run, families, method.effort):
                graph = latest
                run.record(stage=stage, score=score)
                run.report("searching orders", fraction)
        finally:
            parents = families.parents(graph)
        for _ in range(WIDE_POLISHES if run.n > WIDE_COLUMNS else 1):
            climber = Climber(scorer, _polishing_rules(families, parents), parents)
            parents = climber.parents
            for move in uphill_moves(climber):
                climber.make(move)
                run.report("polishing")
        _prefer_first_copies(climber, families.empty_scores)
        run.record(stage="polishing", score=climber.score())
    return Found(parents)


def _polishing_rules(families: Families, parents: Sequence[Sequence[int]]) -> Rules:
    """A wide table is polished among its candidates: only new families need every column tried on them."""
    if len(parents) <= WIDE_COLUMNS:
        return families.rules
    families.widen(families.adopt(families.nodes, padded(parents)), WIDE_CANDIDATES)
    children, slots = np.nonzero(families.pool.candidates != NOBODY)
    return families.rules.within(families.pool.candidates[children, slots], children)


def _prefer_first_copies(climber: Climber, empty_scores: np.ndarray) -> None:
    """Copies of a column tie as parents. Give their children to the first by name, not each to any."""
    _, firsts, groups = np.unique(empty_scores, return_index=True, return_inverse=True)
    arcs = [(parent, child) for child, members in enumerate(climber.parents) for parent in members]
    for parent, child in arcs:
        first, members = int(firsts[groups[parent]]), climber.parents[child]
        if first in members or climber.reaches(child, first):
            continue
        swapped = [first if member == parent else member for member in members]
        old, new = climber.scorer.families([child, child], [members, swapped])
        if new >= old and climber.rules.allows(np.array([parent, first]), child).all():
            climber.make(Move(REMOVE, parent, child))
            climber.make(Move(ADD, first, child))


Round = tuple[str, float | None, np.ndarray, float]


def _over_orders(run: Run, families: Families, effort: float) -> Iterator[Round]:
    """Cool slowly once to fill the pool, then reheat and quench the best order again and again.

    Orders freeze at temperatures far above the differences between good graphs, so many quick quenches,
    recombined, find better graphs than a slow one of the same cost.
    """
    n, rows, wide = run.n, run.data.n_rows, run.n > WIDE_COLUMNS
    chains = Chains(run, families, 4 if n <= 100 else 8)
    total = COOLING_ROUNDS + math.ceil(QUENCH_ROUNDS * effort)
    cooling = np.geomspace(max(rows * max(REHEATS), 8), 2, COOLING_ROUNDS * COOLING_SWEEPS)
    if run.start:
        chains.take_up(run.start)
    for step, temperatures in enumerate(() if run.start else cooling.reshape(COOLING_ROUNDS, -1), 1):
        graphs = chains.cool(temperatures)
        yield "cooling", step / total, chains.best, chains.score
        focus = graphs[step % len(graphs)] if step % 3 == 0 else None
        _grow(families, chains.best, graphs, focus, 0 if wide else MORE_CANDIDATES)

    # More nodes need more quenches to get every region right, until the cost of a quench sets the bound.
    quenches = min(max(n // 40, 2), 6, max(6000 // n, 1))
    schedules = [
        np.append(np.geomspace(max(rows * heat, 4), max(rows * QUENCHED, 1), QUENCH_SWEEPS), [FROZEN] * 2)
        for heat in REHEATS
    ]
    for step in range(COOLING_ROUNDS, total):
        graphs = chains.quench(schedules, quenches)
        yield "quenching", step / total, chains.best, chains.score
        focus = chains.best if step % 2 or wide else graphs[0]
        _grow(families, chains.best, graphs, focus, WIDE_CANDIDATES if wide else MORE_CANDIDATES)
        if (step - COOLING_ROUNDS) % QUENCH_ROUNDS == DIVE_ROUND:
            dive(families, chains.best)
    chains.quench([np.full(3, FROZEN)], 1)
    yield "quenching", None, chains.best, chains.score


def _grow(
    families: Families, best: np.ndarray, graphs: np.ndarray, focus: np.ndarray | None, more: int
) -> None:
    """Explore around the best graph and some of the chains', and look further afield around `focus`."""
    if focus is not None:
        families.widen(focus, more)
    families.explore(np.vstack([best, graphs[:4]]), focus)


def _within_order(run: Run, families: Families, effort: float) -> Iterator[Round]:
    """Under a given order any choice of families is acyclic, so each node takes the best in its pool."""
    growing, dived = True, False
    while growing:
        pool = families.pool
        graphs = pool.masks[
            families.nodes, np.minimum(np.arange(math.ceil(BEAM * effort))[:, None], pool.sizes - 1)
        ]
        yield "exploring", None, graphs[0], float(pool.scores[:, 0].sum())
        families.widen(graphs[0], MORE_CANDIDATES)
        growing = families.explore(graphs)
        if not growing and not dived:
            dive(families, graphs[0])
            growing = dived = True
