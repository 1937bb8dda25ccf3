"""The cells that experiments set."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import fastbn
from fastbn import Dataset, InputError
from fastbn.data.dataset import dataset_for

FRAME = pd.DataFrame({"c": [0, 1, 0, 1], "a": list("xxyy"), 3: [0, 1, 1, 0]})
FLAGS = pd.DataFrame({"c": [True, False, True, False], "a": False, 3: [False, False, True, True]})
MASK = FLAGS[[3, "a", "c"]].to_numpy().T.tolist()
LISTED = ["c", None, " 3; c;", "3"]


@pytest.mark.parametrize(
    "flags",
    [FLAGS, FLAGS[[3, "c"]], FLAGS.astype(int), FLAGS.to_numpy(), pa.table(FLAGS.rename(columns=str))],
)
def test_flags_in_any_frame(flags):
    data = Dataset(FRAME, intervened=flags)
    assert (data.names, data.intervened.tolist()) == ((3, "a", "c"), MASK)
    assert set(data.experiments) == {frozenset(["c"]), frozenset([3]), frozenset([3, "c"])}
    assert Dataset(data).intervened.tolist() == MASK


def test_a_column_lists_the_nodes_and_is_no_node(read):
    frame = FRAME.assign(do=LISTED)
    data = Dataset(frame, intervened="do")
    assert (data.columns, data.intervened.tolist()) == (("c", "a", 3), MASK)
    assert read(frame.to_csv(index=False, na_rep="NA"), intervened="do").intervened.tolist() == MASK
    assert Dataset(FRAME.assign(do=[3, None, None, 3]), intervened="do").experiments == (frozenset([3]),)
    result = fastbn.Network(fastbn.Dag(data.columns), data.schema, dict.fromkeys(data.columns, ((0.5, 0.5),)))
    assert dataset_for(result, frame).intervened.tolist() == MASK
    assert dataset_for(result, FRAME).intervened is None


def test_no_flag_is_no_experiment():
    data = Dataset(FRAME, intervened=FLAGS & False)
    assert (data.intervened, data.experiments) == (None, ())


@pytest.mark.filterwarnings("ignore::fastbn.DataWarning")
def test_flags_follow_the_rows_that_are_kept():
    frame = FRAME.assign(a=["x", None, "y", "y"])
    data = Dataset(frame, intervened=FLAGS, weights=[0, 1, 1, 1], missing="drop", drop=[3])
    assert (data.intervened.tolist(), data.experiments) == (
        [[False, False], [True, False]],
        (frozenset("c"),),
    )
    assert data.reweighted([0, 1]).experiments == ()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (FLAGS[:3], "has 3 rows, but the table has 4"),
        (FLAGS.rename(columns={"c": "C"}), "flags for 'C'.*did you mean 'c'"),
        (FLAGS.assign(a=True), "'a' was set in every row"),
        (FLAGS.assign(a=[0, 2, 0, 0]), "True or False, but has 2 for 'a' in row 2"),
        (FLAGS.assign(a=[True, False, None, False]), "has a gap for 'a' in row 3"),
        (FLAGS[::-1], r"another order.*flags\.loc"),
        (FLAGS["c"], r"shape \(4, 3\), not \(4,\)"),
        (np.zeros((3, 4), bool), r"shape \(4, 3\), not \(3, 4\)"),
        ("a", "row 1 has 'x', which is no column"),
        ("A", "did you mean 'a'"),
    ],
)
def test_bad_flags_are_named(flags, message):
    with pytest.raises(InputError, match=message):
        Dataset(FRAME, intervened=flags)
