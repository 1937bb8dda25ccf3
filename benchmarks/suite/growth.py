"""Time and peak memory as rows, variables and threads grow."""

from .support.learners import HEADLINE, OURS
from .support.problems import sampled
from .support.sizes import TIMEOUT, sized

METHODS = sized(list(HEADLINE), ["hill-climb", "order-search"])


class _Growth:
    timeout = TIMEOUT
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


class Threads(_Growth):
    params = (METHODS, sized([1, 2, 4], [2]))
    param_names = ("method", "threads")

    def setup(self, method, threads):
        self.prepare(method, sampled(sized(200, 20), 10_000))

    def time_learn(self, method, threads):
        self.learner.learn(self.problem, threads=threads)
