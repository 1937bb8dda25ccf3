"""The kernels, through the public functions that batch them."""

from time import process_time

import fastbn

from .support import calls
from .support.problems import sampled
from .support.sizes import TIMEOUT, sized
from .support.workloads import uniform_table, unjoined_pairs


class _Timed:
    timeout = TIMEOUT
    timer = process_time


class Counting(_Timed):
    """One table of three-state columns: by bitmaps while it is small, then by a scan."""

    params = (sized([10_000, 1_000_000], [2000]), sized([2, 3, 4, 6, 9], [2]))
    param_names = ("rows", "variables")

    def setup(self, rows, variables):
        self.data = fastbn.Dataset(uniform_table(rows, 40, 3))
        self.time_counts(rows, variables)

    def time_counts(self, rows, variables):
        self.data.counts(list(range(variables)))


class Encoding(_Timed):
    """From a frame to the first count, which builds the bitmaps."""

    params = (sized([10_000, 1_000_000], [2000]),)
    param_names = ("rows",)

    def setup(self, rows):
        self.frame = sampled("alarm", rows).frame
        self.time_encode(rows)

    def time_encode(self, rows):
        fastbn.Dataset(self.frame).counts(["v0", "v1"])


class _Call(_Timed):
    def setup(self, *parameters):
        self.call = self.make(*parameters)
        self.call()

    def time_call(self, *_):
        self.call()


class Tests(_Call):
    params = (sized([0, 1, 2, 4], [2]), sized(["full", "adjusted"], ["full"]))
    param_names = ("conditions", "df")
    make = staticmethod(calls.fresh_tests)


class FamilyScores(_Call):
    """With 14 parents a table has more cells than rows, and only those that occur are counted."""

    params = (sized([1, 3, 6, 14], [3]), sized(["bic", "k2", "bdeu", "qnml", "bayes"], ["bic"]))
    param_names = ("parents", "score")
    make = staticmethod(calls.fresh_scores)


class SmallCalls(_Call):
    params = (sized(list(calls.CALLS), ["one-test"]),)
    param_names = ("call",)

    def make(self, name):
        return calls.CALLS[name]()


class Separators(_Timed):
    params = (sized([50, 400], [20]),)
    param_names = ("nodes",)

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
