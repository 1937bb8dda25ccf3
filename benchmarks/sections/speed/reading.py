"""Reading and encoding a CSV file of Alarm, by the clock, beside pandas."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd

import fastbn
from benchmarks.report.markdown import figure, table
from benchmarks.suite.support.memory import peak_megabytes

COPIES = 20


def measure(bench):
    sample = fastbn.load_network("alarm").sample(bench.sized(50_000, 100), seed=1)
    header, lines = sample.to_csv(index=False).split("\n", 1)
    with TemporaryDirectory() as folder:
        path = Path(folder, "alarm.csv")
        path.write_text(f"{header}\n{lines * COPIES}")
        readers = {"fastbn": fastbn.read_table, "pandas": partial(pd.read_csv, dtype="category")}
        start = [f"{len(sample) * COPIES:,}", figure(path.stat().st_size / 1e6)]
        rows = [[name, *start, *bench.run(time_and_peak, read, path)] for name, read in readers.items()]
    yield "reading", table(["Reader", "Rows", "File, MB", "Seconds", "Peak, MB"], rows)


def time_and_peak(read, path):
    began = perf_counter()
    read(path)
    return figure(perf_counter() - began), figure(peak_megabytes())
