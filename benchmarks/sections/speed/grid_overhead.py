"""What a grid costs beyond its runs, once its two workers have started."""

from time import perf_counter

import psutil

import fastbn
from benchmarks.report.markdown import figure, marked, table

METHODS = [
    {"name": "hill-climb"},
    {"name": "order-search"},
    *({"name": name, "order": "true"} for name in ("k2", "benedict-step", "annealing")),
]
PARTS = ["sampling_seconds", "seconds", "measuring_seconds"]


def measure(bench):
    grid = {
        "networks": ["alarm", "insurance"],
        "rows": bench.sized([1000, 10_000], [100]),
        "seeds": list(range(bench.sized(12, 2))),
        "methods": bench.sized(METHODS, METHODS[:1]),
    }
    workers, moments, megabytes = bench.sized(2, 1), [], []

    def watch(progress):
        if progress.fraction:
            moments.append(perf_counter())
        if progress.fraction >= (len(megabytes) + 1) / 5:
            processes = [psutil.Process(), *psutil.Process().children()]
            megabytes.append(sum(process.memory_info().rss for process in processes) / 1e6)

    began = perf_counter()
    runs = fastbn.benchmark(grid, workers=workers, progress=watch)
    if runs["error"].notna().any():
        raise RuntimeError(runs["error"].dropna().iloc[0])
    outside = 1 - runs[PARTS].to_numpy().sum() / workers / (moments[-1] - moments[0])
    rows = [
        [f"Seconds for {len(runs):,} runs", figure(moments[-1] - began), ""],
        ["Of which before the first run ends", figure(moments[0] - began), ""],
        [
            "Share of the rest outside sampling, learning and measuring",
            marked(f"{outside:.0%}", outside <= 0.1),
            "10%",
        ],
        [
            "MB in all processes, a fifth of the way and at the end",
            f"{megabytes[0]:.0f}, {megabytes[-1]:.0f}",
            "Flat",
        ],
    ]
    yield "grid-overhead", table(["Measure", "Figure", "Target"], rows)
