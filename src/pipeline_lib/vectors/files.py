"""Reads and writes the formats of word2vec and GloVe."""

from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.core.arrays import Array, Strings, as_strings, positions_in
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.errors import UserError, list_some
from pipeline_lib.settings.vector_files import Layout, open_vectors
from pipeline_lib.vectors.trained import Trained

BLOCK_BYTES = 1 << 21
ROWS_PER_BLOCK = 1 << 12
EXPORT_NAMES = {"text": "vectors.txt", "binary": "vectors.bin"}
Rows = tuple[Strings, Array]


def read_vectors(path: str) -> Trained:
    """A `_` inside a word stands for a space, as word2vec writes phrases."""
    with open_vectors(path) as (file, layout):
        try:
            blocks = list((_read_binary if layout.binary else _read_text)(file, layout, path))
        except UnicodeDecodeError:
            raise UserError(f"{path} holds a word that is not UTF-8. Save it as UTF-8.") from None
    found = sum(len(words) for words, _ in blocks)
    if layout.count not in (None, found):
        raise UserError(
            f"{path} promises {layout.count:,} vectors but holds {found:,}. Copy it again."
        )
    words = pa.concat_arrays([words for words, _ in blocks])
    matrix = np.concatenate([matrix for _, matrix in blocks])
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        bad = list_some(words.filter(~finite).to_pylist(), 3)
        raise UserError(f"{path} holds values that are not finite, for {bad}. Remove those lines.")
    phrases = pc.match_substring_regex(words, "^[^_]+(_[^_]+)+$")
    terms = pc.if_else(phrases, pc.replace_substring(words, "_", " "), words)
    embedding = _first_of_each(terms, matrix)
    repeats = found - len(embedding.terms)
    notes = (f"{repeats:,} repeated words kept their first vector.",) if repeats else ()
    return Trained(embedding, notes, foreign=True)


def write_vectors(embedding: Embedding, form: str, folder: Path) -> None:
    """Writes word2vec's `text` or `binary` format, with `_` for the spaces in a phrase."""
    words = pc.replace_substring_regex(embedding.terms, r"\s", "_")
    embedding = _first_of_each(words, embedding.matrix)
    encode = _text_rows if form == "text" else _binary_rows

    def encode_block(start: int) -> bytes:
        rows = slice(start, start + ROWS_PER_BLOCK)
        return encode(embedding.terms[rows], embedding.matrix[rows])

    with (folder / EXPORT_NAMES[form]).open("wb") as file:
        file.write(b"%d %d\n" % embedding.matrix.shape)
        file.writelines(thread_map(encode_block, range(0, len(embedding.terms), ROWS_PER_BLOCK)))


def _first_of_each(terms: Strings, matrix: Array) -> Embedding:
    first = positions_in(terms, terms) == np.arange(len(terms))
    return (
        Embedding(terms, matrix) if first.all() else Embedding(terms.filter(first), matrix[first])
    )


def _text_rows(words: Strings, matrix: Array) -> bytes:
    numbers = pa.array(matrix.ravel()).cast(pa.string())
    edges = np.arange(0, matrix.size + 1, matrix.shape[1], dtype=np.int32)
    vectors = pc.binary_join(pa.ListArray.from_arrays(edges, numbers), " ")
    lines = pc.binary_join_element_wise(words.cast(pa.string()), vectors, " ")
    return "\n".join([*lines.to_pylist(), ""]).encode()


def _binary_rows(words: Strings, matrix: Array) -> bytes:
    rows = zip(words.to_pylist(), matrix.astype("<f4"), strict=True)
    return b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in rows)


def _read_binary(file: BufferedIOBase, layout: Layout, path: str) -> Iterator[Rows]:
    size, rest = 4 * layout.dim, b""
    while block := file.read(BLOCK_BYTES):
        data, start = rest + block, 0
        words, vectors = [], []
        while 0 <= (space := data.find(b" ", start)) < len(data) - size:
            words.append(data[start:space].lstrip(b"\n").decode())
            start = space + 1 + size
            vectors.append(data[space + 1 : start])
        rest = data[start:]
        yield as_strings(words), np.frombuffer(b"".join(vectors), "<f4").reshape(-1, layout.dim)
    if rest.strip():
        raise UserError(f"{path} ends in the middle of a vector. Copy it again.")


def _read_text(file: BufferedIOBase, layout: Layout, path: str) -> Iterator[Rows]:
    def blocks() -> Iterator[tuple[int, list[str]]]:
        number = 1 if layout.count is None else 2
        while lines := file.readlines(BLOCK_BYTES):
            yield number, [line.decode() for line in lines]
            number += len(lines)

    def parse(block: tuple[int, list[str]]) -> Rows:
        first, lines = block
        if rows := _parse_lines(lines, layout.dim):
            return rows
        bad = next(at for at, line in enumerate(lines) if not _parse_lines([line], layout.dim))
        raise UserError(
            f"{path}, line {first + bad}: expected a word and {layout.dim} numbers. Mend the line."
        )

    return thread_map(parse, blocks())


def _parse_lines(lines: list[str], dim: int) -> Rows | None:
    """None if a line is not a word and `dim` numbers."""
    trimmed = pc.ascii_trim_whitespace(as_strings(lines))
    trimmed = trimmed.filter(pc.not_equal(trimmed, ""))
    # From the right, since a few of GloVe's words hold spaces.
    cells = pc.ascii_split_whitespace(trimmed, max_splits=dim, reverse=True)
    if (np.asarray(pc.list_value_length(cells)) != dim + 1).any():
        return None
    words = pc.list_element(cells, 0)
    if pc.any(pc.match_substring_regex(words, r"\s-?[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?$")).as_py():
        return None
    try:
        numbers = cells.flatten().filter(np.tile(np.arange(dim + 1) > 0, len(cells)))
        return words, numbers.cast(pa.float32()).to_numpy().reshape(-1, dim)
    except pa.ArrowInvalid:
        return None
