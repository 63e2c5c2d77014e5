"""Which settings read a new file, for models of different corpora."""

import polars as pl
import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.prediction.inputs import Reader

HEADLESS = Reader(
    {"text": (2,), "header": False, "separator": "\t", "quote": None}, {"": "csv"}, {}
)
LATIN = Reader({"text": ("v2",), "encoding": "latin-1"}, {"csv": "csv"}, {})
FILES = Reader({"encoding": "latin-1"}, {"": "files", "txt": "files"}, {})
FASTTEXT = Reader({}, {"txt": "fasttext"}, {})
JOINED = Reader({"text": ("title", "text")}, {"parquet": "parquet"}, {})


def read(reader, *paths):
    return pl.concat(reader.read(reader.list_inputs([str(path) for path in paths])))


@pytest.mark.parametrize(
    ("reader", "name", "content", "texts"),
    [
        (HEADLESS, "more", b'ham\t"one\nspam\ttwo\n', ['"one', "two"]),
        (HEADLESS, "more.tsv", b"ham\tone\n", ["one"]),
        (HEADLESS, "plain.csv", b'text,x\n"one\ttwo",3\n', ["one\ttwo"]),
        (HEADLESS, "plain.txt", b"one\ntwo\n", ["one", "two"]),
        (LATIN, "more.csv", "v2\ncafé\n".encode("latin-1"), ["café"]),
        (LATIN, "plain.csv", "text\ncafé\n".encode(), ["café"]),
        (LATIN, "plain.log", "café\n".encode(), ["café"]),
        (LATIN, "empty.txt", b"", []),
        (FILES, "12345", "café\ntwo".encode("latin-1"), ["café\ntwo"]),
        (FILES, "plain.csv", "text\ncafé\n".encode(), ["café"]),
        (FASTTEXT, "more.txt", b"__label__a one\ntwo\n", ["one", "two"]),
        (JOINED, "more.csv", b"text,title\ntwo,one\n", ["one\n\ntwo"]),
        (JOINED, "plain.csv", b"text\none\n", ["one"]),
    ],
)
def test_a_file_is_read_as_the_corpus_was_or_plainly(tmp_path, reader, name, content, texts):
    (tmp_path / name).write_bytes(content)
    assert read(reader, tmp_path / name)["text"].to_list() == texts


def test_the_users_settings_win(tmp_path):
    (tmp_path / "a.txt").write_text("café\ntwo\n", encoding="utf-8")
    reader = Reader(FILES.saved, FILES.formats, {"format": "lines", "encoding": "utf-8"})
    assert read(reader, tmp_path / "a.txt")["text"].to_list() == ["café", "two"]


def test_a_folder_is_a_document_per_file_and_namesakes_keep_apart(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.txt").write_text(f"{folder}\nmore")
    expected = [("a/x.txt", "a\nmore"), ("b/x.txt", "b\nmore")]
    assert read(LATIN, tmp_path).rows() == expected
    assert read(FILES, tmp_path / "a/x.txt", tmp_path / "b/x.txt").rows() == expected
    assert read(FILES, tmp_path / "*/*.txt").rows() == expected


def test_a_missing_input_is_named(tmp_path):
    with pytest.raises(UserError, match=r"nothing\.csv does not exist"):
        read(LATIN, tmp_path / "nothing.csv")
