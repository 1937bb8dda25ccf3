"""Row weights."""

import numpy as np
import pandas as pd
import pytest

from fastbn import Dataset, InputError

pytestmark = pytest.mark.filterwarnings("error::fastbn.DataWarning")
quiet = pytest.mark.usefixtures("quiet")
AMOUNTS = np.random.default_rng(0).normal(500, 900, 101).round(2)


@quiet
@pytest.mark.parametrize("missing", ["state", "drop"])
def test_weights_equal_repeated_rows(cells, missing):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"x": AMOUNTS, "town": [f"t{i % 60}" for i in range(101)], "a": rng.choice(3, 101)})
    frame["a"] = frame["a"].where(frame["a"] > 0)
    counts = rng.choice([0, 3, 5, 40], 101)
    repeated = Dataset(frame.loc[frame.index.repeat(counts)], missing=missing)
    for weighted in (
        Dataset(frame, weights=counts, missing=missing),
        Dataset(frame.assign(n=counts.astype(float)), weights="n", missing=missing),
    ):
        assert (weighted.schema.states, weighted.n_rows) == (repeated.schema.states, repeated.n_rows)
        assert np.array_equal(weighted.codes.repeat(weighted.weights, axis=1), repeated.codes)


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        ("0.5", "whole numbers.*row 2 has 0.5.*repeats its row"),
        ("0,5", "row 2 has 0.5"),
        ("-1", "at least 0"),
        ("", "row 2 has a gap"),
        ("many", "row 2 has 'many'"),
        ("1e12", "total must be"),
        ("0", "add up to 0"),
    ],
)
def test_bad_weights_are_refused(read, weight, message):
    with pytest.raises(InputError, match=message):
        read(f"a;n\nx;0\ny;{weight}\n", weights="n")
