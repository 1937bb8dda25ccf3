"""Figs. 8-11 of Acid and de Campos (2001), line by line, with g computed in full for each candidate."""

from collections import Counter
from math import fsum

from tests.naive.graphs import may_have, minimum_separator

TIE = 1e-10


class Benedict:
    """One run on a `counting.Table`. `settings` has no default left open; `constraints` has an order."""

    def __init__(self, table, settings, constraints):
        self.table, self.settings, self.constraints = table, settings, constraints
        self.order = list(constraints.order)
        self.weights = {frozenset((a, b)): weight for a, b, weight in settings.pair_weights}
        self.arcs = set(constraints.required)
        self.inserted = []  # the paper's list P

    def dsep(self):
        """Figs. 8 and 10."""
        self.grow(self.order)
        return self.prune()

    def step(self):
        """Fig. 9. Later nodes are no ancestors of earlier ones, so it is as if they had not yet entered."""
        for node in self.order[1:]:
            self.grow([node])
        return self.prune()

    def grow(self, nodes):
        """The loop of Figs. 8-10, on the arcs into `nodes` and their part of g."""
        candidates = [
            (parent, child)
            for child in nodes
            for parent in self.predecessors(child)
            if may_have(self.constraints, parent, child)
            and (parent, child) not in self.arcs
            and all(len(self.table.counts(end)) > 1 for end in (parent, child))
        ]
        while candidates := self.remaining(candidates):
            values = [self.g(self.arcs | {arc}, nodes) for arc in candidates]
            least = min(values)
            if self.settings.stop == "thresholds" and self.thresholds_hold(nodes, least):
                return
            best = next(arc for arc, g in zip(candidates, values, strict=True) if g <= least + TIE)
            self.arcs.add(best)
            self.inserted.append(best)
            candidates.remove(best)

    def remaining(self, candidates):
        """Steps 4(a)ii and 7(e) of Fig. 10."""
        parents = Counter(child for _, child in self.arcs)
        return [
            (parent, child)
            for parent, child in candidates
            if parents[child] != self.constraints.max_parents
            and not (self.settings.stop == "tests" and self.independent(parent, child))
        ]

    def thresholds_hold(self, nodes, least):
        empty, present = self.g(set(), nodes), self.g(self.arcs, nodes)
        return (
            present <= self.settings.discrepancy_threshold * empty
            and present - least <= self.settings.gain_threshold * empty
        )

    def prune(self):
        """Fig. 11."""
        for arc in self.inserted if self.settings.prune else ():
            self.arcs.remove(arc)
            if not self.independent(*arc):
                self.arcs.add(arc)
        return self.arcs

    def g(self, arcs, nodes):
        """Eqs. 3, 5 and 6."""
        return fsum(
            self.weights.get(frozenset((earlier, later)), 1)
            * self.table.dependence(later, earlier, self.separator(arcs, earlier, later))
            for later in nodes
            for earlier in self.predecessors(later)
            if (earlier, later) not in arcs
        )

    def independent(self, earlier, later):
        given = self.separator(self.arcs, earlier, later)
        return self.table.p_value(later, earlier, given, self.settings.df) > self.settings.alpha

    def separator(self, arcs, earlier, later):
        if self.settings.separator == "parents":
            return tuple(node for node in self.order if (node, later) in arcs)
        return tuple(sorted(minimum_separator(arcs, earlier, later), key=self.order.index))

    def predecessors(self, node):
        return self.order[: self.order.index(node)]
