"""What every reader takes and gives: a source, the account of the reading, and batches of rows."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

from pipeline_lib.errors import UserError
from pipeline_lib.settings.corpus import Column, Corpus, SourceFile
from pipeline_lib.settings.formats import Opener, printable, unpacked

CHUNK_BYTES = 4 << 20
"""How much a reader takes from a file at a time."""
SMALL_BYTES = 1 << 16
NOTES = {
    "empty": "Documents with no text",
    "spilled": "Rows that spilled into extra columns",
    "replaced": "Byte sequences that did not decode and were replaced",
    "stray_quotes": "Rows with a stray quote, which was read as text",
    "repeated_headers": "Rows that repeat the header and were left out",
    "missing_ids": "Rows with no id, named after their file and row instead",
    "skipped_files": "Files that were not read as part of the corpus",
    "skipped_sheets": "Sheets that were not read (`corpus.sheet` picks one)",
}
COUNTERS = ("rows", "unlabelled", "blank", *NOTES)


class Source(NamedTuple):
    """A file on disk or in an archive."""

    file: SourceFile
    opener: Opener

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with self.opener() as stream:
            yield unpacked(stream, self.file.name)

    def read(self, most: int) -> bytes:
        """The whole file, or a little more than `most` bytes of it."""
        with self.opener() as raw:
            stream = unpacked(raw, self.file.name)
            pieces: list[bytes] = []
            size = 0
            while size <= most and (piece := stream.read(SMALL_BYTES)):
                pieces.append(piece)
                size += len(piece)
        return b"".join(pieces)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows as Arrow arrays, in whatever types their file gave them."""

    texts: list[Any]
    label: Any = None
    id: Any = None
    side: Any = None
    numbers: Any = None
    """Each row's number in its file, where that is not simply its place among the rows."""


@dataclass
class Reading:
    """The settings of one pass over a corpus, and all that it has met so far."""

    corpus: Corpus
    split_column: Column | None = None
    blank_lines: bool = False
    """Whether a blank line of plain text is a document."""
    counts: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(COUNTERS, 0)))
    first: dict[str, str] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)
    """The format of each extension. A model reads new files by it."""
    multi_label: bool = False
    label_problem: str | None = None
    undecodable: str | None = None
    """The message about the first bytes that did not decode."""

    def count(self, what: str, number: int, where: str = "") -> None:
        if number:
            self.counts[what] += int(number)
            self.first.setdefault(what, printable(where))

    def check_document(self, size: int, where: str, advice: str = "") -> None:
        if size > self.corpus.max_document_mb * 1e6:
            raise UserError(
                f"{where}: a document is larger than {self.corpus.max_document_mb:g} MB. "
                f"{advice}If it is meant to be, raise `corpus.max_document_mb`."
            )

    def check_unpacked(self, size: int, path: str) -> None:
        if size > self.corpus.max_unpacked_gb * 1e9:
            raise UserError(
                f"{path} unpacks to more than {self.corpus.max_unpacked_gb:g} GB. "
                "If it is meant to, raise `corpus.max_unpacked_gb`."
            )

    def summary(self) -> dict[str, Any]:
        """The content of `reading.json`."""
        notes = [
            f"{words}: {self.counts[what]:,} (first: {self.first[what]})."
            for what, words in NOTES.items()
            if self.counts[what]
        ]
        return dict(self.counts) | {
            "formats": self.formats,
            "multi_label": self.multi_label,
            "own_ids": self.corpus.id is not None,
            "label_case": self.corpus.label_case,
            "label_problem": self.label_problem and printable(self.label_problem),
            "notes": notes,
        }
