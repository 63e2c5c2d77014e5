"""Text as integers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import (
    Array,
    BlockWriter,
    Strings,
    look_up,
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
    beside: Array | None = None
    """int32, a second term that each token counts towards, such as its hypernym, or GAP."""
    marks: Array | None = None
    """What a stage has asked to know about each token's word."""

    @property
    def documents(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> Array:
        """The number of terms in each document, gaps left out."""
        return sum_pieces(self.ids != GAP, self.offsets, np.int32)

    def between(self, start: int, stop: int) -> "Tokens":
        """A run of documents, without a copy."""
        span = slice(self.offsets[start], self.offsets[stop])
        offsets = self.offsets[start : stop + 1] - span.start
        return Tokens(offsets=offsets, **{name: row[span] for name, row in self._rows().items()})

    def keep(self, documents: Array) -> "Tokens":
        """The documents that a mask marks."""
        if documents.all():
            return self
        sizes = np.diff(self.offsets)
        kept = np.repeat(documents, sizes)
        rows = {name: row[kept] for name, row in self._rows().items()}
        return Tokens(offsets=offsets_of(sizes[documents]), **rows)

    def renumbered(self, table: Array) -> "Tokens":
        """The same tokens in another vocabulary. `table` gives each id's new one, or GAP."""
        beside = None if self.beside is None else look_up(table, self.beside)
        return Tokens(look_up(table, self.ids), self.breaks, self.offsets, beside, self.marks)

    def _rows(self) -> dict[str, Array]:
        """The arrays that hold a value for each token."""
        return {
            name: row for name, row in vars(self).items() if name != "offsets" and row is not None
        }


def join(blocks: Sequence[Tokens]) -> Tokens:
    if len(blocks) == 1:
        return blocks[0]
    rows = [block._rows() for block in blocks]
    return Tokens(
        offsets=offsets_of(np.concatenate([np.diff(block.offsets) for block in blocks])),
        **{name: np.concatenate([own[name] for own in rows]) for name in rows[0]},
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
    marks_of: Callable[[Path], Array] | None = None
    """Gives a value for each word of a shard, which its tokens then carry as `marks`."""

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
        from pipeline_lib.core.keys import gather

        first = 0
        # Every column: each word's term, then the term beside it if there is one.
        maps = read_blocks(self.entry / "maps.parquet")
        for shard, columns in zip(self.shards, maps, strict=True):
            tables = dict(zip(("ids", "beside"), columns, strict=False))
            if self.marks_of:
                tables["marks"] = self.marks_of(shard)
            for block in read_tokens(shard):
                kept = block
                if documents is not None:
                    kept = block.keep(documents[first : first + block.documents])
                first += block.documents
                rows = {name: gather(table, kept.ids) for name, table in tables.items()}
                yield Tokens(breaks=kept.breaks, offsets=kept.offsets, **rows)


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
