"""Fast structure learning for discrete Bayesian networks.

Names are imported on first use, so `import fastbn` loads neither Numba nor pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_EXPORTS = {
    "errors": ["DataWarning", "InputError"],
    "graph.dag": ["Dag"],
    "graph.cpdag": ["Cpdag"],
    "graph.comparison": ["compare"],
    "graph.constraints": ["Constraints"],
    "data.dataset": ["Dataset"],
    "data.schema": ["Schema"],
    "data.reading": ["read_table"],
    "stats.score_names": ["BDeu"],
    "stats.scores": ["family_scores", "score", "kullback", "arc_losses"],
    "stats.independence": ["independence_test", "independence_tests"],
    "stats.separators": ["minimum_separator", "discrepancy"],
    "search.learning": ["learn"],
    "search.result": ["Result"],
    "search.methods": [
        "BenedictDsep",
        "BenedictStep",
        "DeterministicAnnealing",
        "Exact",
        "HillClimb",
        "K2",
        "OrderSearch",
        "PC",
        "Tabu",
    ],
    "network.network": ["Network"],
    "network.fitting": ["fit"],
    "network.files": ["load_graph", "load_network", "load_result"],
    "network.generator": ["random_network"],
    "study.bootstrapping": ["bootstrap"],
    "study.benchmarking": ["benchmark"],
    "display.drawing": ["draw"],
    "display.plots": ["plot_benchmark", "plot_probabilities", "plot_trace"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            from fastbn.errors import suggestion

            raise AttributeError(f"fastbn has no {name!r}{suggestion(name, _MODULES)}")
        value = globals()[name] = getattr(import_module(f"fastbn.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
