"""Annealing as its paper sets it up, beside fastbn's defaults, at the paper's smallest size."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.papers import experiments, tables


def measure(bench):
    for network in ("insurance", "alarm"):
        with ThreadPoolExecutor(1) as executor:
            source, samples = bench.sized((network, 5), ("asia", 1))
            runs = experiments.annealing(source, samples, executor, experiments.PAPER_SETUPS, slice(1))
        yield f"papers-published-{network}", tables.annealing(runs)
