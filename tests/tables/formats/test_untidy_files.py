"""Files that were joined, titled or saved amiss give the clean table, or a message that says why not."""

import pytest

from fastbn import DataWarning, InputError

HEADER = "a,b,c\n"
ROWS = "x,yes,1\ny,no,2\nx,no,1\ny,yes,2\n" * 5


@pytest.mark.parametrize("copy", [HEADER, "\ufeff" + HEADER, '\ufeff"a","b","c"\n'])
def test_files_joined_end_to_end(read, cells, copy):
    with pytest.warns(DataWarning, match="dropped 2 rows that repeated the header, from row 21 on"):
        joined = read(HEADER + ROWS + copy + ROWS + copy + ROWS)
    clean = read(HEADER + ROWS * 3)
    assert joined.schema == clean.schema
    assert cells(joined) == cells(clean)


def test_rows_that_equal_the_header_stay_if_its_names_are_states_elsewhere(read):
    assert read("a,b\n" + "a,b\na,y\nx,b\nx,y\n" * 5, header=True).n_rows == 20


@pytest.mark.parametrize("delimiter", [" ", ","])
@pytest.mark.parametrize("title", ["My,survey", "My,survey,of,2020", "The,second,wave,of,our,survey"])
def test_a_title_of_several_cells(read, cells, title, delimiter):
    with pytest.warns(DataWarning, match="as a title"):
        data = read(f"{title}\n{HEADER}{ROWS}".replace(",", delimiter))
    assert cells(data) == cells(read(HEADER + ROWS))


def test_a_title_as_wide_as_the_table_is_pointed_out(read, cells):
    text = f"My,survey,data\n{HEADER}{ROWS}".replace(",", " ")
    with pytest.warns(DataWarning, match=r"below a title, give skip_rows=1 \(--skip-rows 1\)"):
        read(text)
    assert cells(read(text, skip_rows=1)) == cells(read(HEADER + ROWS))


def test_a_header_read_as_data_is_pointed_out(read):
    with pytest.warns(DataWarning, match="if it is a header, leave out header=False"):
        read(HEADER + ROWS, header=False)


@pytest.mark.filterwarnings("ignore::fastbn.DataWarning")
@pytest.mark.parametrize("before", [0, 10])
def test_empty_cells_between_single_spaces(read, cells, before):
    gapped = HEADER + ROWS * before + 'x,,1\n,no,2\ny,yes,\n"y  z",,\n' * 20 + ROWS
    assert cells(read(gapped.replace(",", " "))) == cells(read(gapped))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEADER + ROWS, {"delimiter": ";"}),
        ((HEADER + ROWS).replace(",", ":"), {}),
        ("".join(f'"{line}"\n' for line in (HEADER + ROWS).split()), {}),
    ],
)
def test_a_table_that_comes_out_as_one_column(read, text, options):
    with pytest.warns(DataWarning, match="found only one column, which starts 'a.b.c'.*--delimiter"):
        read(text, **options)


def test_pandas_spelling_of_no_header_is_refused(read):
    with pytest.raises(InputError, match="give header=False"):
        read(ROWS, header=None)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.BIF", "a network"), ("a.json", "JSON"), ("a.zip", "an archive")]
)
def test_other_kinds_of_file_are_named(read, name, kind):
    with pytest.raises(InputError, match=f"is not a table but {kind}"):
        read("{}", name)
    assert read(HEADER + ROWS, name, delimiter=",").n_rows == 20
