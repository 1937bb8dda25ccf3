"""R bnlearn's `structural.em` beside fastbn, on one sample with a fifth of its cells blank at random."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import fastbn
from benchmarks.report.bench import Missing
from benchmarks.report.markdown import figure, table
from benchmarks.sections.quality.gaps import KINDS, blanked, search
from benchmarks.suite.support.problems import sampled
from benchmarks.suite.support.timing import best_time

SCRIPT = """
rows <- read.csv("rows.csv", colClasses = "factor", na.strings = "")
seconds <- system.time(graph <- bnlearn::structural.em(rows))[["user.self"]]
write.table(bnlearn::arcs(graph), "arcs.csv", sep = ",", row.names = FALSE, col.names = c("parent", "child"))
cat(seconds)
"""


def measure(bench):
    if not shutil.which("Rscript"):
        raise Missing("Rscript is not on the path")
    jobs = [(name, bench.sized(5000, 200)) for name in bench.sized(["insurance", "alarm"], ["asia"])]
    yield (
        "bnlearn-em",
        table(["Network", "fastbn: seconds / errors", "`structural.em`"], bench.map(both, jobs)),
    )


def both(name, rows):
    frame, truth, _ = sampled(name, rows)
    frame = blanked(frame, KINDS[0], 0)
    search(frame)
    seconds, result = best_time(lambda: search(frame), 0)
    ours = f"{figure(seconds)} / {fastbn.compare(result, truth).cpdag_shd}"
    with TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "rows.csv"), index=False)
        done = subprocess.run(["Rscript", "-e", SCRIPT], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            return name.title(), ours, "Ended in an error"
        graph = fastbn.Dag(truth.nodes, fastbn.load_graph(Path(folder, "arcs.csv")).arcs)
    return name.title(), ours, f"{figure(float(done.stdout))} / {fastbn.compare(graph, truth).cpdag_shd}"
