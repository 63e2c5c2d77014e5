"""Document-by-feature counts, stored and streamed a block at a time."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import (
    Array,
    BlockWriter,
    count_rows,
    offsets_of,
    read_blocks,
    read_columns,
)
from pipeline_lib.core.split import Split

GROUPS = ("words", "chars")
CELLS_IN_MEMORY = 1 << 25


@dataclass(frozen=True)
class Batch:
    """What is known of a block of documents before anything is fitted."""

    counts: tuple[csr_array, ...]
    """int32, a matrix for each counted group."""
    lengths: Array
    """The number of terms in each document, features or not."""
    means: Array | None = None
    """The mean word vector of each document."""

    def rows(self, chosen: Array) -> "Batch":
        """The documents that a mask marks."""
        if chosen.all():
            return self
        places = np.flatnonzero(chosen)
        means = None if self.means is None else self.means[places]
        return Batch(tuple(matrix[places] for matrix in self.counts), self.lengths[places], means)


def write_counts(entry: Path, blocks: Iterable[tuple[csr_array, Array]]) -> None:
    """Stores blocks of counts, each with its documents' lengths."""
    first = 0
    with (
        BlockWriter(entry / "counts.parquet", packed=("document", "count")) as cells,
        BlockWriter(entry / "rows.parquet") as rows,
    ):
        for matrix, lengths in blocks:
            sizes = np.diff(matrix.indptr)
            documents = np.arange(first, first + len(sizes), dtype=np.int32).repeat(sizes)
            terms = matrix.indices.astype(np.int32, copy=False)
            cells.write(document=documents, term_id=terms, count=matrix.data)
            rows.write(cells=sizes.astype(np.int32), length=lengths)
            first += len(sizes)


def read_counts(entry: Path) -> Iterator[tuple[csr_array, Array]]:
    width = count_rows(entry / "terms.parquet")
    cells = read_blocks(entry / "counts.parquet", "term_id", "count")
    rows = read_blocks(entry / "rows.parquet", "cells", "length")
    for (terms, counts), (sizes, lengths) in zip(cells, rows, strict=True):
        starts = offsets_of(sizes).astype(np.int32)
        yield csr_array((counts, terms, starts), shape=(len(sizes), width)), lengths


@dataclass(frozen=True)
class Dataset:
    """The split with the features of every document."""

    split: Split
    groups: dict[str, Path]
    """The entry of each counted group."""
    means: Path | None

    @staticmethod
    def open(entries: Mapping[str, tuple[Path, ...]]) -> "Dataset":
        """From entries by role: `split`, and any of `words`, `chars` and `means`."""
        groups = {name: entries[name][0] for name in GROUPS if name in entries}
        means = entries["means"][0] if "means" in entries else None
        return Dataset(Split.load(entries["split"][0]), groups, means)

    @cached_property
    def widths(self) -> list[int]:
        return [count_rows(entry / "terms.parquet") for entry in self.groups.values()]

    @cached_property
    def cells(self) -> int:
        return sum(count_rows(entry / "counts.parquet") for entry in self.groups.values())

    @cached_property
    def dimensions(self) -> int:
        """The length of the mean word vectors, or 0."""
        return count_rows(self.means / "means.parquet") // len(self.lengths) if self.means else 0

    @cached_property
    def lengths(self) -> Array:
        entry = next(iter(self.groups.values()), self.means)
        assert entry is not None
        return read_columns(entry / "rows.parquet", "length")[0]

    @cached_property
    def held(self) -> list[Batch] | None:
        """All batches, if they are few enough to keep for the many passes of a sweep."""
        return list(self._read()) if self.cells <= CELLS_IN_MEMORY else None

    def batches(self, chosen: Array, again: bool = False) -> Iterator[tuple[Array, Batch]]:
        """Streams the documents that a mask marks, with their numbers.

        `again` says that more passes will follow, so a small dataset should stay in memory.
        """
        first = 0
        for batch in (again and self.held) or self._read():
            mask = chosen[first : first + len(batch.lengths)]
            if mask.any():
                yield first + np.flatnonzero(mask), batch.rows(mask)
            first += len(mask)

    def _read(self) -> Iterator[Batch]:
        first = 0
        streams = [read_counts(entry) for entry in self.groups.values()]
        means = _read_means(self.means) if self.means else itertools.repeat(None)
        for *counted, mean in zip(*streams, means, strict=False):
            stop = first + len(counted[0][1] if mean is None else mean)
            yield Batch(tuple(matrix for matrix, _ in counted), self.lengths[first:stop], mean)
            first = stop


def write_means(entry: Path, blocks: Iterable[tuple[Array, Array]]) -> None:
    """Stores blocks of mean vectors, each with its documents' lengths."""
    with BlockWriter(entry / "means.parquet") as cells, BlockWriter(entry / "rows.parquet") as rows:
        for means, lengths in blocks:
            cells.write(value=means.ravel())
            rows.write(length=lengths)


def _read_means(entry: Path) -> Iterator[Array]:
    cells = read_blocks(entry / "means.parquet", "value")
    for (values,), (lengths,) in zip(
        cells, read_blocks(entry / "rows.parquet", "length"), strict=True
    ):
        yield values.reshape(len(lengths), -1)
