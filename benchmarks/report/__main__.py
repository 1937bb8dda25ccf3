"""Measure, and write the figures into the marked blocks of the docs and the README."""

import argparse
import os
import sys
from pathlib import Path
from time import perf_counter

from benchmarks.commits import ROOT
from benchmarks.isolation import Failed, Process
from benchmarks.report.bench import Bench
from benchmarks.report.markdown import table
from benchmarks.report.sections import find_sections, run_section


def parse(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    add = parser.add_argument
    add(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"{', '.join(known)}; by default all but those in long/",
    )
    add("--small", action="store_true", help="only check that the sections run: tiny sizes, nothing written")
    add("--data", type=Path, default=ROOT.parent / "shared" / "data", metavar="DIR", help="the public data")
    add("--timeout", type=float, default=3600, metavar="S", help="for each section (default: 3600)")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in known]:
        parser.error(f"no section is named {', '.join(unknown)}; choose from {', '.join(known)}")
    return options


def main() -> None:
    modules = find_sections()
    options = parse(list(modules))
    bench, outcomes = Bench(options.data.resolve(), options.small), []
    usual = [name for name, module in modules.items() if bench.small or ".long." not in module]
    os.environ["FASTBN_BENCH_SMALL"] = str(int(bench.small))
    process = Process()
    try:
        for name in options.sections or usual:
            print(f"## {name}\n", flush=True)
            began = perf_counter()
            try:
                outcome = process.call(run_section, modules[name], bench, timeout=options.timeout)
            except Failed as error:
                outcome = f"failed: {error}"
            outcomes.append([name, f"{perf_counter() - began:.0f}", outcome])
            # A real measurement must not inherit another's memory or threads.
            if not bench.small or outcome.startswith("failed"):
                process.close()
                process = Process()
    finally:
        process.close()
        print(*table(["Section", "Seconds", "Outcome"], outcomes), sep="\n")
    sys.exit(any(outcome.startswith("failed") for *_, outcome in outcomes))


if __name__ == "__main__":
    main()
