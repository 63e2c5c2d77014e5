import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.errors import UserError
from pipeline_lib.vectors import files
from pipeline_lib.vectors.files import EXPORT_NAMES, read_vectors, write_vectors

TERMS = ["the", "ice cream", "café", "1999", "_", '"', "猫"]
MATRIX = np.random.default_rng(0).normal(size=(7, 9)).astype(np.float32) * np.float32(1e-3)


@pytest.mark.parametrize("form", ["text", "binary"])
def test_gensim_and_we_read_our_export_exactly(tmp_path, monkeypatch, form):
    monkeypatch.setattr(files, "BLOCK_BYTES", 25)
    monkeypatch.setattr(files, "ROWS_PER_BLOCK", 3)
    write_vectors(Embedding(as_strings(TERMS), MATRIX), form, tmp_path)
    path = str(tmp_path / EXPORT_NAMES[form])
    theirs = KeyedVectors.load_word2vec_format(path, binary=form == "binary")
    assert theirs.index_to_key == [term.replace(" ", "_") for term in TERMS]
    assert np.array_equal(theirs.vectors, MATRIX)
    ours = read_vectors(path).embedding
    assert ours.terms.to_pylist() == TERMS
    assert np.array_equal(ours.matrix, MATRIX)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.txt", {}), ("a.w2v", {"binary": True}), ("a.bin.gz", {"binary": True}),
     ("glove.txt", {"write_header": False})],
)  # fmt: skip
def test_we_read_what_gensim_writes(tmp_path, name, options):
    theirs = KeyedVectors(9)
    theirs.add_vectors([term.replace(" ", "_") for term in TERMS], MATRIX)
    theirs.save_word2vec_format(str(tmp_path / name), **options)
    ours = read_vectors(str(tmp_path / name)).embedding
    assert ours.terms.to_pylist() == TERMS
    assert np.array_equal(ours.matrix, MATRIX)


def test_untidy_text_is_read(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes("\ufeffa 1 2 \r\n. . . 3\t4\r\n\r\na 5 6\r\n\xa0 -1e-1 0".encode())
    trained = read_vectors(str(path))
    assert trained.embedding.terms.to_pylist() == ["a", ". . .", "\xa0"]
    np.testing.assert_allclose(trained.embedding.matrix, [[1, 2], [3, 4], [-0.1, 0]])
    assert "1 repeated" in trained.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "not in word2vec's or GloVe's format"),
        ("a.txt", b"text,label\nhi,a\n", "not in word2vec's or GloVe's format"),
        ("a.txt", b"a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        ("a.txt", b"a 1 2\nb 1 2 3\n", "line 2"),
        ("a.txt", b"2 2\na 1 2\nb 1 x\n", "line 3"),
        ("a.txt", b"3 2\na 1 2\nb 1 2\n", "promises 3 vectors but holds 2"),
        ("a.txt", b"a 1 2\nb nan 2\n", "not finite, for 'b'"),
        ("a.txt", b"caf\xe9 1 2\n", "not UTF-8"),
        ("a.bin", b"2 2\na \0\0\0\0\0\0\0\0\nb \0\0", "middle of a vector"),
        ("a.gz", gzip.compress(b"a 1 2\n" * 9, mtime=0)[:-9], "Cannot read"),
    ],
)
def test_a_bad_file_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_vectors(str(tmp_path / name))
