"""Each built-in score, as the statistic that the kernels sum and the penalty that they take off."""

import numpy as np

from fastbn.data.engine import Engine
from fastbn.kernels.engine.scores import Penalty
from fastbn.kernels.engine.statistics import BDEU, K2, Statistic
from fastbn.stats.bayes import bayes_formula
from fastbn.stats.score_names import Bayes, BDeu, Score


def formula(engine: Engine, score: Score) -> tuple[Statistic, Penalty]:
    """How the kernels compute a built-in score."""
    n = len(engine.n_states)
    free = Penalty(per_parameter=np.zeros(n), for_parents=np.zeros(n + 1), regret=False)
    match score:
        case "bic":
            return engine.statistic(), free._replace(per_parameter=np.log(engine.own_rows) / 2)
        case "loglik":
            return engine.statistic(), free
        case "aic":
            return engine.statistic(), free._replace(per_parameter=np.ones(n))
        case "qnml":
            return engine.statistic(), free._replace(regret=True)
        case "k2":
            return engine.statistic(K2), free
        case "bdeu":
            return engine.statistic(BDEU), free
        case BDeu(sample_size):
            return engine.statistic(BDEU, sample_size), free
        case Bayes():
            return bayes_formula(engine, score)
    assert callable(score), f"the score {score} has no formula"
    # A user's function gives the whole score, so the statistic is never read and nothing is taken off.
    return engine.statistic(), free
