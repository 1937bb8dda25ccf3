"""The grid docs/examples/paper.toml, and the tables and figure that `fastbn report` makes of it."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import fastbn
from benchmarks.commits import ROOT
from fastbn.cli import main

OPTIONS = ["--measures=cpdag_shd,cpu_seconds", "--baseline=hill-climb", "--wide"]


def measure(bench):
    bench.needs("matplotlib")
    grid = tomllib.loads((ROOT / "docs" / "examples" / "paper.toml").read_text())
    grid |= bench.sized({}, {"networks": ["asia"], "rows": [200], "seeds": [1, 2]})
    with TemporaryDirectory() as name, ThreadPoolExecutor(1) as here:
        results, page = Path(name, "paper.jsonl"), Path(name, "paper.md")
        figure = bench.sized(ROOT / "docs" / "images", Path(name)) / "paper-grid.png"
        began = perf_counter()
        runs = fastbn.benchmark(grid, results, **bench.sized({"workers": 2}, {"executor": here}))
        seconds = perf_counter() - began
        if runs["error"].notna().any():
            raise RuntimeError(runs["error"].dropna().iloc[0])
        if main(["report", str(results), *OPTIONS, "-o", str(page), "--plot", str(figure)]):
            raise RuntimeError("fastbn report failed")
        yield "paper-grid", page.read_text("utf-8")
    yield "paper-grid-time", f"{len(runs):,} runs take {seconds:.0f} s on two workers"
