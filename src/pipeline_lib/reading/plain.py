"""Reads plain text: a document per line, fastText's labelled lines, or a document per file."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.errors import UserError
from pipeline_lib.reading import account
from pipeline_lib.reading.account import Batch, Reading, Source
from pipeline_lib.reading.decoding import decode, read_chunks
from pipeline_lib.reading.fields import EMPTY
from pipeline_lib.settings.formats import FASTTEXT_LABEL, printable


def read_lines(source: Source, reading: Reading) -> Iterator[Batch]:
    _refuse_columns(source, reading)
    line = 1
    for chunk in read_chunks(source, reading):
        lines = _split(chunk.data)
        numbers = np.arange(line, line + len(lines))
        line += len(lines)
        blank = pc.or_(pc.utf8_is_space(lines), pc.equal(lines, EMPTY))
        if blank.true_count and not reading.blank_lines:
            reading.count("blank", blank.true_count)
            kept = pc.invert(blank)
            lines, numbers = lines.filter(kept), numbers[np.asarray(kept)]
        yield Batch([lines], numbers=numbers)


def _split(data: bytes) -> pa.Array:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 10)
    if not data.endswith(b"\n"):
        ends = np.append(ends, len(data))
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data.replace(b"\n", b""))]
    return pa.Array.from_buffers(pa.large_string(), len(ends), buffers)


def read_fasttext(source: Source, reading: Reading) -> Iterator[Batch]:
    for batch in read_lines(source, reading):
        # Each piece after the first is a label, then whatever text follows it.
        pieces = pc.split_pattern(batch.texts[0], FASTTEXT_LABEL)
        starts = pieces.offsets.to_numpy()
        parts = pc.utf8_split_whitespace(pieces.values, max_splits=1)
        first, stop = parts.offsets.to_numpy()[:-1], parts.offsets.to_numpy()[1:]
        is_label = np.ones(len(parts), bool)
        is_label[starts[:-1]] = False
        label_starts = starts - np.arange(len(starts), dtype=starts.dtype)
        labels = pa.ListArray.from_arrays(label_starts, parts.values.take(first[is_label]))
        rest = parts.values.take(pa.array(stop - 1, mask=stop - first < 2)).fill_null("")
        words = pa.ListArray.from_arrays(starts, pc.if_else(is_label, rest, pieces.values))
        texts = pc.binary_join(words, EMPTY)
        yield Batch([pc.ascii_trim_whitespace(texts)], labels, numbers=batch.numbers)


def read_files(sources: Iterable[Source], reading: Reading) -> Iterator[Batch]:
    """A row for each source."""
    rows: list[tuple[str, str | None, str, str | None]] = []
    size = 0
    for source in sources:
        _refuse_columns(source, reading)
        file, text = source.file, _read_text(source, reading)
        rows.append((text, file.label and printable(file.label), printable(file.name), file.side))
        size += len(text) + len(file.name)
        if size >= account.CHUNK_BYTES:
            yield _to_batch(rows)
            rows, size = [], 0
    if rows:
        yield _to_batch(rows)


def _read_text(source: Source, reading: Reading) -> str:
    data = source.read(int(reading.corpus.max_document_mb * 1e6) + 1)
    advice = "For a document per line, set `corpus.format: lines`. "
    reading.check_document(len(data), source.file.path, advice)
    text = decode(data, source, reading).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _to_batch(rows: list[tuple[str, str | None, str, str | None]]) -> Batch:
    texts, *others = (pa.array(column, pa.large_string()) for column in zip(*rows, strict=True))
    return Batch([texts], *others)


def _refuse_columns(source: Source, reading: Reading) -> None:
    if reading.split_column is not None and source.file.side is None:
        raise UserError(
            f"{source.file.path} is plain text, so it has no column for `split.column`. "
            "Name the test documents with `corpus.test`."
        )
