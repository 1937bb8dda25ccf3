import gzip

import pytest

from fastbn import InputError
from fastbn.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["ü", "größe\nblood type\n", "café € “x”\n", "§§§±±±¿¿\n", "plain\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_comes_back_as_typed(tmp_path, text, encoding, pack):
    path = tmp_path / "names.txt"
    path.write_bytes(pack(text.replace("\n", "\r\n").encode(encoding)))
    assert read_text(path) == text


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
