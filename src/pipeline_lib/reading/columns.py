"""Finds the configured columns among a file's, and the header among a table's first rows."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline_lib.errors import UserError, list_some
from pipeline_lib.reading.account import Batch, Reading
from pipeline_lib.settings.corpus import Column, SourceFile

Row = list[str]
HEAD_ROWS = 100
"""How far down a header is sought."""


@dataclass(frozen=True)
class Places:
    """The 0-based position of each configured column."""

    texts: tuple[int, ...]
    label: int | None
    id: int | None
    side: int | None

    @property
    def used(self) -> list[int]:
        return sorted({p for p in (*self.texts, self.label, self.id, self.side) if p is not None})

    def batch(self, column: Callable[[int], Any]) -> Batch:
        others = (None if p is None else column(p) for p in (self.label, self.id, self.side))
        return Batch([column(place) for place in self.texts], *others)


def fold(name: str) -> str:
    """A column's name without the differences that people do not see as such."""
    plain = unicodedata.normalize("NFC", name).casefold().replace("\ufeff", "")
    return " ".join(plain.replace("_", " ").split())


def label_column(reading: Reading) -> Column | None:
    return None if reading.corpus.label_from else reading.corpus.label


def wanted_names(reading: Reading) -> list[str]:
    corpus = reading.corpus
    columns = (*corpus.text, label_column(reading), corpus.id, reading.split_column)
    return [column for column in columns if isinstance(column, str)]


def find_places(names: Sequence[str], file: SourceFile, reading: Reading) -> Places:
    """A missing label column is only noted, since tasks without labels share the reading."""

    def find(column: Column | None, key: str) -> int | None:
        place = None if column is None else _position(column, names, file.path, key)
        if place is None and column is not None:
            problem = missing_column(column, key, names, file)
            if key != "corpus.label":
                raise UserError(problem)
            if file.side == "test":
                problem += " If it has no labels, leave it out and give it to `lexmill predict`."
            if file.label is None or column != "label":
                reading.label_problem = reading.label_problem or problem
        return place

    corpus = reading.corpus
    texts = [find(column, "corpus.text") for column in corpus.text]
    places = Places(
        tuple(place for place in texts if place is not None),
        find(label_column(reading), "corpus.label"),
        find(corpus.id, "corpus.id"),
        find(reading.split_column, "split.column"),
    )
    if places.label in places.texts:
        reading.label_problem = (
            f"`corpus.text` and `corpus.label` name the same column of {file.path}, so a model "
            "would read its answers. Change one of them."
        )
    return places


def missing_column(column: Column, key: str, names: Sequence[str], file: SourceFile) -> str:
    shown = [name if len(name) < 40 else name[:37] + "..." for name in names if name]
    if not shown:
        return (
            f"{file.path} has no column `{column}`: its {len(names)} columns have no names. "
            f"Set `{key}` to a column's number, counted from 1."
        )
    advice = " If that row is data, add `corpus.header: false`."
    return (
        f"{file.path} has no column `{column}`. Its columns are {list_some(shown, 30)}. Set "
        f"`{key}` to a name or a number.{advice if file.format in ('csv', 'excel') else ''}"
    )


def _position(column: Column, names: Sequence[str], path: str, key: str) -> int | None:
    if isinstance(column, int):
        return column - 1 if column <= len(names) else None
    places = [place for place, name in enumerate(names) if name == column] or [
        place for place, name in enumerate(names) if fold(name) == fold(column)
    ]
    if len(places) > 1:
        raise UserError(
            f"{path} has {len(places)} columns called `{column}`. Set `{key}` to the number of "
            f"the right one: {list_some(place + 1 for place in places)}."
        )
    return places[0] if places else None


def filled_width(row: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


def first_full_row(rows: Sequence[Row]) -> int:
    """Where the table starts. Titles above it fill fewer cells than its rows do."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    sizes = sorted(size for size in filled if size)
    least = min(2, sizes[len(sizes) // 2]) if sizes else 0
    return next((number for number, size in enumerate(filled) if size >= least), 0)


def find_header(rows: Sequence[Row], reading: Reading) -> tuple[int, int]:
    """The header's position among `rows`, and how many of the configured names it holds."""
    wanted = {fold(name) for name in wanted_names(reading)}
    found = [len(wanted & {fold(cell) for cell in row if len(cell) < 500}) for row in rows]
    start = first_full_row(rows)
    best = max(range(len(rows)), key=lambda number: (found[number], number == start), default=0)
    if not rows:
        return 0, 0
    # One matching cell far down is more likely a document that says "text" than a header.
    below_titles = all(filled_width(row) < filled_width(rows[best]) for row in rows[:best])
    return (best, found[best]) if found[best] > 1 or below_titles else (start, found[start])
