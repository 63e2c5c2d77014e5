"""Reads a corpus's files into the document table, a block at a time."""

import errno
import importlib
import itertools
import json
import lzma
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.core.arrays import BlockWriter
from pipeline_lib.core.documents import BLOCK_BYTES, SCHEMA
from pipeline_lib.core.parallel import thread_count
from pipeline_lib.core.progress import progress
from pipeline_lib.errors import UserError
from pipeline_lib.reading.account import SMALL_BYTES, Batch, Reading, Source
from pipeline_lib.reading.fields import to_documents
from pipeline_lib.reading.plain import read_files
from pipeline_lib.settings.corpus import Column, Corpus, SourceFile
from pipeline_lib.settings.formats import format_of, opener_of, printable, split_name

T = TypeVar("T")

# By name, so that a job imports only the reader that it needs.
READERS = {
    "csv": ("delimited", "read_delimited"),
    "excel": ("excel", "read_excel"),
    "jsonl": ("records", "read_json"),
    "json": ("records", "read_json"),
    "parquet": ("parquet", "read_parquet"),
    "fasttext": ("plain", "read_fasttext"),
    "lines": ("plain", "read_lines"),
}
# What a row weighs beside its text, so that a block of empty texts ends too.
ROW_BYTES = 4
AHEAD = 4


def write_documents(
    files: Sequence[SourceFile],
    corpus: Corpus,
    split_column: Column | None,
    entry: Path,
    skipped: tuple[int, str] = (0, ""),
) -> None:
    """Writes `documents.parquet` and the account of the reading, `reading.json`.

    `skipped` is the number of files that the listing left out, and the name of the first.
    """
    reading = Reading(corpus, split_column)
    reading.count("skipped_files", *skipped)
    with BlockWriter(entry / "documents.parquet") as writer:
        tables = read_tables(open_sources(files, reading, entry), reading)
        for block in progress(map(_with_digests, _blocks(_gathered(tables))), None, size=len):
            writer.write(**{name: block[name] for name in SCHEMA.names})
    (entry / "reading.json").write_text(json.dumps(reading.summary()))


def open_sources(
    files: Sequence[SourceFile], reading: Reading, entry: Path | None = None
) -> Iterator[Source]:
    """Each source can be read until the next is drawn.

    Downloads and archives take space in the cache that `entry` lies in, or else in temporary files.
    """
    for file in files:
        source = Source(file, opener_of(file.path))
        if not file.url and file.format != "archive":
            yield source
            continue
        from pipeline_lib.reading.archives import open_archive
        from pipeline_lib.reading.downloads import fetch

        with ExitStack() as stack, worded_errors([source]):
            if file.url:
                cache = entry.parents[1] if entry else stack.enter_context(TemporaryDirectory())
                opener = opener_of(str(fetch(file.url, Path(cache, "downloads"))))
                kind = format_of(file.name, opener, reading.corpus)
                source = Source(file._replace(format=kind), opener)
            packed = file.format == "archive"
            yield from open_archive(source, reading, entry, stack) if packed else [source]


def read_tables(sources: Iterable[Source], reading: Reading) -> Iterator[pa.Table]:
    for batch, file, done in _ahead(_batches(sources, reading)):
        reading.formats[printable(split_name(file.name)[1])] = file.format
        yield to_documents(batch, file, done, reading)


def _batches(
    sources: Iterable[Source], reading: Reading
) -> Iterator[tuple[Batch, SourceFile, int]]:
    """Each batch with its file and the number of that file's rows before it."""
    current: list[Source] = []

    def noting(group: Iterable[Source]) -> Iterator[Source]:
        for source in group:
            current[:] = [source]
            yield source

    with worded_errors(current):
        for kind, group in itertools.groupby(sources, lambda source: source.file.format):
            if kind == "files":
                for batch in read_files(noting(group), reading):
                    yield batch, current[0].file, 0
                continue
            module, function = READERS[kind]
            read = getattr(importlib.import_module(f"{__package__}.{module}"), function)
            for source in noting(group):
                done = 0
                for batch in read(source, reading):
                    if size := len(batch.texts[0]):
                        yield batch, source.file, done
                    done += size


@contextmanager
def worded_errors(current: list[Source]) -> Iterator[None]:
    """Words the failure to read the source that `current` holds at that time."""
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if not current or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise UserError(f"Cannot read {current[0].file.path}: {reason}.") from None


def _ahead(items: Iterator[T]) -> Iterator[T]:
    """Draws the next item on a second thread while the caller works on this one."""
    if thread_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(next, items, None) for _ in range(AHEAD))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item


def _with_digests(table: pa.Table) -> pa.Table:
    from pipeline_lib.reading.digests import digest_texts

    digests = [digest_texts(texts) for texts in table["text"].chunks if len(texts)]
    return table.append_column("digest", pa.chunked_array(digests, pa.uint64()))


def _gathered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Joins runs of small tables, since each has a fixed cost and a corpus may have very many."""
    for small, run in itertools.groupby(tables, lambda table: table.nbytes < SMALL_BYTES):
        while group := list(itertools.islice(run, 256 if small else 1)):
            yield pa.concat_tables(group).combine_chunks()


def _blocks(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same rows in blocks of about BLOCK_BYTES; at least one block."""
    held, size, some = [SCHEMA.empty_table().drop_columns("digest")], 0, False
    for table in tables:
        ends = np.cumsum(pc.binary_length(table["text"]).to_numpy() + ROW_BYTES) + size
        start = base = 0
        while (stop := int(ends.searchsorted(base + BLOCK_BYTES)) + 1) <= len(table):
            yield pa.concat_tables([*held, table.slice(start, stop - start)])
            held, start, base, some = [], stop, int(ends[stop - 1]), True
        held.append(table.slice(start))
        size = int(ends[-1]) - base
    if size or not some:
        yield pa.concat_tables(held)
