"""What a large grid costs beyond its runs: python -m benchmarks.grid_overhead [--runs 1000].

Each figure is for whole processes, start-up included, with the kernels already on disk.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import psutil

GRID: dict[str, Any] = {
    "networks": ["alarm", "insurance"],
    "rows": [1000, 10_000],
    "methods": [
        {"name": "order-search"},
        {"name": "hill-climb"},
        {"name": "k2", "order": "true"},
        {"name": "benedict-step", "order": "true"},
        {"name": "annealing", "order": "true"},
    ],
}
WORKERS = 2
PARTS = ("sampling_seconds", "seconds", "measuring_seconds")


def run_grid(grid: dict[str, Any], output: str, workers: int) -> dict[str, Any]:
    """Run a grid, in this process if `workers` is 0. Return its seconds, and megabytes at each tenth."""
    import fastbn

    megabytes: list[float] = []
    began: list[float] = []

    def watch(progress: Any) -> None:
        if not began:
            began.append(perf_counter())
        if progress.fraction >= (len(megabytes) + 1) / 10:
            processes = [psutil.Process(), *psutil.Process().children()]
            megabytes.append(sum(process.memory_info().rss for process in processes) / 1e6)

    where: dict[str, Any] = {"workers": workers} if workers else {"executor": ThreadPoolExecutor(1)}
    runs = fastbn.benchmark(grid, output, progress=watch, **where)
    if runs["error"].notna().any():
        sys.exit(f"a run failed: {runs['error'].dropna().iloc[0]}")
    return {"runs": len(runs), "megabytes": megabytes, "running": perf_counter() - began[0]} | {
        part: runs[part].sum() for part in PARTS
    }


def timed(grids: list[dict[str, Any]], workers: int) -> tuple[float, dict[str, Any]]:
    """The time that these grids take side by side, each in a new process, and the first one's report."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.grid_overhead", "--child"]
        began = perf_counter()
        processes = [
            subprocess.Popen(
                [*command, json.dumps([grid, str(Path(folder, f"{i}.jsonl")), workers])],
                stdout=subprocess.PIPE,
            )
            for i, grid in enumerate(grids)
        ]
        reports = [process.communicate()[0] for process in processes]
        seconds = perf_counter() - began
    if any(process.returncode for process in processes):
        sys.exit(1)
    return seconds, json.loads(reports[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="about how many runs")
    parser.add_argument("--methods", nargs="+", choices=[method["name"] for method in GRID["methods"]])
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(run_grid(*json.loads(options.child))))
        return

    methods = [
        method for method in GRID["methods"] if not options.methods or method["name"] in options.methods
    ]
    runs_a_seed = len(GRID["networks"]) * len(GRID["rows"]) * len(methods)
    seeds = list(range(WORKERS * max(1, round(options.runs / runs_a_seed / WORKERS))))
    grid = GRID | {"methods": methods, "seeds": seeds}
    timed([grid | {"seeds": [0]}], workers=0)  # Compiles.
    together, report = timed([grid], WORKERS)
    apart, _ = timed([grid | {"seeds": seeds[i::WORKERS]} for i in range(WORKERS)], workers=0)

    shares = {part: report[part] / (WORKERS * together) for part in PARTS}
    print(f"{report['runs']:,} runs on {WORKERS} workers: {together:.1f} s")
    print("sampling {:.1%}, learning {:.1%}, measuring {:.1%}".format(*shares.values()))
    print(f"everything else: {1 - sum(shares.values()):.1%} (target: under 10%)")
    print(f"  of which starting and ending the processes: {1 - report['running'] / together:.1%}")
    print(f"{WORKERS} independent processes, half the grid each: {apart:.1f} s")
    print(f"the workers' speed beside theirs: {apart / together:.0%} (target: at least 85%)")
    print("MB in all processes, at each tenth of the grid:", *(f"{size:.0f}" for size in report["megabytes"]))


if __name__ == "__main__":
    main()
