"""Two of pyAgrum's learners, as methods of a grid."""

from pyagrum import BNLearner

import fastbn


def climb(data, constraints, seed, tabu_length=0):
    """Hill climbing under BIC, with a tabu list if it has a length."""
    learner = _learner(data, constraints)
    learner.useScoreBIC()
    learner.useNoPrior()
    if tabu_length:
        learner.useLocalSearchWithTabuList(tabu_length, 10)
    else:
        learner.useGreedyHillClimbing()
    names = learner.names()
    return fastbn.Dag(names, _named(learner.learnDAG().arcs(), names))


def miic(data, constraints, seed):
    """MIIC, which leaves some edges undirected."""
    learner = _learner(data, constraints)
    learner.useMIIC()
    pattern, names = learner.learnPDAG(), learner.names()
    return fastbn.Cpdag(names, _named(pattern.arcs(), names), _named(pattern.edges(), names))


def _learner(data, constraints):
    if constraints != fastbn.Constraints():
        raise ValueError("these methods take no constraints")
    learner = BNLearner(data.to_frame())
    learner.setNumberOfThreads(1)
    return learner


def _named(pairs, names):
    return [(names[a], names[b]) for a, b in pairs]
