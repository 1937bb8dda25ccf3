"""How measurements are cut."""

import numpy as np
import pandas as pd
import pytest

from fastbn import Dataset, DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("error::fastbn.DataWarning")
quiet = pytest.mark.usefixtures("quiet")
AMOUNTS = np.random.default_rng(0).normal(500, 900, 101).round(2)


@pytest.mark.parametrize(
    "write",
    [
        "{}".format,
        "{:e}".format,
        "{:,.2f}".format,
        "{} %".format,
        lambda x: "".join(chr(0xFEE0 + ord(character)) for character in f"{x}"),
        lambda x: f"{x}".replace(".", ","),
        lambda x: f"{x:,.2f} €".translate(str.maketrans(".,", ",.")),
        lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}",
        lambda x: f"{-x}-" if x < 0 else f"+{x}",
    ],
)
def test_measurements_are_cut_at_quartiles(read, write):
    text = "x;y\n" + "".join(f"{write(x)};{i % 2}\n" for i, x in enumerate(AMOUNTS.tolist()))
    with pytest.warns(DataWarning, match=r"'x' \(4 quantile bins\).*bins=.*categorical="):
        data = read(text)
    assert data.codes[0].tolist() == pd.qcut(AMOUNTS, 4, labels=False).tolist()
    assert np.array_equal(read(text, schema=data.schema).codes, data.codes)


@quiet
@pytest.mark.parametrize("decimal", ".,")
def test_many_measurements_with_gaps(read, decimal):
    amounts = np.random.default_rng(1).normal(size=3000).round(7)
    amounts[:3] = np.nan
    texts = ["", "NA", "-", *(f"{x}".replace(".", decimal) for x in amounts[3:])]
    data = read("x;y\n" + "".join(f"{text};{i % 2}\n" for i, text in enumerate(texts)))
    assert data.codes[0].tolist() == np.nan_to_num(pd.qcut(amounts, 4, labels=False), nan=4).tolist()


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_mark_before_three_digits_is_ambiguous(read, mark, other):
    text = "x;y\n" + "".join(f"{x:,};{x % 2}\n".replace(",", mark) for x in range(703, 1900, 37))
    with pytest.warns(DataWarning, match="ambiguous numbers in 'x'.*decimal="):
        read(text, bins={"x": 2})
    assert read(text, bins={"x": 2}, decimal=other).schema.edges == {"x": (1295,)}


@quiet
def test_choices_of_bins():
    frame = pd.DataFrame({"x": np.arange(42) // 2 * 5, "few": np.arange(42) % 20})
    assert Dataset(frame).n_states.tolist() == [20, 4]
    assert Dataset(frame, bins=2).schema.states["x"] == ("<=50", ">50")
    assert Dataset(frame, bins={"few": 2}, categorical=["x"]).n_states.tolist() == [2, 21]
    assert Dataset(frame, categorical=True).n_states.tolist() == [20, 21]
    assert Dataset(frame.astype("category")).n_states.tolist() == [20, 21]
    assert Dataset(frame**2, binning="width").schema.edges["x"] == (2500, 5000, 7500)
    for edges in ([18, 65], [0, 18, 65, 120], [-np.inf, 18, 65, np.inf]):
        assert Dataset(frame, bins={"x": edges}).schema.states["x"] == ("<=18", "(18, 65]", ">65")
    with pytest.raises(InputError, match="'x' is categorical"):
        Dataset(frame.astype("category"), bins={"x": 3})
    with pytest.raises(InputError, match="'low' is not a number"):
        Dataset({"x": [1, "low"]}, bins={"x": 2})


@pytest.mark.parametrize("common", [0, 100, np.inf])
def test_a_common_value_leaves_no_bin_empty(common):
    with pytest.warns(DataWarning, match="2 quantile bins, as values repeat"):
        data = Dataset({"x": [*range(1, 31), *[common] * 200]})
    assert sorted(np.bincount(data.codes[0])) == [30, 200]
