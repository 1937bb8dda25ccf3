"""Ask R bnlearn for the values in this folder: `python -m tests.oracles.record`, with its Rscript on PATH."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import fastbn

HERE = Path(__file__).parent
NETWORKS = ["asia", "alarm", "insurance"]
ROWS = 5000
QUESTIONS = 40


def sample(name):
    """R knows only the states that occur, so the others are dropped."""
    frame = fastbn.load_network(name).sample(ROWS, seed=1)
    return frame.apply(lambda column: column.cat.remove_unused_categories())


def questions(dag):
    """Families, true and random, and tests with up to three conditions: each a list of nodes."""
    rng = np.random.default_rng(1)

    def drawn(least):
        return [list(rng.choice(dag.nodes, least + i % 4, replace=False)) for i in range(QUESTIONS)]

    return [[node, *dag.parents(node)] for node in dag.nodes] + drawn(1), drawn(2)


def main():
    for name in NETWORKS:
        dag = fastbn.load_network(name).dag
        with TemporaryDirectory() as folder:
            sample(name).to_csv(Path(folder, "table.csv"), index=False)
            pd.DataFrame(dag.arcs, columns=["from", "to"]).to_csv(Path(folder, "arcs.csv"), index=False)
            for file, sets in zip(["families.txt", "tests.txt"], questions(dag), strict=True):
                Path(folder, file).write_text("".join(" ".join(nodes) + "\n" for nodes in sets))
            subprocess.run(["Rscript", HERE / "record.R", HERE / "values" / name], cwd=folder, check=True)


if __name__ == "__main__":
    main()
