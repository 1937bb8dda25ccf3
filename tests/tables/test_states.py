"""The states of a column that is not cut."""

import pytest

from fastbn import Dataset, DataWarning

pytestmark = pytest.mark.filterwarnings("error::fastbn.DataWarning")


def test_similar_spellings(read, cells):
    text = "a,b\nYes,1\nyes,01\nyes,1.0\nno,1\nno,2\n"
    with pytest.warns(DataWarning, match="'Yes' and 'yes'.*'01' and '1' and '1.0'.*merge_spellings"):
        assert read(text).n_states.tolist() == [3, 4]
    merged = read(text, merge_spellings=True)
    assert cells(merged) == {"a": ["yes", "yes", "yes", "no", "no"], "b": [1, 1, 1, 1, 2]}
    assert merged.schema.code("a", "YES") == 1


def test_long_codes_are_not_similar(read):
    assert read("a,b\n12345678901234567890,x\n12345678901234567891,y\n").n_states.tolist() == [2, 2]


def test_a_constant_column_stays():
    with pytest.warns(DataWarning, match="only one value in column 'c'"):
        assert Dataset({"a": [0, 1], "c": ["x", "x"]}).n_states.tolist() == [2, 1]
