"""A graph under single-arc moves, with the gain of every move kept up to date."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.arrays import NOBODY, VARIABLE
from fastbn.kernels.hill_climb import ADD, REVERSE, best_move, extend_reach
from fastbn.search.rules import Rules, topological_order
from fastbn.stats.scorer import Scorer, padded

Family = tuple[int, tuple[int, ...]]

KEPT_ROW_BYTES = 32 << 20
# With several threads, rows are scored ahead of need: once in this much work, and at most this much at once.
AHEAD_SECONDS = 0.008, 0.03


class Move(NamedTuple):
    """A change to the arc from `parent` to `child`."""

    kind: int
    parent: int
    child: int
    gain: float = 0.0


class Climber:
    """The graph, which nodes reach which, and a row of gains for each child."""

    def __init__(self, scorer: Scorer, rules: Rules, parents: Sequence[Sequence[int]]) -> None:
        n = len(parents)
        self.scorer, self.rules = scorer, rules
        self.parents: list[tuple[int, ...]] = [()] * n
        self.scores = np.zeros(n)
        self.gains = np.empty((n, n))
        self._frozen = np.zeros((n, n), bool)
        self.reaches = np.eye(n, dtype=bool)
        self._arcs = np.zeros((n, n), bool)
        self._listed = np.full((n, 4), NOBODY, VARIABLE)
        self._bounds = np.full(n, np.inf)
        self._changes = np.where(
            rules.rows(np.arange(n)) | self.reaches, np.arange(n, dtype=VARIABLE), VARIABLE(NOBODY)
        )
        self._rows: dict[Family, np.ndarray] = {}
        self._stale = set(range(n))
        self._rows_since_guess = 0
        # Children first, so that a node's reach is complete before its parents take it over.
        for child in topological_order(parents, range(n))[::-1].tolist() if any(parents) else ():
            for parent in parents[child]:
                self._toggle(parent, child)
                self.reaches[parent] |= self.reaches[child]

    def become(self, parents: Sequence[Sequence[int]]) -> None:
        """Change into another acyclic graph."""
        changed = [child for child, members in enumerate(parents) if tuple(members) != self.parents[child]]
        for child in changed:
            for parent in set(self.parents[child]).difference(parents[child]):
                self._remove(parent, child)
        for child in changed:
            for parent in set(parents[child]).difference(self.parents[child]):
                self._add(parent, child)

    def score(self) -> float:
        """The graph's score."""
        self._rescore()
        return float(self.scores.sum())

    def best_move(self, least: float, tabu: Collection[Move] = ()) -> Move:
        """The best move that gains over `least` and leaves the pairs of `tabu` alone, or NO_MOVE."""
        self._rescore()
        self._freeze(tabu, True)
        graph = self._arcs, self.reaches, self._listed, self._frozen
        move = Move(*best_move(self.gains, self._bounds, *graph, least, self.scorer.tolerance))
        self._freeze(tabu, False)
        return move

    def _freeze(self, moves: Collection[Move], frozen: bool) -> None:
        for move in moves:
            self._frozen[move.child, move.parent] = self._frozen[move.parent, move.child] = frozen

    def can_reverse(self, parent: int, child: int) -> bool:
        """Whether the rules let the arc be reversed, and no other path leads from parent to child."""
        return bool(
            self.rules.allows(child, parent)
            and len(self.parents[parent]) < self.rules.max_parents
            and self.reaches[parent, self.parents[child]].sum() == 1
        )

    def make(self, move: Move) -> None:
        """Make a legal move."""
        if move.kind == ADD:
            self._add(move.parent, move.child)
        else:
            self._remove(move.parent, move.child)
        if move.kind == REVERSE:
            self._add(move.child, move.parent)

    def _add(self, parent: int, child: int) -> None:
        self._toggle(parent, child)
        extend_reach(self.reaches, int(parent), int(child))

    def _remove(self, parent: int, child: int) -> None:
        self._toggle(parent, child)
        ancestors = self.reaches[:, parent].nonzero()[0]
        self._bounds[ancestors] = np.inf
        # A node reaches more nodes than its children do, so this visits children first.
        for node in ancestors[self.reaches[ancestors].sum(axis=1).argsort()].tolist():
            self.reaches[node] = self.reaches[self._arcs[:, node]].any(axis=0)
            self.reaches[node, node] = True

    def _toggle(self, parent: int, child: int) -> None:
        members = self.parents[child] = _toggled(self.parents[child], parent)
        self._arcs[child, parent] = parent in members
        if len(members) >= self._listed.shape[1]:
            self._listed = np.hstack([self._listed, np.full_like(self._listed, NOBODY)])
        self._listed[child, : len(members) + 1] = (*members, NOBODY)
        self._stale.add(child)

    def _rescore(self) -> None:
        if not self._stale:
            return
        families = [(child, self.parents[child]) for child in sorted(self._stale)]
        if len(self._rows) * self.gains[0].nbytes > KEPT_ROW_BYTES:
            self._rows.clear()
        if unknown := [family for family in families if family not in self._rows]:
            self._score_rows(unknown + self._likely_next())
        for family in families:
            child, row = family[0], self._rows[family]
            self.scores[child] = row[child]
            np.subtract(row, row[child], out=self.gains[child])
            self._bounds[child] = np.inf
        self._rows_since_guess += len(families)
        self._stale.clear()

    def _score_rows(self, families: list[Family]) -> None:
        children = np.array([child for child, _ in families], VARIABLE)
        changes = self._changes[children]
        for row, (child, members) in enumerate(families):
            if len(members) >= self.rules.max_parents:
                kept = [child, *members]
                changes[row] = NOBODY
                changes[row, kept] = self._changes[child, kept]
        rows = self.scorer.neighbours(children, padded([members for _, members in families]), changes)
        self._rows.update(zip(families, rows, strict=True))

    def _likely_next(self) -> list[Family]:
        """The families that the next moves will probably make: work for threads that would be idle."""
        n, workers = len(self.parents), self.scorer.workers
        pace, (least, most) = workers.pace(("scores", n)), AHEAD_SECONDS
        if workers.threads == 1 or self._rows_since_guess * pace < least:
            return []
        self._rows_since_guess = 0
        wanted = max(workers.threads - 1, min(int(most / pace), n // 4))
        children = np.argsort(-self._bounds, kind="stable")[len(self._stale) :][:wanted]
        gains = np.where(self.reaches[children], -np.inf, self.gains[children])
        parents, best = gains.argmax(axis=1), gains.max(axis=1)
        # The other end moves first if it gains more, or as much and is scanned earlier.
        lead = np.where(parents < children, self.scorer.tolerance, -self.scorer.tolerance)
        likely = best > np.maximum(self.gains[parents, children] + lead, 0)
        families = (
            (child, _toggled(self.parents[child], parent))
            for child, parent in zip(children[likely].tolist(), parents[likely].tolist(), strict=True)
        )
        return [family for family in families if family not in self._rows]


def _toggled(members: tuple[int, ...], parent: int) -> tuple[int, ...]:
    return tuple(sorted({*members} ^ {parent}))
