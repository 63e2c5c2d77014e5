"""Cuts texts into tokens and numbers their words. Words keep their case and spelling here."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import Strings, write_columns
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.progress import Progress
from pipeline_lib.core.tokens import Tokens, write_tokens
from pipeline_lib.settings.text import Scanning
from pipeline_lib.text.spans import Spans, find_spans
from pipeline_lib.text.vocabulary import Vocabulary


def tokenize(texts: Strings, scanning: Scanning) -> tuple[Tokens, Strings]:
    """One block of texts as tokens, and the words that their ids stand for."""
    spans = _tag(texts, scanning, None) if scanning.tagger else find_spans(texts, scanning)
    vocabulary = Vocabulary(len(spans.starts))
    return spans.number(vocabulary), vocabulary.words()


def tokenize_shard(
    blocks: Iterable[Strings], scanning: Scanning, entry: Path, meter: Progress | None = None
) -> None:
    """Stores a shard's tokens, and its own vocabulary with counts in `words.parquet`.

    A tagger, which is slow, tells `meter` how many bytes of text it has done.
    """
    vocabulary = Vocabulary()
    counts = np.zeros(0, np.int64)
    if scanning.tagger:
        found: Iterator[Spans] = (_tag(texts, scanning, meter) for texts in blocks)
    else:
        found = thread_map(lambda texts: find_spans(texts, scanning), blocks)

    def numbered() -> Iterator[Tokens]:
        nonlocal counts
        for spans in found:
            tokens = spans.number(vocabulary)
            earlier, counts = counts, np.bincount(tokens.ids, minlength=len(counts))
            counts[: len(earlier)] += earlier
            yield tokens

    write_tokens(entry, numbered())
    write_columns(entry / "words.parquet", word=vocabulary.words(), count=counts)


def _tag(texts: Strings, scanning: Scanning, meter: Progress | None) -> Spans:
    from pipeline_lib.text.tagging import tag_texts

    return tag_texts(texts, scanning, meter)
