"""PC-stable (Colombo and Maathuis 2014)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, count, islice

import numpy as np

from fastbn.graph.pdag import Pdag
from fastbn.kernels.engine.arrays import VARIABLE
from fastbn.search.pc.orientation import Edge, known_directions, point_colliders
from fastbn.search.pc.settings import PC
from fastbn.search.run import Found, Run
from fastbn.stats.tester import Tester, default_alpha

# Given arrays of x, of y and of conditions, which are independent.
Test = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

TESTS_AT_ONCE = 1 << 15


def pc(run: Run, method: PC) -> Found:
    """PC with G-squared tests."""
    alpha = default_alpha(run.n) if method.alpha is None else method.alpha
    tester = Tester(run.data, method.df, run.workers)
    found = pc_with(
        run, lambda xs, ys, given: tester.independent(xs, ys, given, alpha), method.max_conditions
    )
    return found._replace(method=replace(method, alpha=alpha))


def pc_with(run: Run, independent: Test, max_conditions: int | None) -> Found:
    """Find the skeleton with any test, then orient it."""
    skeleton = _Skeleton(run, independent)
    with run.until_time_limit():
        skeleton.test_marginally()
        for size in count(1):
            if skeleton.adjacent.sum(axis=1).max() <= size:
                break
            if max_conditions is not None and size > max_conditions:
                run.stopped = "step limit"
                break
            skeleton.test_given(size)
        skeleton.separate_ruled_out(run.n if max_conditions is None else max_conditions)
    # An edge that no test reached is no evidence, and there can be millions.
    graph = known_directions(run, skeleton.adjacent & (skeleton.confirmed | (run.stopped != "time limit")))
    point_colliders(graph, skeleton.separators, skeleton.tested)
    graph.propagate()
    arcs, is_member = graph.extension()
    if not is_member:
        run.notes.append(
            "The tests contradict each other, so no graph has exactly this CPDAG. The graph given has its "
            "arcs, and its edges pointed so that there is no cycle."
        )
    return Found(
        [*map(sorted, Pdag(graph.nodes, arcs).parents.values())], pattern=(graph.arcs(), graph.edges())
    )


class _Skeleton:
    """Which pairs are still adjacent, and what separated those that are not."""

    def __init__(self, run: Run, independent: Test) -> None:
        self.run, self.independent = run, independent
        self.tested = run.rules.rows(np.arange(run.n))
        self.tested |= self.tested.T
        self.adjacent = self.tested.copy()
        for child, parents in enumerate(run.rules.required):
            self.adjacent[child, parents] = self.adjacent[parents, child] = True
        # The edges that are required or have passed their marginal test.
        self.confirmed = self.adjacent & ~self.tested
        # A tested pair that is not listed was separated by the empty set.
        self.separators: dict[Edge, tuple[int, ...]] = {}

    def test_marginally(self) -> None:
        """Remove the edges whose nodes are independent given nothing."""
        pairs = np.array(np.nonzero(np.triu(self.tested)), VARIABLE)
        for first in range(0, pairs.shape[1], TESTS_AT_ONCE):
            self.run.report("testing pairs", first / pairs.shape[1])
            xs, ys = pairs[:, first : first + TESTS_AT_ONCE]
            dependent = ~self.independent(xs, ys, np.empty((len(xs), 0), VARIABLE))
            self.adjacent[xs, ys] = self.adjacent[ys, xs] = self.confirmed[xs, ys] = self.confirmed[
                ys, xs
            ] = dependent
        self._record(0, pairs.shape[1])

    def test_given(self, size: int) -> None:
        """Remove the edges that `size` neighbours separate. Fixing the neighbours first makes it stable."""
        tests = self._separate(np.argwhere(np.triu(self.adjacent & self.tested)), size)
        self._record(size, tests)

    def separate_ruled_out(self, most: int) -> None:
        """Find separators for ruled-out pairs that share a neighbour, since it may be a collider."""
        untested = ~self.tested & ~self.adjacent
        shared = {
            pair
            for row in self.adjacent
            for pair in combinations(np.flatnonzero(row).tolist(), 2)
            if untested[pair]
        }
        for size in range(min(most, self.adjacent.sum(axis=1).max()) + 1):
            self._separate(np.array(sorted(shared - self.separators.keys())), size)

    def _separate(self, edges: np.ndarray, size: int) -> int:
        """Test each pair given sets of `size` neighbours until one separates it; count the tests."""
        neighbours = [np.flatnonzero(row).tolist() for row in self.adjacent] if len(edges) else []
        tests = 0
        for first in range(0, len(edges), TESTS_AT_ONCE // 4):
            some = edges[first : first + TESTS_AT_ONCE // 4].tolist()
            waiting = {(x, y): _conditions(neighbours, x, y, size) for x, y in some}
            # Most edges fall to one of their first tests, so each round asks for more than the last.
            share = 2
            while waiting:
                self.run.report(f"testing with {size} conditions", first / len(edges))
                share = min(2 * share, TESTS_AT_ONCE // len(waiting))
                batch = [(*edge, *given) for edge, sets in waiting.items() for given in islice(sets, share)]
                table = np.array(batch, VARIABLE).reshape(-1, size + 2)
                verdicts = self.independent(table[:, 0].copy(), table[:, 1].copy(), table[:, 2:].copy())
                tests += len(batch)
                waiting = {(x, y): waiting[x, y] for x, y, *_ in batch}
                for x, y, *given in table[verdicts].tolist():
                    if waiting.pop((x, y), None):
                        self.separators[x, y] = tuple(given)
                        self.adjacent[x, y] = self.adjacent[y, x] = False
                        self.tested[x, y] = self.tested[y, x] = True
        return tests

    def _record(self, size: int, tests: int) -> None:
        self.run.record(conditions=size, edges=int(self.adjacent.sum()) // 2, tests=tests)


def _conditions(neighbours: list[list[int]], x: int, y: int, size: int) -> Iterator[tuple[int, ...]]:
    """Each set of `size` other neighbours of x, then each of y's that is new."""
    yield from combinations([node for node in neighbours[x] if node != y], size)
    shared = set(neighbours[x])
    for given in combinations([node for node in neighbours[y] if node != x], size):
        if not shared.issuperset(given):
            yield given
