"""Settings for reading a corpus and splitting it."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Le, Lt, MinLen

from pipeline_lib.settings.base import Block, Count, Natural

Column = Count | str
Format = Literal["csv", "excel", "jsonl", "json", "parquet", "fasttext", "lines", "files"]


@dataclass(frozen=True)
class Url(Block):
    """A file to download once."""

    url: str
    """Its address."""
    sha256: str
    """The checksum that it must have."""


@dataclass(frozen=True)
class Corpus(Block):
    """Where the documents are and how to read them."""

    path: Annotated[tuple[str | Url, ...], MinLen(1)]
    """A file, a folder, a glob, `{url: ..., sha256: ...}`, or a list of these."""
    test: tuple[str | Url, ...] | None = None
    """The same kinds of source, holding a ready-made test set."""
    text: Annotated[tuple[Column, ...], MinLen(1)] = ("text",)
    """A column's name or 1-based number, or a list of them to join."""
    label: Column | None = "label"
    """The label column; null for an unlabelled corpus. A list column gives several labels."""
    id: Column | None = None
    """The id column. By default an id is the file's relative path, plus `:row` in a table."""
    format: Format | None = None
    """By default the extension decides."""
    header: bool = True
    """Whether a table has a row of column names."""
    separator: str | None = None
    """By default the one under which the header holds the named columns."""
    quote: str | None = '"'
    """The quote character; null for none."""
    label_separator: str | None = None
    """What divides several labels in one cell."""
    encoding: str = "utf-8"
    """The encoding of text files. It is never guessed."""
    language: str = "en"
    """A language code. It picks the casing, stop words, stemmer and lemmatizer."""
    shards: Count | None = None
    """How many jobs share the tokenizing. By default this follows the corpus's size."""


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
    label: str | None
    """The class that its folder or name gives to its documents."""
    side: str | None
    """`train` or `test` where there is a ready-made test set."""
