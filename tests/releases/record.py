"""Record a release, in a folder named by its version.

With that release installed, from the root of this checkout: `python -P tests/releases/record.py`.
"""

import json
import pickle
import platform
import runpy
import warnings
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import fastbn

HERE = Path(__file__).resolve().parent
NETWORK_FILES = ["json", "bif", "bif.gz", "xml", "net", "xdsl"]
GRID = """\
networks = ["asia", { nodes = 5, seed = 1 }]
rows = [200]
seeds = [1]
held_out_rows = 100
methods = [
    "order-search",
    "tabu",
    "pc",
    { name = "hill-climb", score = "bdeu", sample_size = 5, max_parents = 2 },
    { name = "exact", time_limit = 100 },
    { name = "k2", order = "true" },
    { name = "benedict-step", order = "true" },
    { name = "benedict-dsep", order = "true", alpha = 0.001 },
    { name = "annealing", order = "true" },
]
"""


def untidy_table():
    """Gaps, measurements, an id, row weights, and names and labels of several types."""
    rng = np.random.default_rng(1)
    rain = rng.random(120) < 0.4
    wet = rain ^ (rng.random(120) < 0.1)
    return pd.DataFrame(
        {
            "id": range(120),
            "rain": rain,
            "wet grass": np.where(rng.random(120) < 0.1, None, np.where(wet, "naß", "<dry>")),
            7: np.where(wet & (rng.random(120) < 0.9), 10, 20),
            "mm": rng.normal(3 * rain, 1).round(2),
            "n": rng.integers(1, 4, 120),
        }
    )


def no_arcs(data, constraints, seed):
    return fastbn.Dag(data.columns)


def objects():
    """One of each thing that users keep."""
    with warnings.catch_warnings(action="ignore", category=fastbn.DataWarning):
        data = fastbn.Dataset(untidy_table(), weights="n", bins=3)
    order = ["rain", "wet grass", 7, "mm"]
    constraints = fastbn.Constraints(
        tiers=[order[:1], order[1:]], required=[("rain", "mm")], forbidden=[("mm", 7)], max_parents=2
    )
    climb = fastbn.HillClimb(score=fastbn.BDeu(5), start=[("rain", "mm")], restarts=1)
    result = fastbn.learn(data, climb, constraints=constraints, seed=3)
    results = {"result-hill-climb": result, "result-own": fastbn.learn(data, no_arcs)}
    for name in ("order-search", "tabu", "exact", "pc", "k2", "benedict-step", "benedict-dsep", "annealing"):
        ordered = fastbn.Constraints(order=None if name in ("order-search", "pc") else order)
        results[f"result-{name}"] = fastbn.learn(data, name, constraints=ordered)
    return results | {
        "dataset": data,
        "schema": data.schema,
        "constraints": constraints,
        "dag": fastbn.Dag([*order, "alone"], result.dag.arcs),
        "cpdag": fastbn.load_network("asia").dag.cpdag(),
        "comparison": fastbn.compare(result, results["result-pc"]),
        "network": fastbn.fit(result, data),
        "bootstrap": fastbn.bootstrap(data, "hill-climb", 10, constraints=constraints),
        "test": fastbn.independence_test(data, "rain", 7, ["wet grass"]),
        **{
            f"settings-{kept.method.name}": kept.method for kept in results.values() if kept.method != no_arcs
        },
    }


def opened(path):
    """What a recorded file holds."""
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    if path.name.startswith("result"):
        return fastbn.load_result(path)
    return fastbn.load_network(path) if path.name.startswith("network") else fastbn.load_graph(path)


def write_files(folder):
    kept = objects()
    for name, value in kept.items():
        if name.startswith("result"):
            value.save(folder / f"{name}.json")
    # Pickles hold a user's function by name, so this one would open only beside this script.
    kept["result-own"] = fastbn.load_result(folder / "result-own.json")
    for extension in ("json", "csv", "tsv"):
        kept["dag"].save(folder / f"graph.{extension}")
    with warnings.catch_warnings(action="ignore", category=fastbn.DataWarning):
        for extension in NETWORK_FILES:
            kept["network"].save(folder / f"network.{extension}")
    (folder / "pickles").mkdir()
    for name, value in kept.items():
        (folder / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(value))


def write_grid(folder):
    (folder / "grid.toml").write_text(GRID)
    runs = folder / "runs.jsonl"
    columns = fastbn.benchmark(folder / "grid.toml", runs, workers=1).columns.tolist()
    text = runs.read_text().replace(f'"host": "{platform.node()}"', '"host": "localhost"')
    runs.write_text(text.replace(platform.platform(), platform.system()))
    return columns


def write_lines(path, parts):
    """JSON with a line for each entry, so that it can be searched."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in parts.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main():
    # By its path, since the checkout's root must stay off the module path: it holds another fastbn.
    surface = runpy.run_path(str(HERE / "surface.py"))
    folder = HERE / fastbn.__version__
    (folder / "files").mkdir(parents=True)
    write_files(folder / "files")
    files = sorted(path for path in (folder / "files").rglob("*") if path.is_file())
    held = {path.relative_to(folder).as_posix(): surface["contents"](opened(path)) for path in files}
    write_lines(folder / "contents.json", held)
    signatures = {name: surface["parameters"](value) for name, value in surface["callables"]().items()}
    write_lines(folder / "signatures.json", signatures)
    with TemporaryDirectory() as scratch, chdir(scratch):
        surface["printed"]("sample asia --rows 500 --seed 1 -o asia.csv")
        keys = {command: surface["json_keys"](command) for command in surface["JSON_COMMANDS"]}
    interface = {
        "names": fastbn.__all__,
        "flags": {command: surface["flags"](command) for command in surface["COMMANDS"]},
        "json": keys,
        "run": write_grid(folder),
        "pandas": pd.__version__,
    }
    write_lines(folder / "interface.json", interface)


if __name__ == "__main__":
    main()
