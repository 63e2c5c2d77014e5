"""Reads new documents: as the model's corpus was read where they are of its kind, else plainly."""

import itertools
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa

from pipeline_lib.errors import UserError
from pipeline_lib.plan.sources import list_corpus, named_apart
from pipeline_lib.reading.account import Reading, Source
from pipeline_lib.reading.corpus import open_sources, read_tables
from pipeline_lib.settings.corpus import Column, Corpus, SourceFile
from pipeline_lib.settings.formats import ARCHIVES, TABLES, opener_of, plain_format, split_name

STANDARD_INPUT = "/dev/stdin"
FOR_ANY_FILE = ("strip_html", "max_document_mb", "max_unpacked_gb")
WITHOUT_COLUMNS = ("lines", "files", "fasttext")
NOTHING = pl.DataFrame(schema={"id": pl.String, "text": pl.String})


@dataclass(frozen=True)
class Reader:
    saved: dict[str, Any]
    """The settings that the model's corpus was read with."""
    formats: dict[str, str]
    """The format of each extension in that corpus."""
    given: dict[str, Any]
    """The user's settings, which win."""
    notes: list[str] = field(default_factory=list)
    """What the user should know of the reading so far."""

    def list_inputs(self, inputs: Sequence[str]) -> list[SourceFile]:
        """The files that some paths name. `-`, or no path, is standard input."""
        return named_apart([file for name in inputs or ["-"] for file in self._list(name)])

    def read(self, files: Sequence[SourceFile]) -> Iterator[pl.DataFrame]:
        """Blocks of `id` and `text`, at least one."""
        some = False
        for ways, group in itertools.groupby(files, self._ways):
            own = list(group)
            # Small files are read many at a time. A table may need a way of its own.
            for part in [own] if own[0].format == "files" else [[file] for file in own]:
                for table in self._read_either_way(part, ways):
                    yield pl.DataFrame(table.select(["id", "text"]))
                    some = True
        if not some:
            yield NOTHING

    def _list(self, name: str) -> list[SourceFile]:
        kind, plain = self.given.get("format"), self._corpus(*FOR_ANY_FILE)
        name = STANDARD_INPUT if name == "-" else name
        if _is_stream(name):
            return [SourceFile(name, os.path.basename(name), kind or "lines", None, None)]
        extension = split_name(name)[1]
        if os.path.isfile(name) and extension not in ARCHIVES:
            kind = kind or self.formats.get(extension) or TABLES.get(extension)
            kind = kind or plain_format(name, opener_of(name), plain) or "lines"
        elif not os.path.exists(name) and not set(name) & set("*?["):
            raise UserError(f"The input {name} does not exist.")
        elif not os.path.exists(name):
            kind = kind or (self.formats.get(extension) if extension else None)
        listing = list_corpus(replace(plain, path=(name,), format=kind))
        if listing.skipped:
            self.notes.append(
                f"Files in {name} that were not read: {len(listing.skipped):,} "
                f"(first: {listing.skipped[0]}). Name them as inputs to label them."
            )
        return listing.files

    def _ways(self, file: SourceFile) -> tuple[Corpus, ...]:
        """The settings to try, in order."""
        trained, plain = self._corpus(*self.saved), self._corpus(*FOR_ANY_FILE)
        if file.path == STANDARD_INPUT and file.format == "lines":
            return (plain,)
        if file.format in WITHOUT_COLUMNS:
            return (trained if file.format in self.formats.values() else plain,)
        own = [trained, replace(trained, id=plain.id)]
        # Any table has a first column, so a header that says `text` is the better evidence.
        if any(isinstance(column, int) for column in trained.text):
            return tuple(dict.fromkeys([plain, *own]))
        if file.format != "archive" and split_name(file.name)[1] not in self.formats:
            own = [replace(plain, text=way.text, id=way.id) for way in own]
        return tuple(dict.fromkeys([*own, plain]))

    def _read_either_way(
        self, files: list[SourceFile], ways: tuple[Corpus, ...]
    ) -> Iterator[pa.Table]:
        """Goes on in the first way that gives a first block."""
        failures: dict[tuple[Column, ...], UserError] = {}
        expected = self._corpus(*self.saved)
        with _opened(files) as sources:
            for corpus in ways:
                reading = Reading(corpus, blank_lines=True)
                tables = read_tables(sources(reading), reading)
                try:
                    first = list(itertools.islice(tables, 1))
                except UserError as error:
                    failures.setdefault(corpus.text, error)
                    continue
                yield from itertools.chain(first, tables)
                if expected.text in failures and corpus.text != expected.text:
                    self.notes.append(f"{files[0].name}: read the column `text` alone.")
                reading.counts["empty"] = 0
                self.notes.extend(reading.summary()["notes"])
                return
        raise failures.get(expected.text) or next(iter(failures.values()))

    def _corpus(self, *kept: str) -> Corpus:
        settings = {key: self.saved[key] for key in kept if key in self.saved} | self.given
        return replace(replace(Corpus(path=()), **settings), label=None)


def _is_stream(path: str) -> bool:
    """Whether the path is a pipe or a device, as a shell's `<(...)` gives."""
    return path == STANDARD_INPUT or (
        os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    )


def _open_stream(path: str) -> BinaryIO:
    # Standard input may be a socket, which has no name to open.
    return open(0, "rb", closefd=False) if path == STANDARD_INPUT else open(path, "rb")


@contextmanager
def _opened(files: list[SourceFile]) -> Iterator[Callable[[Reading], Iterable[Source]]]:
    """Gives the files' sources on each call. A table in a stream is first copied to a file."""
    file = files[0]
    if len(files) > 1 or not _is_stream(file.path):
        yield partial(open_sources, files)
    elif file.format in WITHOUT_COLUMNS:
        yield lambda _: [Source(file, partial(_open_stream, file.path))]
    else:
        with _open_stream(file.path) as stream, NamedTemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            yield lambda _: [Source(file, opener_of(copy.name))]
