"""What users stored with a release opens whole, and can be used."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import fastbn
from tests.releases import record
from tests.releases.surface import attributes, contents

RELEASE = Path(__file__).with_name("0.1.0")
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
CONTENTS = json.loads((RELEASE / "contents.json").read_text())
PICKLES = [Path(name).stem for name in CONTENTS if name.endswith(".pickle")]


def opened(name):
    path = RELEASE / name
    older = int(pd.__version__.split(".")[0]) < int(INTERFACE["pandas"].split(".")[0])
    if older and path.suffix == ".pickle" and b"pandas" in path.read_bytes():
        pytest.skip("pandas cannot read the pickles of a later pandas")
    return record.opened(path)


def unpickled(name):
    return opened(f"files/pickles/{name}.pickle")


def as_released(value, like):
    """A value's contents. Release 0.1.0 gave a result's class as if there were no constraints."""
    found = contents(value, like)
    if isinstance(value, fastbn.Result) and value.pattern is None:
        assert value.cpdag == value.dag.cpdag(value.constraints)
        found["cpdag"] = contents(value.dag.cpdag(), like["cpdag"])
    return found


@pytest.fixture(scope="module")
def fresh():
    return record.objects()


@pytest.mark.parametrize("name", CONTENTS)
def test_a_file_opens_whole(name):
    assert as_released(opened(name), CONTENTS[name]) == CONTENTS[name]


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_is_as_complete_as_a_new_object(name, fresh):
    old = unpickled(name)
    assert isinstance(old, type(fresh[name]))
    assert [part for part in attributes(fresh[name]) if not hasattr(old, part)] == []
    assert repr(pickle.loads(pickle.dumps(old))) == repr(old)


@pytest.mark.parametrize("name", [name for name in CONTENTS if "/result-" in name])
def test_a_result_can_be_saved_again(name, tmp_path):
    opened(name).save(tmp_path / "again.json")
    assert as_released(fastbn.load_result(tmp_path / "again.json"), CONTENTS[name]) == CONTENTS[name]


@pytest.mark.parametrize("name", [name for name in PICKLES if name.startswith("settings-")])
def test_pickled_settings_and_data_learn_the_same_graph(name):
    old = unpickled(name.replace("settings", "result"))
    new = fastbn.learn(unpickled("dataset"), unpickled(name), constraints=old.constraints, seed=old.seed)
    assert new.cpdag == old.cpdag
    assert new.score == pytest.approx(old.score)


@pytest.mark.parametrize("name", [name for name in CONTENTS if "/network." in name])
def test_a_network_reads_raw_rows_as_a_new_one_does(name, fresh):
    old, new, rows = opened(name), fresh["network"], record.untidy_table()
    assert list(old.log_likelihood(rows)) == pytest.approx(list(new.log_likelihood(rows)))
    assert list(old.query("rain", {"mm": 2.5})) == pytest.approx(list(new.query("rain", {"mm": 2.5})))


def test_a_pickled_bootstrap_gives_its_consensus(fresh):
    assert unpickled("bootstrap").consensus() == fresh["bootstrap"].consensus()


def test_a_grid_resumes(tmp_path):
    path = Path(shutil.copy(RELEASE / "runs.jsonl", tmp_path))
    *kept, last = path.read_text().splitlines(keepends=True)
    path.write_text("".join(kept))
    with ThreadPoolExecutor(1) as executor:
        runs = fastbn.benchmark(RELEASE / "grid.toml", path, executor)

    assert set(INTERFACE["run"]) <= set(runs.columns)
    assert path.read_text().startswith("".join(kept))
    assert len(runs) == len(kept) + 1
    runs = runs.set_index(["network", "label"])
    for line in kept:
        old = json.loads(line)
        run = runs.loc[old["network"], old["label"]]
        assert [run[key] for key in ("seconds", "bic", "cpdag_shd")] == [
            old[key] for key in ("seconds", "bic", "cpdag_shd")
        ]
    old = json.loads(last)
    assert runs.loc[(old["network"], old["label"]), "bic"] == pytest.approx(old["bic"])
    assert set(old) <= set(json.loads(path.read_text().splitlines()[-1]))
