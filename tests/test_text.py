import gzip
import warnings

import pytest

from fastbn import InputError
from fastbn.text import find_delimiter, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["ü", "größe\nblood type\n", "café € “x”\n", "§§§±±±¿¿\n", "plain\n", "MZ,Ö\n"]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_comes_back_as_typed(tmp_path, text, encoding, pack):
    path = tmp_path / "names.txt"
    path.write_bytes(pack(text.replace("\n", "\r\n").encode(encoding)))
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert read_text(path) == text
    assert len(caught) == (encoding == "cp1252" and not text.isascii())


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x81\x8d\x8f", "not text"),
        (b"a\0b\0", "not text"),
        (gzip.compress(b"abc" * 100, mtime=0)[:-12], "cannot read"),
    ],
)
def test_bad_content_is_refused(tmp_path, content, message):
    path = tmp_path / "names.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(path)


def test_missing_file_and_folder_are_refused(tmp_path):
    for path in (tmp_path / "absent.txt", tmp_path):
        with pytest.raises(InputError, match=f"cannot read .*{path.name}"):
            read_text(path)


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("a,rank\n" + "x,Tea;Milk;Soda\n" * 30, ","),
        ("a;b\n" + "1,5;2,5\n" * 30, ";"),
        ("Survey, wave 2\n\na;b\n1,5;2\n2,5;1\n", ";"),
        ("a b\n" + "1,5 2,5\n" * 30, " "),
        ("blood type,eye colour\nvery rare,light blue\n", ","),
        ("a,b\nthe 'big' one,no way\nthe 'small' one,yes\n", ","),
        ('a,b\n"x;y",1\n"x;z",2\n', ","),
        ("from\tto\na, b\tc\nd\n", "\t"),
        ("a\nx\ny\n", ","),
    ],
)
def test_the_delimiter_is_found_among_marks_in_the_cells(text, delimiter):
    assert find_delimiter(text) == delimiter
