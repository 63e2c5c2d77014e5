"""Text as integers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import (
    Array,
    BlockWriter,
    Strings,
    offsets_of,
    read_blocks,
    read_strings,
    sum_pieces,
)

GAP = -1
"""The id of a removed word. It keeps its place, so no phrase appears that the text did not hold."""
JOINED, CLAUSE, SENTENCE = 0, 1, 2
"""What lies before a token: only space or a hyphen, dropped punctuation, or a sentence's end."""
BLOCK_TOKENS = 1 << 21
# A document's own bookkeeping, in tokens, so that a block of empty documents is bounded too.
DOCUMENT_TOKENS = 8


@dataclass(frozen=True)
class Tokens:
    """A block of whole documents."""

    ids: Array
    """int32, a place in some vocabulary or GAP."""
    breaks: Array
    """uint8, what lies before each token. Every document starts with SENTENCE."""
    offsets: Array
    """int64, where each document starts, and where the last one ends."""

    @property
    def documents(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> Array:
        """The number of terms in each document, gaps left out."""
        return sum_pieces(self.ids != GAP, self.offsets, np.int32)

    def between(self, start: int, stop: int) -> "Tokens":
        """A run of documents, without a copy."""
        span = slice(self.offsets[start], self.offsets[stop])
        return Tokens(
            self.ids[span], self.breaks[span], self.offsets[start : stop + 1] - span.start
        )

    def keep(self, documents: Array) -> "Tokens":
        """The documents that a mask marks."""
        if documents.all():
            return self
        sizes = np.diff(self.offsets)
        kept = np.repeat(documents, sizes)
        return Tokens(self.ids[kept], self.breaks[kept], offsets_of(sizes[documents]))


def join(blocks: Sequence[Tokens]) -> Tokens:
    if len(blocks) == 1:
        return blocks[0]
    return Tokens(
        np.concatenate([block.ids for block in blocks]),
        np.concatenate([block.breaks for block in blocks]),
        offsets_of(np.concatenate([np.diff(block.offsets) for block in blocks])),
    )


def write_tokens(entry: Path, blocks: Iterable[Tokens]) -> None:
    """Stores word ids, each with its break in the two lowest bits."""
    with (
        BlockWriter(entry / "tokens.parquet") as tokens,
        BlockWriter(entry / "lengths.parquet") as lengths,
    ):
        for block in blocks:
            tokens.write(token=block.ids << 2 | block.breaks)
            lengths.write(tokens=np.diff(block.offsets))


def read_tokens(entry: Path) -> Iterator[Tokens]:
    # A shard with no documents has no token files.
    if (entry / "tokens.parquet").exists():
        tokens = read_blocks(entry / "tokens.parquet", "token")
        sizes = read_blocks(entry / "lengths.parquet", "tokens")
        for (packed,), (lengths,) in zip(tokens, sizes, strict=True):
            yield Tokens(packed >> 2, packed.astype(np.uint8) & 3, offsets_of(lengths))


@dataclass(frozen=True)
class TermCorpus:
    """The whole corpus as term ids: each shard's tokens, seen through its map to the terms."""

    shards: tuple[Path, ...]
    entry: Path

    @cached_property
    def terms(self) -> Strings:
        """In sorted order, so that a tie broken by id is broken by term."""
        return read_strings(self.entry / "terms.parquet", "term")

    def blocks(self, documents: Array | None = None) -> Iterator[Tokens]:
        """Streams all documents, or those that a mask marks.

        The edges of the blocks follow from these documents alone, not from the shards, so even sums
        of floats come out the same for any number of shards.
        """
        return _even_blocks(self._stored_blocks(documents))

    def _stored_blocks(self, documents: Array | None) -> Iterator[Tokens]:
        first = 0
        maps = read_blocks(self.entry / "maps.parquet", "term")
        for shard, (term_of,) in zip(self.shards, maps, strict=True):
            for block in read_tokens(shard):
                kept = block
                if documents is not None:
                    kept = block.keep(documents[first : first + block.documents])
                first += block.documents
                yield replace(kept, ids=term_of.take(kept.ids))


def _even_blocks(blocks: Iterable[Tokens]) -> Iterator[Tokens]:
    pending: list[Tokens] = []
    filled = 0
    for block in blocks:
        ends = block.offsets + DOCUMENT_TOKENS * np.arange(block.documents + 1)
        start = 0
        while start < block.documents:
            stop = min(int(ends.searchsorted(ends[start] + BLOCK_TOKENS - filled)), block.documents)
            pending.append(block.between(start, stop))
            filled += ends[stop] - ends[start]
            start = stop
            if filled >= BLOCK_TOKENS:
                yield join(pending)
                pending, filled = [], 0
    if pending:
        yield join(pending)
