import pytest

from benchmarks.report.blocks import fill

TABLE = "Before\n<!-- report: a -->\nold\n<!-- end -->\n<!-- report: a-b -->\nother\n<!-- end -->\n"
SENTENCE = "It takes <!-- report: a -->9<!-- end --> s.\n"


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "docs").mkdir()
    paths = tmp_path / "docs" / "page.md", tmp_path / "README.md"
    for path, text in zip(paths, [TABLE, SENTENCE], strict=True):
        path.write_text(text)
    return lambda: [path.read_text() for path in paths]


def test_every_block_of_a_name_is_filled_and_nothing_else(tmp_path, pages):
    for text in ("first", r"\1 new"):
        fill(tmp_path, "a", text)
    assert pages() == [TABLE.replace("old", "\n\\1 new\n"), SENTENCE.replace("9", r"\1 new")]


def test_a_check_writes_nothing(tmp_path, pages):
    fill(tmp_path, "a", "new", write=False)
    assert pages() == [TABLE, SENTENCE]


def test_a_block_with_no_end_does_not_swallow_the_next(tmp_path):
    (tmp_path / "README.md").write_text(TABLE.replace("old\n<!-- end -->", "prose"))
    with pytest.raises(LookupError, match="report: a -->"):
        fill(tmp_path, "a", "new")
