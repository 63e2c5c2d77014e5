"""Rows of cells, from delimited text or a sheet: their shape, and those that do not fit it."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.errors import UserError
from pipeline_lib.reading.account import Batch, Reading
from pipeline_lib.reading.columns import Places, Row, filled_width, find_places, label_column
from pipeline_lib.settings.corpus import SourceFile

TRUST = "`corpus.check_rows: false`"


@dataclass(frozen=True)
class Grid:
    file: SourceFile
    names: Row
    """An entry for each column; empty where it has no name. Cells beyond them have spilled."""
    cells: int
    """How many cells a row is written with, counting empty ones after the last column."""
    places: Places
    separator: str
    labels: set[str] = field(default_factory=set)
    """The labels of well-formed rows so far. They tell how a doubtful row was meant."""

    def is_label(self, row: Row, shift: int = 0) -> bool:
        """Whether the row has a known label, `shift` cells to the right of its place."""
        place = self.places.label
        if place is None or place + shift >= len(row):
            return False
        return row[place + shift].strip() in self.labels


def make_grid(
    header: Row | None, rows: Sequence[Row], separator: str, file: SourceFile, reading: Reading
) -> Grid:
    """The shape of a table, from its header and its first rows."""
    corpus = reading.corpus
    widths = [width for width in map(filled_width, rows) if width]
    columns = (*corpus.text, label_column(reading), corpus.id, reading.split_column)
    needed = max((column for column in columns if isinstance(column, int)), default=1)
    if header is None:
        narrowest = min((len(row) for row in rows if len(row) >= needed), default=0)
        width = min(narrowest, max(needed, *widths, 0)) or max(widths, default=needed)
        names = [""] * width
    else:
        # A column without a name is still a column if most rows fill it.
        usual = sorted(widths)[(len(widths) - 1) // 2] if widths else 0
        names = header[: max(filled_width(header), usual, needed)]
    cells = statistics.mode([len(row) for row in rows if row] or [0])
    grid = Grid(file, names, cells, find_places(names, file, reading), separator)
    place = grid.places.label
    if header and place is not None and all(not isinstance(column, str) for column in columns):
        alike = [row for row in rows if row[place : place + 1] == [header[place]] and row != header]
        if alike and header[place].strip() and corpus.check_rows:
            raise UserError(
                f"{file.path}: the first row has the label {header[place]!r}, as later rows do, so "
                f"it is no header. Add `corpus.header: false`, or if it is one, {TRUST}."
            )
    return grid


def fit_rows(rows: list[Row], lines: Sequence[int], grid: Grid, reading: Reading) -> pa.Table:
    """Rows of any length as a table of the grid's width. `lines` has each row's line number."""
    width, label = len(grid.names), grid.places.label
    odd = [number for number, row in enumerate(rows) if len(row) != width]
    if label is not None:
        whole = (row for row in rows if len(row) == width or label < filled_width(row) == width)
        grid.labels.update(row[label].strip() for row in whole)
    for number in odd:
        rows[number] = _fit_row(rows[number], lines[number], grid, reading)
    columns = [pa.array([row[place] for row in rows], pa.large_string()) for place in range(width)]
    return pa.table(columns, [str(place) for place in range(width)])


def _fit_row(row: Row, line: int, grid: Grid, reading: Reading) -> Row:
    width, filled, places = len(grid.names), filled_width(row), grid.places
    if filled > width:
        reading.count("spilled", 1, f"{grid.file.name}, line {line:,}")
    if not reading.corpus.check_rows or not filled:
        doubtful = False
    elif filled <= width:
        # With a label of its own and no text, it is the rest of a broken row, or a footer.
        has_label = places.label is not None and places.label < len(row)
        doubtful = has_label and min(places.texts) >= len(row) and not grid.is_label(row)
    else:
        text, extra = max(places.texts), filled - width
        # Only a label after the text can show where the text ends.
        label_follows = places.label is not None and places.label > text
        doubtful = not (label_follows and grid.is_label(row))
        if text == width - 1 or (doubtful and label_follows and grid.is_label(row, extra)):
            joined = grid.separator.join(row[text : text + extra + 1])
            return [*row[:text], joined, *row[text + extra + 1 : filled]]
    if doubtful:
        raise UserError(
            f"{grid.file.path}, line {line:,}: the table has {width} columns, but this row has "
            f"{filled}. Put quotes around a text that holds the separator or a line break, check "
            f"`corpus.quote`, or take the cells as they stand with {TRUST}."
        )
    return row[:width] + [""] * (width - len(row))


def to_batch(table: pa.Table, grid: Grid, reading: Reading) -> Batch:
    """The configured columns, without blank rows and repeats of the header."""
    places = grid.places
    if len(grid.names) > 1:
        table = _without(table, [""] * len(grid.names), "blank", grid, reading)
    if len(grid.names) > 1 and reading.corpus.header:
        table = _without(table, grid.names, "repeated_headers", grid, reading)
    return places.batch(table.column)


def _without(table: pa.Table, row: Row, counter: str, grid: Grid, reading: Reading) -> pa.Table:
    same = None
    # Texts come last: the short columns nearly always settle it.
    for place in sorted(range(len(row)), key=lambda place: place in grid.places.texts):
        cell = pa.scalar(row[place].strip(), pa.large_string())
        equal = pc.equal(pc.ascii_trim_whitespace(table[place]), cell)
        same = equal if same is None else pc.and_(same, equal)
        if not pc.any(same).as_py():
            return table
    reading.count(counter, pc.sum(same).as_py(), grid.file.name)
    return table.filter(pc.invert(same))
