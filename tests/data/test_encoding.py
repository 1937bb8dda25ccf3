"""What becomes of gaps, spellings, measurements, ids and weights."""

import warnings

import numpy as np
import pandas as pd
import pytest

from fastbn import Dataset, DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("error::fastbn.DataWarning")
quiet = pytest.mark.usefixtures("quiet")
GAP = "(missing)"
AMOUNTS = np.random.default_rng(0).normal(500, 900, 101).round(2)


def test_none_is_a_state_and_not_pointed_out(read):
    data = read("a,b\nNone,1\nMild,None\n")
    assert data.schema.states == {"a": ("Mild", "None"), "b": ("1", "None")}


@pytest.mark.parametrize("word", ["NA", "nan", "?"])
def test_gap_words_in_text_are_states(read, cells, word):
    text = f"a,b\n{word},1\nx,2\n"
    with pytest.warns(DataWarning, match="are states in 'a'.*missing_values="):
        assert cells(read(text))["a"] == [word, "x"]
    with pytest.warns(DataWarning, match="gaps became a state"):
        assert cells(read(text, missing_values=[word]))["a"] == [GAP, "x"]


@quiet
def test_codes_mark_gaps_in_all_columns_or_one(read, cells):
    text = "a,b\n-9,999\n999,-9.0\n1,2\n"
    assert cells(read(text, missing_values=[-9, "999"])) == {"a": [GAP, GAP, 1], "b": [GAP, GAP, 2]}
    assert cells(read(text, missing_values={"a": 999, None: -9})) == {"a": [GAP, GAP, 1], "b": [999, GAP, 2]}
    frame = pd.DataFrame({"a": [-9.0, 1.0], "b": pd.Categorical([-9, 1])})
    assert Dataset(frame, missing_values="-9").schema.states == {"a": (1, GAP), "b": (1, GAP)}


def test_three_treatments_of_gaps(read, cells):
    text = "a,b\n1,x\nNA,z\n2,\n2,y\n"
    with pytest.warns(DataWarning, match=r"'a', 'b' \(1 row\).*share gaps draw arcs") as caught:
        assert cells(read(text)) == {"a": [1, GAP, 2, 2], "b": ["x", "z", GAP, "y"]}
    assert [found.filename.endswith("conftest.py") for found in caught] == [True]
    with pytest.warns(DataWarning, match="dropped the rows"):
        assert read(text, missing="drop").schema.states == {"a": (1, 2), "b": ("x", "y")}
    with pytest.raises(InputError, match="'a' has a gap in row 2"):
        read(text, missing="error")
    with pytest.raises(InputError, match="every row has a gap"):
        read("a,b\n1,\n,2\n", missing="drop")


@quiet
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_gaps_in_frames(cells, dtype):
    frame = pd.DataFrame({"a": pd.Series(["x", None, np.nan], dtype=dtype), "b": [1.5, np.nan, 2]})
    assert cells(Dataset(frame)) == {"a": ["x", GAP, GAP], "b": [1.5, GAP, 2]}


def test_similar_spellings(read, cells):
    text = "a,b\nYes,1\nyes,01\nyes,1.0\nno,1\nno,2\n"
    with pytest.warns(DataWarning, match="'Yes' and 'yes'.*'01' and '1' and '1.0'.*merge_spellings"):
        assert read(text).n_states.tolist() == [3, 4]
    merged = read(text, merge_spellings=True)
    assert cells(merged) == {"a": ["yes", "yes", "yes", "no", "no"], "b": [1, 1, 1, 1, 2]}
    assert merged.schema.code("a", "YES") == 1


def test_long_codes_are_not_similar(read):
    assert read("a,b\n12345678901234567890,x\n12345678901234567891,y\n").n_states.tolist() == [2, 2]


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


def test_a_word_among_measurements_is_named():
    with pytest.warns(DataWarning) as caught:
        Dataset({"x": [*AMOUNTS, "unknown"], "y": [0, 1] * 51})
    assert "'x' ('unknown')" in str(caught[1].message)


def test_names_ids_and_dates_are_left_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "n": rng.permutation(90) + 1,
            "name": [f"p{i // 2}" for i in range(90)],
            "patient_id": rng.choice(10**6, 90, replace=False),
            "day": pd.date_range("2024-01-01", periods=90),
            "nothing": None,
            "town": [f"t{i % 30}" for i in range(90)],
        }
    )
    with pytest.warns(DataWarning, match="left out 'n'.*'name'.*'patient_id'.*'day'.*'nothing'.*columns="):
        data = Dataset(frame)
    assert data.columns == ("town",)
    with pytest.raises(InputError, match=r"'n' was left out .*row numbers"):
        data.index("n")
    assert Dataset(frame, columns=["town", "name"]).columns == ("town", "name")
    assert Dataset(frame, drop=["n", "patient_id", "day", "nothing"], categorical="name").n_states[0] == 45
    with pytest.raises(InputError, match="no column is left"):
        Dataset(frame, drop="town")


def test_a_constant_column_stays():
    with pytest.warns(DataWarning, match="only one value in column 'c'"):
        assert Dataset({"a": [0, 1], "c": ["x", "x"]}).n_states.tolist() == [2, 1]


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


def test_the_report_has_a_row_a_column():
    frame = pd.DataFrame(
        {
            "id": range(101),
            "x": [np.nan, *AMOUNTS[1:]],
            "c": pd.Categorical(["a"] * 101, ["a", "b"]),
        }
    )
    with warnings.catch_warnings(action="ignore"):
        report = Dataset(frame, bins=[0]).report()
    assert report.to_numpy().tolist() == [
        ["x", "binned", 3, 1, "cut at 0"],
        ["c", "categorical", 2, 0, "no row has 'b'"],
        ["id", "left out", 0, 0, "row numbers"],
    ]
