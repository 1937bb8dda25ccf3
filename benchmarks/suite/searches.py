"""Every method from a frame, on one thread, with the quality of its graph and with B beside it."""

from time import process_time

import fastbn

from .support.learners import OURS
from .support.problems import sampled
from .support.rivals import BASELINE, RIVALS
from .support.sizes import TIMEOUT, sized

NETWORKS = sized(["alarm", "insurance"], ["alarm"])
ROWS = sized(10_000, 1000)


class _Search:
    timeout = TIMEOUT
    timer = process_time

    def prepare(self, learner, problem):
        self.learner, self.problem = learner, problem
        self.graph = learner.learn(problem)

    def time_learn(self, *_):
        self.learner.learn(self.problem)

    def track_minus_bic(self, *_):
        """Negated, since asv takes a rise for a regression."""
        return -fastbn.score(self.graph, self.problem.frame, "bic")

    track_minus_bic.unit = "nats"

    def track_shd(self, *_):
        return fastbn.compare(self.graph, self.problem.truth).cpdag_shd

    track_shd.unit = "pairs"


class _Ours(_Search):
    def track_work(self, *_):
        """The sum of the counts in `result.work`, which no machine's speed changes."""
        return sum(self.graph.work.values())

    track_work.unit = "tables, flows and the like"


class Methods(_Ours):
    params = (sized([name for name in OURS if name != "exact"], ["hill-climb"]), NETWORKS)
    param_names = ("method", "network")

    def setup(self, method, network):
        self.prepare(OURS[method], sampled(network, ROWS))


class Exact(_Ours):
    params = (sized([12, 16], [8]),)
    param_names = ("variables",)

    def setup(self, variables):
        self.prepare(OURS["exact"], sampled(variables, ROWS))


class B(_Search):
    """PyBNesian's hill climbing. If its time moves between two commits, the machine's speed has."""

    params = (NETWORKS,)
    param_names = ("network",)

    def setup(self, network):
        if not RIVALS[BASELINE].version():
            raise NotImplementedError("PyBNesian is not installed")  # asv's way to skip
        self.prepare(RIVALS[BASELINE], sampled(network, ROWS))
