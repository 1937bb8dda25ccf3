"""All marginals beside pyAgrum's, and EM on tables with gaps."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fastbn
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.timing import best_time


def measure(bench):
    sizes = bench.sized({"asia": 20_000, "alarm": 5_000, "insurance": 5_000}, {"asia": 500})
    fits = {name: _fitted(bench.network(name), rows) for name, rows in sizes.items()}
    heads = ["Network", "Rows", "`fit`", "`impute`", "Restored"]
    lines = list(table(heads, ([name.title(), f"{sizes[name]:,}", *fits[name][1]] for name in sizes)))
    bronchitis = fits["asia"][0].query("bronc", {"smoke": "yes"})["yes"]
    found = marked(f"{bronchitis:.3f}", abs(bronchitis - 0.6) <= 0.02)
    yield (
        "em",
        [*lines, "", f"On Asia, P(bronc | smoke) comes out at {found}; the target is within 0.02 of 0.6."],
    )

    bench.needs("pyagrum")
    names = bench.sized(["alarm", "andes", "pigs", "munin"], ["asia"])
    heads = ["Network", "Nodes", "fastbn", "pyAgrum", "Largest difference"]
    yield "marginals", table(heads, (_marginals(name, bench.network(name)) for name in names))


def _fitted(true, rows):
    whole = true.sample(rows, seed=0)
    blank = np.random.default_rng(0).random(whole.shape) < 0.2
    frame = whole.mask(blank)
    fit = best_time(lambda: fastbn.fit(true.dag, frame, missing="unknown"))
    impute = best_time(lambda: fit.value.impute(frame))
    restored = (impute.value == whole).to_numpy()[blank].mean()
    return fit.value, [figure(fit.seconds), figure(impute.seconds), f"{restored:.1%}"]


def _marginals(name, network):
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    with TemporaryDirectory() as folder:
        network.save(path := Path(folder, "network.bif"))
        model = pyagrum.loadBN(str(path))

    def propagate():
        engine = pyagrum.LazyPropagation(model)
        engine.makeInference()
        return [engine.posterior(node).toarray() for node in range(model.size())]

    # A new Network each time, so that nothing is kept from the run before.
    ours = best_time(lambda: fastbn.Network(network.dag, network.schema, network.tables).marginals())
    theirs = best_time(propagate)
    error = max(abs(a.to_numpy() - b).max() for a, b in zip(ours.value.values(), theirs.value, strict=True))
    seconds = marked(figure(ours.seconds), name != "munin" or ours.seconds <= theirs.seconds)
    return [name.title(), f"{len(ours.value):,}", seconds, figure(theirs.seconds), f"{error:.0e}"]
