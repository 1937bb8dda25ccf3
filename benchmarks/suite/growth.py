"""Time and peak memory as rows, variables and threads grow."""

from time import perf_counter, process_time

import fastbn

from .support.learners import HEADLINE, OURS
from .support.problems import sampled
from .support.sizes import TIMEOUT, sized

METHODS = sized(list(HEADLINE), ["hill-climb"])


class _Growth:
    timeout = TIMEOUT
    timer = process_time
    number = 1
    repeat = (1, 5, 5.0)
    warmup_time = 0

    def prepare(self, method, problem):
        self.learner, self.problem = OURS[method], problem
        # Large tables reach kernels that the warm-up does not. With no time, only their encoding runs.
        self.learner.warm_up()
        self.learner.learn(problem, time_limit=0)


class _Size(_Growth):
    def time_learn(self, *_):
        self.learner.learn(self.problem)

    def peakmem_learn(self, *_):
        """The whole process's peak, with the imports and the frame."""
        self.learner.learn(self.problem)


class Rows(_Size):
    params = (METHODS, sized([10_000, 100_000, 1_000_000], [3000]))
    param_names = ("method", "rows")

    def setup(self, method, rows):
        self.prepare(method, sampled("alarm", rows))


class Variables(_Size):
    params = (METHODS, sized([50, 150, 450], [20]))
    param_names = ("method", "variables")

    def setup(self, method, variables):
        self.prepare(method, sampled(variables, 5000))


class Wide(_Size):
    """The widest table that each method has a target on."""

    params = (sized(["order-search 3000", "benedict-step 1000", "benedict-dsep 200"], ["benedict-step 20"]),)
    param_names = ("method and variables",)
    repeat = rounds = 1

    def setup(self, case):
        method, variables = case.split()
        self.prepare(method, sampled(int(variables), 5000))


class Largest:
    """Peak memory from a Parquet file, well under the limits."""

    params = (sized(["tall", "wide"], ["wide"]),)
    param_names = ("table",)
    timeout = TIMEOUT

    def setup_cache(self):
        sampled("alarm", sized(10_000_000, 100)).frame.to_parquet("tall.parquet")
        sampled(sized(5000, 20), 2000).frame.to_parquet("wide.parquet")

    setup_cache.timeout = TIMEOUT

    def peakmem_learn(self, table):
        fastbn.learn(fastbn.read_table(f"{table}.parquet"), "hill-climb")


class Threads(_Growth):
    params = (METHODS, sized([1, 2, 4], [2]))
    param_names = ("method", "threads")
    timer = perf_counter

    def setup(self, method, threads):
        self.prepare(method, sampled(sized(400, 20), sized(10_000, 500)))

    def time_learn(self, method, threads):
        self.learner.learn(self.problem, threads=threads)
