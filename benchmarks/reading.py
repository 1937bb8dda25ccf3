"""Reading and encoding an Alarm CSV, beside pandas: `python -m benchmarks.reading [--rows N ...]`.

Each reading runs in a process of its own. Times leave out imports; peak memory is the whole process's.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

SAMPLE_ROWS = 100_000


def write_alarm(path, rows):
    import fastbn

    alarm = fastbn.load_network("alarm")
    with path.open("w", newline="") as file:
        for start in range(0, rows, SAMPLE_ROWS):
            sample = alarm.sample(min(SAMPLE_ROWS, rows - start), seed=start)
            sample.to_csv(file, header=start == 0, index=False)


def measure(reader, path):
    """Seconds by the clock, and peak resident bytes."""
    import pandas as pd

    read = partial(pd.read_csv, dtype="category")
    if reader == "fastbn":
        from fastbn import read_table as read
    start = time.perf_counter()
    read(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak if sys.platform == "darwin" else peak * 1024


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    arguments = parser.parse_args()
    print("| Rows | File, MB | fastbn, s | pandas, s | Time / pandas' | µs a row | Peak, MB | Peak / file |")
    print("|---:" * 8 + "|")
    for rows in arguments.rows:
        with TemporaryDirectory() as folder:
            path = Path(folder, "alarm.csv")
            in_new_process(write_alarm, path, rows)
            size = path.stat().st_size
            runs = [
                [in_new_process(measure, reader, path) for reader in ("fastbn", "pandas")]
                for _ in range(arguments.repeats)
            ]
        ours, theirs = (min(seconds for seconds, _ in side) for side in zip(*runs, strict=True))
        peak = max(peak for (_, peak), _ in runs)
        print(
            f"| {rows:,} | {size / 1e6:,.0f} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} "
            f"| {ours / rows * 1e6:.2f} | {peak / 1e6:,.0f} | {peak / size:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
