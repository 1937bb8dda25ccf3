"""The kernels, through the public functions that batch them. Each call starts with an empty cache."""

import fastbn

from .support.problems import sampled
from .support.sizes import TIMEOUT, sized
from .support.workloads import random_sets, random_tests, uniform_table, unjoined_pairs

BATCH = sized(2000, 50)


class Counting:
    """One table of three-state columns: by bitmaps while it is small, then by a scan."""

    params = (sized([10_000, 1_000_000], [2000]), sized([2, 3, 4, 6, 9], [2, 7]))
    param_names = ("rows", "variables")
    timeout = TIMEOUT

    def setup(self, rows, variables):
        self.data = fastbn.Dataset(uniform_table(rows, 40, 3))
        self.time_counts(rows, variables)

    def time_counts(self, rows, variables):
        self.data.counts(list(range(variables)))


class Encoding:
    """From a frame to the first count, which builds the bitmaps."""

    params = (sized([10_000, 1_000_000], [2000]),)
    param_names = ("rows",)
    timeout = TIMEOUT

    def setup(self, rows):
        self.frame = sampled("alarm", rows).frame
        self.time_encode(rows)

    def time_encode(self, rows):
        fastbn.Dataset(self.frame).counts(["v0", "v1"])


class Tests:
    params = (sized([0, 1, 2, 4], [2]), ["full", "adjusted"])
    param_names = ("conditions", "df")
    timeout = TIMEOUT

    def setup(self, conditions, df):
        frame = sampled("alarm", 10_000).frame
        self.data, self.tests = fastbn.Dataset(frame), random_tests(frame, conditions, BATCH)
        self.time_g_squared(conditions, df)

    def time_g_squared(self, conditions, df):
        self.data.clear_cache()
        fastbn.independence_tests(self.data, self.tests, df=df, threads=1)


class FamilyScores:
    """With 14 parents a table has more cells than rows, and only those that occur are counted."""

    params = (sized(["bic", "k2", "bdeu", "qnml"], ["bic", "bdeu"]), sized([1, 3, 6, 14], [3]))
    param_names = ("score", "parents")
    timeout = TIMEOUT

    def setup(self, score, parents):
        frame = sampled("alarm", 10_000).frame
        self.data = fastbn.Dataset(frame)
        self.families = [(child, rest) for child, *rest in random_sets(frame.columns, 1 + parents, BATCH)]
        self.time_scores(score, parents)

    def time_scores(self, score, parents):
        self.data.clear_cache()
        fastbn.family_scores(self.data, self.families, score, threads=1)


class Separators:
    params = (sized([50, 400], [20]),)
    param_names = ("nodes",)
    timeout = TIMEOUT

    def setup(self, nodes):
        frame, self.dag, _ = sampled(nodes, 1000)
        self.data, self.pairs = fastbn.Dataset(frame), unjoined_pairs(self.dag, 100)
        self.time_one_by_one(nodes)
        self.time_discrepancy(nodes)

    def time_one_by_one(self, nodes):
        for x, y in self.pairs:
            fastbn.minimum_separator(self.dag, x, y)

    def time_discrepancy(self, nodes):
        """A separator and a test for every pair with no arc."""
        self.data.clear_cache()
        fastbn.discrepancy(self.dag, self.data, threads=1)
