"""Reading and encoding tables: a CSV file of Alarm beside pandas, and each format beside the last release."""

import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
import pandas as pd

import fastbn
from benchmarks.commits import RELEASE
from benchmarks.isolation import Process
from benchmarks.report.markdown import figure, marked, table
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
        path.unlink()
        with Process(bench.release()) as old, Process() as new:
            rows = [beside(old, new, *file, bench.sized(5, 1)) for file in write_files(sample, Path(folder))]
    yield (
        "reading-formats",
        table(["File", "Rows", "Columns", f"{RELEASE}, ms", "Now, ms", "Ratio", "Target"], rows),
    )


def write_files(alarm, folder):
    """Write each file in turn, and give its description, path and shape."""
    rng, rows = np.random.default_rng(1), len(alarm)
    tall = pd.concat([alarm] * 4, ignore_index=True)
    wide = pd.DataFrame(rng.integers(3, size=(200, rows // 20))).add_prefix("x")
    amounts = pd.DataFrame(rng.normal(size=(rows, 10)).round(5)).add_prefix("x")
    remarks = alarm.assign(remark=np.where(rng.random(rows) < 0.1, "Fine, thanks.\nNo more", "none"))
    files = {
        "CSV": (tall, "t.csv", {"index": False}),
        "CSV, small": (alarm.iloc[:300, :6], "t.csv", {"index": False}),
        "CSV, all quoted, with line breaks": (remarks, "t.csv", {"index": False, "quoting": 1}),
        "TSV, gzipped": (
            alarm,
            "t.tsv.gz",
            {"index": False, "sep": "\t", "compression": {"method": "gzip", "compresslevel": 1}},
        ),
        "CSV, wide": (wide, "t.csv", {"index": False}),
        "CSV of measurements": (amounts, "t.csv", {"index": False}),
        "Parquet of categories": (tall, "t.parquet", {}),
        "Parquet of text": (alarm.astype(str), "t.parquet", {}),
        "Parquet, wide": (wide, "t.parquet", {}),
        "Parquet of measurements": (amounts, "t.parquet", {}),
        "Stata": (alarm, "t.dta", {"write_index": False}),
    }
    for description, (frame, name, options) in files.items():
        writer = {"t.parquet": frame.to_parquet, "t.dta": frame.to_stata}.get(name, frame.to_csv)
        writer(folder / name, **options)
        yield description, folder / name, frame.shape


def beside(old, new, description, path, shape, turns):
    """The least processor time of each side, which take turns."""
    times = np.min([[side.call(milliseconds, path) for side in (old, new)] for _ in range(turns + 1)], axis=0)
    ratio = times[1] / times[0]
    sizes = [f"{size:,}" for size in shape]
    return [description, *sizes, *map(figure, times), marked(f"{ratio:.2f}", ratio <= 1.1), "1.10"]


def milliseconds(path):
    with warnings.catch_warnings(action="ignore"):
        began = process_time()
        fastbn.read_table(path)
        return 1000 * (process_time() - began)


def time_and_peak(read, path):
    began = perf_counter()
    read(path)
    return figure(perf_counter() - began), figure(peak_megabytes())
