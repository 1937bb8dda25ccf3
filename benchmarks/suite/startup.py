"""Whole processes: imports, a start with compiled kernels, and the first start. All by the clock."""

from .support.commands import Workspace
from .support.sizes import TIMEOUT, sized


class _Process:
    timeout = TIMEOUT
    number = 1
    warmup_time = 0

    def teardown(self, *_):
        self.workspace.close()


class Imports(_Process):
    def setup(self):
        self.workspace = Workspace()

    def time_import(self):
        self.workspace.python("-c", "import fastbn")

    def time_import_learn(self):
        self.workspace.python("-c", "from fastbn import learn")

    def time_help(self):
        self.workspace.python("-m", "fastbn", "--help")


class WarmStart(_Process):
    def setup(self):
        self.workspace = Workspace()
        self.workspace.learn()

    def time_learn_asia(self):
        self.workspace.learn()


class FirstCompile(_Process):
    """asv calls `setup` before each sample, so every one finds an empty cache of kernels."""

    params = (sized(["order-search", "hill-climb", "benedict-step", "annealing"], ["hill-climb"]),)
    param_names = ("method",)
    repeat = 2

    def setup(self, method):
        self.workspace = Workspace(cold=sized(True, False))

    def time_learn_asia(self, method):
        self.workspace.learn(f"--method {method}")
