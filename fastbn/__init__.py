"""Fast structure learning for discrete Bayesian networks.

Names are imported on first use, so `import fastbn` loads neither Numba nor pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

_EXPORTS = {
    "errors": ["DataWarning", "InputError"],
    "graph.dag": ["Cpdag", "Dag"],
    "graph.comparison": ["compare"],
    "graph.constraints": ["Constraints"],
    "data.dataset": ["Dataset"],
    "data.schema": ["Schema"],
    "data.reading": ["read_table"],
    "stats.score_names": ["BDeu", "Bayes"],
    "stats.scores": ["family_scores", "score", "kullback", "arc_losses"],
    "stats.independence": ["independence_test", "independence_tests"],
    "stats.separators": ["minimum_separator", "discrepancy"],
    "search.learning": ["learn"],
    "search.exact.local_scores": ["save_local_scores"],
    "search.result": ["Result"],
    "search.strengths.arc_strengths": ["ArcStrengths"],
    "search.methods": [
        "BenedictDsep",
        "BenedictStep",
        "ChowLiu",
        "DeterministicAnnealing",
        "Exact",
        "GES",
        "HillClimb",
        "K2",
        "MMHC",
        "NaiveBayes",
        "OrderSearch",
        "PC",
        "Tabu",
        "Tan",
    ],
    "network.network": ["Network"],
    "network.fitting": ["fit"],
    "network.files": ["load_graph", "load_network", "load_result"],
    "network.generator": ["random_network"],
    "study.bootstrap.driver": ["bootstrap"],
    "study.posterior.driver": ["posterior"],
    "study.grids.benchmarking": ["benchmark"],
    "study.prediction.cross_validation": ["cross_validate"],
    "study.grids.summary": ["summarize"],
    "display.drawing": ["draw"],
    "display.benchmark_plots": ["plot_benchmark"],
    "display.plots": ["plot_probabilities", "plot_trace"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)
# It needs scikit-learn, which `from fastbn import *` must do without.
_MODULES["Classifier"] = "study.prediction.classifier"

if TYPE_CHECKING:
    from fastbn.data.dataset import Dataset as Dataset
    from fastbn.data.reading import read_table as read_table
    from fastbn.data.schema import Schema as Schema
    from fastbn.display.benchmark_plots import plot_benchmark as plot_benchmark
    from fastbn.display.drawing import draw as draw
    from fastbn.display.plots import (
        plot_probabilities as plot_probabilities,
        plot_trace as plot_trace,
    )
    from fastbn.errors import DataWarning as DataWarning, InputError as InputError
    from fastbn.graph.comparison import compare as compare
    from fastbn.graph.constraints import Constraints as Constraints
    from fastbn.graph.dag import Cpdag as Cpdag, Dag as Dag
    from fastbn.network.files import (
        load_graph as load_graph,
        load_network as load_network,
        load_result as load_result,
    )
    from fastbn.network.fitting import fit as fit
    from fastbn.network.generator import random_network as random_network
    from fastbn.network.network import Network as Network
    from fastbn.search.exact.local_scores import save_local_scores as save_local_scores
    from fastbn.search.learning import learn as learn
    from fastbn.search.methods import (
        GES as GES,
        K2 as K2,
        MMHC as MMHC,
        PC as PC,
        BenedictDsep as BenedictDsep,
        BenedictStep as BenedictStep,
        ChowLiu as ChowLiu,
        DeterministicAnnealing as DeterministicAnnealing,
        Exact as Exact,
        HillClimb as HillClimb,
        NaiveBayes as NaiveBayes,
        OrderSearch as OrderSearch,
        Tabu as Tabu,
        Tan as Tan,
    )
    from fastbn.search.result import Result as Result
    from fastbn.search.strengths.arc_strengths import ArcStrengths as ArcStrengths
    from fastbn.stats.independence import (
        independence_test as independence_test,
        independence_tests as independence_tests,
    )
    from fastbn.stats.score_names import Bayes as Bayes, BDeu as BDeu
    from fastbn.stats.scores import (
        arc_losses as arc_losses,
        family_scores as family_scores,
        kullback as kullback,
        score as score,
    )
    from fastbn.stats.separators import discrepancy as discrepancy, minimum_separator as minimum_separator
    from fastbn.study.bootstrap.driver import bootstrap as bootstrap
    from fastbn.study.grids.benchmarking import benchmark as benchmark
    from fastbn.study.grids.summary import summarize as summarize
    from fastbn.study.posterior.driver import posterior as posterior
    from fastbn.study.prediction.classifier import Classifier as Classifier
    from fastbn.study.prediction.cross_validation import cross_validate as cross_validate
else:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            from fastbn.errors import suggestion

            raise AttributeError(f"fastbn has no {name!r}{suggestion(name, _MODULES)}")
        value = globals()[name] = getattr(import_module(f"fastbn.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
