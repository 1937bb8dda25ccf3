"""The experiments of the two papers, over many samples."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.papers import experiments, tables


def measure(bench):
    samples, executor = bench.sized((20, None), (1, ThreadPoolExecutor(1)))
    runs = experiments.benedict(samples, executor)
    yield "papers-stopping-rules", tables.stopping_rules(runs)
    yield "papers-separators", tables.separators(runs)
    yield "papers-separator-pairs", tables.separator_pairs(runs)
    yield "papers-sample-sizes", tables.sample_sizes(runs)

    by_network = {}
    for network in bench.sized(experiments.ANNEALING_ROWS, ["asia"]):
        by_network[network] = experiments.annealing(network, samples, executor)
        yield f"papers-{network}", tables.annealing(by_network[network])
    yield "papers-true-graphs", tables.true_graphs(by_network)
    yield "papers-disagreements", tables.disagreements(runs, by_network)
