"""Cuts texts into tokens and numbers their words. Words keep their case and spelling here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import Array, Strings, as_strings, offsets_of, write_columns
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.tokens import CLAUSE, JOINED, SENTENCE, Tokens, write_tokens
from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Scanning
from pipeline_lib.text.scanner import character_kinds, scan
from pipeline_lib.text.vocabulary import PADDING, Vocabulary

SENTENCE_END = r"""([.!?\u2026]["')\]\u201d\u2019]*\s+|[\u3002\uff01\uff1f]|\n\s*\n)"""


@dataclass(frozen=True)
class Spans:
    """Tokens as spans of bytes, before they are numbered."""

    data: Array
    starts: Array
    ends: Array
    breaks: Array
    offsets: Array

    def number(self, vocabulary: Vocabulary) -> Tokens:
        return Tokens(vocabulary.add(self.data, self.starts, self.ends), self.breaks, self.offsets)


def find_spans(texts: Strings, scanning: Scanning) -> Spans:
    if scanning.pattern is not None:
        return _match_pattern(texts, scanning.pattern)
    data, offsets = _bytes_of(texts)
    kinds = character_kinds(scanning.elision)
    return Spans(
        data, *scan(data, offsets, kinds, scanning.punctuation, (JOINED, CLAUSE, SENTENCE))
    )


def tokenize(texts: Strings, scanning: Scanning) -> tuple[Tokens, Strings]:
    """One block of texts as tokens, and the words that their ids stand for."""
    vocabulary = Vocabulary()
    return find_spans(texts, scanning).number(vocabulary), vocabulary.words()


def tokenize_shard(blocks: Iterable[Strings], scanning: Scanning, entry: Path) -> None:
    """Stores a shard's tokens, and its own vocabulary with counts in `words.parquet`."""
    vocabulary = Vocabulary()
    counts = np.zeros(0, np.int64)

    def numbered() -> Iterator[Tokens]:
        nonlocal counts
        for spans in thread_map(lambda texts: find_spans(texts, scanning), blocks):
            tokens = spans.number(vocabulary)
            earlier, counts = counts, np.bincount(tokens.ids, minlength=len(counts))
            counts[: len(earlier)] += earlier
            yield tokens

    write_tokens(entry, numbered())
    write_columns(entry / "words.parquet", word=vocabulary.words(), count=counts)


def _bytes_of(strings: Strings) -> tuple[Array, Array]:
    """The strings' bytes, padded, and their offsets in them."""
    _, offset_buffer, data_buffer = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[strings.offset :][: len(strings) + 1]
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    return np.concatenate([data, np.zeros(PADDING, np.uint8)]), offsets - offsets[0]


def _match_pattern(texts: Strings, pattern: str) -> Spans:
    import polars as pl

    sentences = pl.Series(texts).str.replace_all(SENTENCE_END, "${1}\x1e").str.split("\x1e")
    try:
        found = sentences.explode().str.normalize("NFC").str.extract_all(pattern)
    except pl.exceptions.ComputeError as error:
        reason = str(error).partition("error: ")[2].strip().rpartition("error: ")[2].split("\n")[0]
        raise UserError(f"`tokens.pattern` is not a usable regular expression: {reason}.") from None
    found = found.list.filter(pl.element() != "")
    data, edges = _bytes_of(as_strings(found.explode().drop_nulls()))
    firsts = offsets_of(found.list.len().to_numpy())
    breaks = np.full(len(edges), JOINED, np.uint8)
    breaks[firsts] = SENTENCE
    offsets = firsts[offsets_of(sentences.list.len().to_numpy())]
    return Spans(
        data, edges[:-1].astype(np.int32), edges[1:].astype(np.int32), breaks[:-1], offsets
    )
