"""Turns a reader's batch into the document table's columns. Labels and ids are always strings."""

import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.core.arrays import Strings, as_strings, offsets_of
from pipeline_lib.errors import UserError
from pipeline_lib.reading.account import Batch, Reading
from pipeline_lib.settings.corpus import SourceFile
from pipeline_lib.settings.formats import printable

STRING = pa.large_string()
# Given a bare Python value, Arrow spends half a millisecond on inferring its type.
EMPTY = pa.scalar("", STRING)


def to_documents(batch: Batch, file: SourceFile, done: int, reading: Reading) -> pa.Table:
    """`id`, `text`, `labels` and `side` for a batch that follows `done` rows of its file."""
    try:
        text = _text(batch, reading)
        ids = _ids(batch, file, done, reading)
        labels = _labels(batch, file, reading)
        side = _repeat(file.side, len(text)) if batch.side is None else _strings(batch.side)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise UserError(
            f"{file.path}: a configured column does not hold text ({error}). "
            "Check `corpus.text`, `corpus.label` and `corpus.id`."
        ) from None
    sizes = pc.binary_length(text).to_numpy()
    reading.check_document(sizes.max(), ids[sizes.argmax()].as_py())
    empty = np.flatnonzero((sizes == 0) | np.asarray(pc.utf8_is_space(text)))
    reading.count("rows", len(text))
    reading.count("empty", len(empty), ids[empty[0]].as_py() if len(empty) else "")
    reading.count("unlabelled", int(np.count_nonzero(np.diff(labels.offsets) == 0)))
    return pa.table({"id": ids, "text": text, "labels": labels, "side": side})


def _whole(column: Any) -> Any:
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _strings(column: Any) -> Strings:
    column = _whole(column)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return as_strings(column)


def _is_list(column: Any) -> bool:
    return hasattr(column.type, "value_field")


def _repeat(value: str | None, times: int) -> Strings:
    return pa.repeat(pa.scalar(value and printable(value), STRING), times)


def _text(batch: Batch, reading: Reading) -> Strings:
    parts = []
    for column in map(_whole, batch.texts):
        if _is_list(column):
            column = pc.binary_join(column.cast(pa.large_list(STRING)), pa.scalar(" ", STRING))
        column = _strings(column)
        parts.append(column.fill_null("") if column.null_count else column)
    text = parts[0]
    if len(parts) > 1:
        # A blank line ends a sentence, so no phrase runs from a title into the body.
        text = pc.binary_join_element_wise(*parts, pa.scalar("\n\n", STRING))
    if reading.corpus.strip_html:
        from pipeline_lib.reading.markup import strip_html

        text = strip_html(text)
    return text


def _tidy(names: Strings) -> Strings:
    """Trimmed and composed; null where nothing is left."""
    names = pc.utf8_trim_whitespace(names)
    if pc.string_is_ascii(names).false_count:
        coded = names.dictionary_encode()
        composed = [unicodedata.normalize("NFC", name) for name in coded.dictionary.to_pylist()]
        names = pa.array(composed, STRING).take(coded.indices)
    empty = pc.equal(names, EMPTY)
    return pc.if_else(empty, None, names) if empty.true_count else names


def _ids(batch: Batch, file: SourceFile, done: int, reading: Reading) -> Strings:
    given = None if batch.id is None else _tidy(_strings(batch.id))
    if given is not None and not given.null_count:
        return given
    numbers = np.arange(len(batch.texts[0])) + done + 1 if batch.numbers is None else batch.numbers
    name = unicodedata.normalize("NFC", printable(file.name))
    made = pc.binary_replace_slice(pa.array(numbers).cast(STRING), 0, 0, f"{name}:")
    if given is None:
        return made
    reading.count("missing_ids", given.null_count, made.filter(given.is_null())[0].as_py())
    return pc.coalesce(given, made)


def _labels(batch: Batch, file: SourceFile, reading: Reading) -> Any:
    corpus, size = reading.corpus, len(batch.texts[0])
    named = batch.label is None or (corpus.label_from and file.format != "files")
    if corpus.label is None or named:
        column = _repeat(None if corpus.label is None else file.label, size)
    else:
        column = _whole(batch.label)
    if corpus.label_separator and not _is_list(column):
        column = pc.split_pattern(_strings(column), corpus.label_separator)
    listed = _is_list(column)
    rows = np.arange(size)
    if listed:
        rows = rows.repeat(pc.list_value_length(column).fill_null(0).to_numpy())
        column = column.flatten()
    names = _strings(column)
    names = _tidy(pc.utf8_lower(names) if corpus.label_case == "merge" else names)
    if names.null_count:
        rows, names = rows[np.asarray(names.is_valid())], names.drop_null()
    if listed and len(names):
        coded = names.dictionary_encode()
        pairs = rows * len(coded.dictionary) + coded.indices.to_numpy()
        firsts = np.sort(np.unique(pairs, return_index=True)[1])
        rows, names = rows[firsts], names.take(firsts)
    counts = np.bincount(rows, minlength=size)
    # fastText writes one label as it writes several.
    if listed and (file.format != "fasttext" or counts.max() > 1):
        reading.multi_label = True
    return pa.LargeListArray.from_arrays(offsets_of(counts), names)
