"""Measure the targets for speed and memory, other than those of the comparison, as Markdown tables."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from benchmarks.cases import LARGE, SMALL
from benchmarks.report.markdown import machine
from benchmarks.suite.support.learners import OURS
from benchmarks.targets import against_peers, counting, growth, response, searches
from benchmarks.targets.bench import Bench

MEASUREMENTS = {
    "tests": against_peers.tests,
    "counting": counting.counting,
    "states": counting.states,
    "python": searches.python_share,
    "threads": searches.threads,
    "rows": growth.rows,
    "variables": growth.variables,
    "munin": growth.munin,
    "startup": response.startup,
    "latency": response.latency,
    "annealing": against_peers.annealing,
    "bootstrap": against_peers.bootstrap,
    "queries": against_peers.queries,
}
NEEDS = {"tests": "pybnesian", "annealing": "pybnesian", "bootstrap": "pybnesian", "queries": "pyagrum"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.targets", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(MEASUREMENTS)}; by default all")
    add("--networks", type=Path, metavar="DIR", help="holds the networks that are not bundled, as .bif[.gz]")
    add("--cases", nargs="+", choices=[*SMALL, *LARGE], help="the tables of python, threads and annealing")
    add("--methods", nargs="+", choices=list(OURS), help="for the measurements that have a row a method")
    add("--timeout", type=float, default=60, metavar="S", help="for each search or row (default: 60)")
    add("--small", action="store_true", help="tiny sizes, to check that the measurements run")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in MEASUREMENTS]:
        parser.error(f"no measurement is named {', '.join(unknown)}; choose from {', '.join(MEASUREMENTS)}")

    bench = Bench(options.networks, options.cases, options.methods, options.timeout, options.small)
    print(f"Machine: {machine()}." + " Small sizes: the figures mean nothing." * options.small)
    for name in options.names or MEASUREMENTS:
        print(f"\n## {name}\n\n{MEASUREMENTS[name].__doc__}\n")
        if name in NEEDS and not find_spec(NEEDS[name]):
            print(f"Skipped: {NEEDS[name]} is not installed.")
            continue
        for line in MEASUREMENTS[name](bench):
            print(line, flush=True)
    sys.exit("\n".join(bench.errors) or 0)


if __name__ == "__main__":
    main()
