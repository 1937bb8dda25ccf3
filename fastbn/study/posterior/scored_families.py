"""Which families the chains can draw: each node's candidate parents, and the scored sets of them."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from fastbn.errors import InputError
from fastbn.kernels.engine.arrays import NOBODY, VARIABLE, padded
from fastbn.kernels.posterior.lists import FamilyLists, leads_over_subsets
from fastbn.search.candidate_parents import gain_rows, strongest
from fastbn.search.rules import Rules
from fastbn.search.settings import MAX_CANDIDATES
from fastbn.stats.scorer import Scorer

Parents = Sequence[Sequence[int]]

# A subset may stand wherever its family may. So a family that scores this much under one of its subsets has
# a probability below exp(LEAST_LEAD), and is dropped.
LEAST_LEAD = -8.0
# Only families that come this near to all their subsets have their neighbours scored.
EXPLORED_LEAD = -2.0
# Sets of a node's first candidates are scored unasked: all sets if it has no more, otherwise small ones.
CLOSE, CLOSE_PARENTS = 8, 3
ROWS_AT_ONCE = 256


def choose_candidates(scorer: Scorer, rules: Rules, best: Parents, count: int) -> np.ndarray:
    """Each node's parents in the best graph, then `count` more: its blanket, and the strongest others.

    Strength is taken both alone and given those parents, and whoever wants a node is wanted by it in turn,
    so that an arc can point either way.
    """
    n = len(best)
    alone, given = (list(_strongest(scorer, rules, parents, count)) for parents in (rules.required, best))
    children, admirers = _inverse(best), _inverse([row[: CLOSE // 2] for row in given])
    rows = []
    for node in range(n):
        spouses = (parent for child in children[node] for parent in best[child])
        strong = chain.from_iterable(zip_longest(alone[node], given[node], admirers[node], fillvalue=NOBODY))
        wanted = [
            v for v in dict.fromkeys([*children[node], *spouses, *strong]) if v not in (NOBODY, *best[node])
        ]
        others = np.array(wanted, int)
        rows.append([*best[node], *others[rules.allows(others, node)][:count]][:MAX_CANDIDATES])
        if len(best[node]) > MAX_CANDIDATES:
            raise InputError(
                f"{scorer.data.names[node]!r} has {len(best[node])} parents in the best graph, and the "
                f"posterior takes at most {MAX_CANDIDATES}; set max_parents"
            )
    return padded(rows)


def _strongest(scorer: Scorer, rules: Rules, parents: Parents, count: int) -> Iterator[list[int]]:
    nodes, families = np.arange(len(parents)), padded(parents)
    for some in np.split(nodes, nodes[ROWS_AT_ONCE::ROWS_AT_ONCE]):
        for gains in gain_rows(scorer, some, families[some], rules.rows(some)):
            yield from ([v for v in row if v != NOBODY] for row in strongest(gains, count).tolist())


def _inverse(lists: Parents) -> list[list[int]]:
    owners: list[list[int]] = [[] for _ in lists]
    for owner, members in enumerate(lists):
        for member in members:
            owners[member].append(owner)
    return owners


class ScoredFamilies:
    """The families scored so far, which `explore` adds to. A graph is an array of masks, one a node."""

    def __init__(self, scorer: Scorer, rules: Rules, candidates: np.ndarray) -> None:
        n, width = candidates.shape
        self.scorer, self.candidates, self.nodes = scorer, candidates, np.arange(n)
        self._bits, self._most = 1 << np.arange(width), rules.max_parents
        self._required = self.masks_of(rules.required)
        self._explored: set[tuple[int, int]] = set()
        self.lists = FamilyLists(candidates, np.zeros(n + 1, np.int64), np.zeros(0, np.int64), np.zeros(0))
        self._leads = np.zeros(0)

        sets, listed = np.arange(1 << min(CLOSE, width)), (candidates != NOBODY).sum(axis=1)[:, None]
        masks = sets | self._required[:, None]
        wanted = (sets >> listed == 0) & (np.bitwise_count(masks) <= self._most)
        wanted &= (listed <= CLOSE) | (np.bitwise_count(sets) <= CLOSE_PARENTS)
        children, masks = np.nonzero(wanted)[0], masks[wanted]
        self._add(children, masks, self.scores_of(children, masks))
        self._score_additions(set(enumerate(self._required.tolist())))

    def masks_of(self, parents: Parents) -> np.ndarray:
        """The graph with these parents, which are all candidates."""
        chosen = (self.candidates[:, :, None] == padded(parents)[:, None, :]).any(axis=2)
        return (chosen & (self.candidates != NOBODY)) @ self._bits

    def members(self, children: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """The parents in each family, padded."""
        left, columns = masks.copy(), []
        while left.any():
            lowest = left & -left
            slots = np.bitwise_count(np.maximum(lowest - 1, 0))
            columns.append(np.where(lowest, self.candidates[children, slots], NOBODY))
            left ^= lowest
        return np.array(columns, VARIABLE).reshape(len(columns), len(masks)).T

    def parents(self, masks: np.ndarray, children: np.ndarray | None = None) -> list[list[int]]:
        """The parents in each family, by default of a graph."""
        rows = self.members(self.nodes if children is None else children, masks).tolist()
        return [[parent for parent in row if parent != NOBODY] for row in rows]

    def scores_of(self, children: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """The score of each family."""
        return self.scorer.neighbours(children, self.members(children, masks), children[:, None])[:, 0]

    def explore(self, graphs: np.ndarray) -> None:
        """Score what adding, dropping or swapping one parent makes of the graphs' families."""
        lists, wanted = self.lists, set()
        owners = self.nodes.repeat(np.diff(lists.starts))
        outdone = self._leads < EXPLORED_LEAD
        visited = {family for graph in graphs.tolist() for family in enumerate(graph)}
        visited.difference_update(zip(owners[outdone].tolist(), lists.masks[outdone].tolist(), strict=True))
        for child, mask in visited:
            wanted.add((child, mask))
            rest = mask ^ int(self._required[child])
            while rest:
                wanted.add((child, mask ^ (rest & -rest)))
                rest &= rest - 1
        self._score_additions(wanted)

    def _score_additions(self, wanted: set[tuple[int, int]]) -> None:
        due = sorted(wanted - self._explored)
        if not due:
            return
        self._explored.update(due)
        children, masks = np.array(due).T
        addable = (masks[:, None] & self._bits == 0) & (np.bitwise_count(masks) < self._most)[:, None]
        changes = np.column_stack([np.where(addable, self.candidates[children], NOBODY), children])
        scores = self.scorer.neighbours(children, self.members(children, masks), changes)
        rows, slots = np.nonzero(scores >= scores[:, -1:] + LEAST_LEAD)
        self._add(children[rows], masks[rows] | np.append(self._bits, 0)[slots], scores[rows, slots])

    def _add(self, children: np.ndarray, masks: np.ndarray, scores: np.ndarray) -> None:
        """Merge families into the lists, and drop the repeated and the negligible."""
        old = self.lists
        children = np.append(self.nodes.repeat(np.diff(old.starts)), children)
        masks, scores = np.append(old.masks, masks), np.append(old.scores, scores)
        order = np.lexsort((masks, children))
        order = order[(np.diff(masks[order], prepend=-1) != 0) | (np.diff(children[order], prepend=-1) != 0)]
        order = order[np.lexsort((-scores[order], children[order]))]

        def listed(entries: np.ndarray) -> FamilyLists:
            starts = np.searchsorted(children[entries], np.arange(len(self.nodes) + 1))
            return FamilyLists(self.candidates, starts, masks[entries], scores[entries])

        lists, leads = listed(order), np.empty(len(order))
        self.scorer.workers.run(
            "leads", len(self.nodes), lambda some: leads_over_subsets(lists, self.nodes[some], leads)
        )
        self.lists, self._leads = listed(order[leads >= LEAST_LEAD]), leads[leads >= LEAST_LEAD]
