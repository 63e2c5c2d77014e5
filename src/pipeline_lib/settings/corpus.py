"""Settings for reading a corpus and splitting it."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Le, Lt, MinLen

from pipeline_lib.settings.base import Block, Count, Natural, Positive

Column = Count | str
Format = Literal["csv", "excel", "jsonl", "json", "parquet", "fasttext", "lines", "files"]


@dataclass(frozen=True)
class Url(Block):
    """A file to download once."""

    url: str
    """Its address."""
    sha256: str
    """The checksum that it must have."""

    def __post_init__(self) -> None:
        if not self.url.lower().startswith(("http://", "https://")):
            raise ValueError("`url` must start with http:// or https://")
        if not re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            raise ValueError("`sha256` must be 64 hexadecimal digits, as `sha256sum` prints them")


@dataclass(frozen=True)
class Corpus(Block):
    """Where the documents are and how to read them."""

    path: Annotated[tuple[str | Url, ...], MinLen(1)]
    """A file, a folder, an archive, a glob, `{url: ..., sha256: ...}`, or a list of these."""
    test: tuple[str | Url, ...] | None = None
    """The same kinds of source, holding a ready-made test set."""
    text: Annotated[tuple[Column, ...], MinLen(1)] = ("text",)
    """A column's name or 1-based number, or a list of them to join."""
    label: Column | None = "label"
    """The label column; null for an unlabelled corpus. A list column gives several labels."""
    label_from: Literal["file", "folder"] | None = None
    """Takes each label from the name of the document's file or folder instead of a column."""
    label_case: Literal["check", "merge", "keep"] = "check"
    """For labels such as `Spam` and `spam`: stop, lower-case all labels, or keep them apart."""
    id: Column | None = None
    """The id column. By default an id is the file's relative path, plus `:row` in a table."""
    format: Format | None = None
    """By default the extension decides."""
    sheet: Count | str | None = None
    """A workbook's sheet, by name or 1-based number. By default the first with the columns."""
    header: bool = True
    """Whether a table has a row of column names."""
    separator: str | None = None
    """By default the one under which the header holds the named columns."""
    quote: str | None = '"'
    """The quote character; null for none."""
    check_rows: bool = True
    """Mends rows with too many cells, and stops at doubtful ones. False takes cells by position."""
    label_separator: str | None = None
    """What divides several labels in one cell."""
    encoding: str = "utf-8"
    """The encoding of text files. It is never guessed."""
    encoding_errors: Literal["stop", "replace"] = "stop"
    """`replace` puts U+FFFD for bytes that do not decode, and counts them."""
    strip_html: bool = False
    """Removes tags, comments, scripts and styles, and resolves entities such as `&amp;`."""
    max_document_mb: Positive = 256
    """The largest document, in megabytes."""
    max_unpacked_gb: Positive = 50
    """The most that one archive or compressed file may unpack to, in gigabytes."""
    language: str = "en"
    """A language code. It picks the casing, stop words, stemmer and lemmatizer."""
    shards: Count | None = None
    """How many jobs share the tokenizing. By default this follows the corpus's size."""

    def __post_init__(self) -> None:
        if self.separator in ("\\t", "tab"):
            # YAML reads \t as a tab only inside double quotes.
            object.__setattr__(self, "separator", "\t")
        for key, mark in (("separator", self.separator), ("quote", self.quote)):
            if mark is not None and not (len(mark) == 1 and mark.isascii() and mark not in "\r\n"):
                raise ValueError(f"`{key}` must be one ASCII character or null, not {mark!r}")
        if self.separator is not None and self.separator == self.quote:
            raise ValueError("`separator` and `quote` must differ")
        if self.label_separator == "":
            raise ValueError("`label_separator` cannot be empty; null turns it off")
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise ValueError(
                f"`encoding: {self.encoding}` is unknown. Common ones are utf-8, cp1252, latin-1, "
                "utf-16, cp1251, gb18030 and shift_jis"
            ) from None


@dataclass(frozen=True)
class Split(Block):
    """How documents are divided into a training set, its folds and a test set."""

    column: Column | None = None
    """A column that holds `train` or `test`."""
    test: Annotated[float, Ge(0), Lt(1)] = 0.2
    """The share held out for testing when there is no ready-made test set."""
    folds: Annotated[int, Ge(0), Le(100)] = 5
    """Cross-validation folds inside the training set; 0 turns them off."""
    seed: Natural = 1
    """Seeds the split and the folds."""

    def __post_init__(self) -> None:
        if self.folds == 1:
            raise ValueError("`folds` must be 0 (no cross-validation) or at least 2")


class SourceFile(NamedTuple):
    """One file of a corpus, as the plan found it."""

    path: str
    name: str
    """Its relative path, which starts the ids of its documents."""
    format: str
    """A `Format`, or `archive`."""
    label: str | None
    """The class that its folder or name gives to its documents."""
    side: str | None
    """`train` or `test` where there is a ready-made test set."""
    url: Url | None = None
    """Set for a file that the reading job downloads. `path` is then its address."""
