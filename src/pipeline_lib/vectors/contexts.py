"""Counts how often each term occurs near each other term."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import (
    Array,
    BlockWriter,
    Strings,
    offsets_of,
    read_blocks,
    read_strings,
    write_columns,
)
from pipeline_lib.core.kernel import kernel
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.settings.vectors import Window
from pipeline_lib.vectors.lanes import lanes_kernel, prefetch
from pipeline_lib.vectors.stream import Stream

# Each batch rewrites the counts so far, so a batch should outweigh them.
BATCH_TOKENS = 1 << 25
PAIRS_PER_BAND = 1 << 21
ROWS_PER_BAND = 1 << 12


@dataclass(frozen=True)
class Band:
    """Consecutive rows of a sparse matrix. The cells of a row are in no order."""

    first: int
    offsets: Array
    columns: Array
    values: Array

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.offsets) - 1)


@dataclass(frozen=True)
class Contexts:
    terms: Strings
    bands: list[Band]
    """Terms by contexts. With sides, all left contexts come first, then all right ones."""
    width: int
    notes: tuple[str, ...]

    def save(self, entry: Path) -> None:
        write_columns(entry / "terms.parquet", term=self.terms)
        with (
            BlockWriter(entry / "cells.parquet") as cells,
            BlockWriter(entry / "rows.parquet") as rows,
        ):
            for band in self.bands:
                cells.write(context=band.columns, count=band.values)
                rows.write(cells=np.diff(band.offsets))
        (entry / "contexts.json").write_text(json.dumps({"width": self.width, "notes": self.notes}))

    @staticmethod
    def load(entry: Path) -> "Contexts":
        cells = read_blocks(entry / "cells.parquet", "context", "count")
        bands: list[Band] = []
        for (sizes,), pair in zip(read_blocks(entry / "rows.parquet", "cells"), cells, strict=True):
            bands.append(Band(bands[-1].rows.stop if bands else 0, offsets_of(sizes), *pair))
        facts = json.loads((entry / "contexts.json").read_bytes())
        terms = read_strings(entry / "terms.parquet", "term")
        return Contexts(terms, bands, facts["width"], tuple(facts["notes"]))


def count_contexts(stream: Stream, window: Window) -> Contexts:
    """Memory holds the counts and one batch of tokens."""
    size = len(stream.counts)
    width = size * (1 + window.sides)
    most = np.minimum(stream.counts * 2 * window.reach, 4 * width)
    work = np.cumsum(np.maximum(most, PAIRS_PER_BAND // ROWS_PER_BAND)) // PAIRS_PER_BAND
    edges = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), size]
    bands = [
        Band(a, np.zeros(b - a + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
        for a, b in itertools.pairwise(edges)
    ]
    for text in _batches(text for text, _ in stream.texts()):
        _add_batch(text, bands, size, window)
    return Contexts(stream.terms, bands, width, stream.notes)


def _batches(texts: Iterable[Array]) -> Iterator[Array]:
    pending: list[Array] = []
    for text in texts:
        pending.append(text)
        if sum(map(len, pending)) >= BATCH_TOKENS:
            batch, pending = np.concatenate(pending), []
            yield batch
    if pending:
        yield np.concatenate(pending)


def _add_batch(text: Array, bands: list[Band], size: int, window: Window) -> None:
    starts, places = _places_by_term(text, size)
    weights = np.ones(window.reach)
    if window.distance_weighting:
        weights = np.arange(window.reach, 0, -1) / window.reach
    right = size * window.sides

    def grow(band: Band) -> Band:
        own = starts[band.first : band.rows.stop + 1]
        most = np.minimum(np.diff(own) * 2 * window.reach + np.diff(band.offsets), size + right)
        columns = np.empty(most.sum() + 1, np.int32)
        values = np.empty(most.sum(), np.float32)
        earlier = band.offsets, band.columns, band.values
        sums = np.zeros(size + right)
        offsets = _count_rows(text, own, places, weights, right, earlier, sums, columns, values)
        return Band(band.first, offsets, columns[: offsets[-1]], values[: offsets[-1]])

    for number, band in enumerate(thread_map(grow, bands)):
        bands[number] = band


@kernel
def _places_by_term(text: Array, size: int) -> tuple[Array, Array]:
    starts = np.zeros(size + 2, np.int64)
    for term in text:
        starts[term + 2] += term >= 0
    starts = np.cumsum(starts)
    places = np.empty(starts[-1], np.int32)
    for place, term in enumerate(text):
        if term >= 0:
            places[starts[term + 1]] = place
            starts[term + 1] += 1
    return starts[:-1], places


@lanes_kernel
def _count_rows(
    text: Array,
    starts: Array,
    places: Array,
    weights: Array,
    right: int,
    earlier: tuple[Array, Array, Array],
    sums: Array,
    columns: Array,
    values: Array,
) -> Array:
    """Fills one dense row of sums per term, so no pair is ever listed or sorted."""
    old_offsets, old_columns, old_values = earlier
    offsets = np.zeros(len(starts), np.int64)
    size = np.uint64(0)
    for row in range(len(starts) - 1):
        for cell in range(old_offsets[row], old_offsets[row + 1]):
            columns[size] = old_columns[cell]
            sums[old_columns[cell]] = old_values[cell]
            size += np.uint64(1)
        for i in range(starts[row], starts[row + 1]):
            coming = places[min(i + 12, len(places) - 1)]
            prefetch(text, coming - 5)
            prefetch(text, coming + 5)
            for step, shift in ((-1, 0), (1, right)):
                place = places[i]
                for weight in weights:
                    place += step
                    term = text[np.uint64(place)]
                    if term < 0:
                        break
                    column = np.uint64(term + shift)
                    columns[size] = column
                    size += np.uint64(sums[column] == 0)
                    sums[column] += weight
        offsets[row + 1] = size
        for cell in range(offsets[row], offsets[row + 1]):
            values[cell] = sums[columns[cell]]
            sums[columns[cell]] = 0
    return offsets
