"""The first rows of a table whose columns nobody has named yet, for `lexmill init`."""

import csv
import itertools
import re
import statistics
from collections import Counter
from typing import Any, NamedTuple

from pipeline_lib.reading.account import Reading, Source
from pipeline_lib.reading.columns import HEAD_ROWS, Row, filled_width, first_full_row, fold
from pipeline_lib.reading.decoding import read_chunks
from pipeline_lib.reading.dialects import SEPARATORS, Dialect, head_rows, regularity, split_lines
from pipeline_lib.reading.excel import as_rows, load_sheets
from pipeline_lib.reading.parquet import open_parquet
from pipeline_lib.reading.records import first_records

SAMPLE_ROWS = 5000
# Usual names of columns, the likeliest first.
TEXT_NAMES = (
    "text", "review", "content", "body", "message", "sentence", "tweet", "comment", "document",
    "article", "abstract", "description",
)  # fmt: skip
LABEL_NAMES = (
    "label", "labels", "class", "category", "categories", "sentiment", "target", "topic", "topics",
    "tags", "tag", "intent", "genre", "section", "rating", "stars", "score",
)  # fmt: skip
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Sample(NamedTuple):
    names: list[str]
    """Empty for a column that has none."""
    columns: list[list[Any]]
    settings: dict[str, Any]
    """What the corpus's settings must say for the table to be read like this."""


def take_sample(source: Source, reading: Reading) -> Sample | None:
    """None for a file that is no table."""
    sample = SAMPLERS.get(source.file.format)
    return sample(source, reading) if sample else None


def _delimited(source: Source, reading: Reading) -> Sample | None:
    data = next((chunk.data for chunk in read_chunks(source, reading)), b"")
    lines = list(itertools.islice(split_lines(data), SAMPLE_ROWS))
    heads = {
        dialect: head_rows(lines, dialect)[0]
        for dialect in (Dialect(mark, quote, True) for mark in SEPARATORS for quote in "\"'")
    }
    # Between equals: punctuation in a text has a space after it, and a separator seldom has.
    start = "".join(lines[:HEAD_ROWS])
    spaced = {mark: start.count(f"{mark} ") / max(1, start.count(mark)) for mark in SEPARATORS}
    best = max(heads, key=lambda dialect: (_fit(heads[dialect]), -spaced[dialect.separator]))
    named, regular = _fit(heads[best])
    if source.file.format == "lines" and not named and (regular < 0.95 or best.separator != "\t"):
        return None
    if not named and regular < 0.5:
        best = Dialect(",", '"')
    quote = _quote(lines, best.separator)
    rows = head_rows(lines, Dialect(best.separator, quote, True), SAMPLE_ROWS)[0]
    sample = _from_rows(rows)
    if not any(sample.names) or source.file.format == "lines":
        sample.settings["separator"] = best.separator
    if source.file.format == "lines":
        sample.settings["format"] = "csv"
    return sample._replace(settings=sample.settings | ({} if quote == '"' else {"quote": quote}))


def _fit(rows: list[Row]) -> tuple[bool, float]:
    return _named_row(rows) is not None, regularity(rows)


def _quote(lines: list[str], separator: str) -> str | None:
    """The quote under which most lines parse, unless `'` plainly wraps the cells."""

    def faults(quote: str | None) -> int:
        reader, widths, broken = Dialect(separator, quote).reader(lines, strict=True), [], 0
        while reader.line_num < len(lines):
            try:
                widths.append(len(next(reader)))
            except csv.Error:
                broken += 1
        widths = [width for width in widths if width] or [0]
        return broken + len(widths) - widths.count(statistics.mode(widths))

    cells = [cell.strip() for line in lines[:HEAD_ROWS] for cell in line.split(separator)]
    firsts, lasts = Counter(cell[:1] for cell in cells), Counter(cell[-1:] for cell in cells)
    wrapped = firsts & lasts
    if wrapped["'"] > max(wrapped['"'], min(len(lines), HEAD_ROWS) / 2):
        return "'"
    return min(('"', None, "'"), key=faults)


def _named_row(rows: list[Row]) -> int | None:
    """The row that holds a usual column name, with only narrower rows above it."""
    widest = 0
    for number, row in enumerate(rows[:HEAD_ROWS]):
        width = filled_width(row)
        if width > max(widest, 1) and {*TEXT_NAMES, *LABEL_NAMES} & set(map(fold, row)):
            return number
        widest = max(widest, width)
    return None


def _from_rows(rows: list[Row]) -> Sample:
    rows = [row for row in rows if filled_width(row)] or [[""]]
    named = _named_row(rows)
    top, *body = rows[first_full_row(rows[:HEAD_ROWS]) if named is None else named :]
    width = max(filled_width(top), statistics.mode([*map(filled_width, body), 0]))
    top, *body = ((row + [""] * width)[:width] for row in (top, *body))
    columns = [[row[place].strip() for row in body] for place in range(width)]
    like_data = any(
        cell in column or NUMBER.fullmatch(cell) or len(cell) > 40 or cell.count(" ") > 3
        for cell, column in zip(map(str.strip, top), columns, strict=True)
        if cell
    )
    if like_data and not set(TEXT_NAMES) & set(map(fold, top)):
        columns = [[cell.strip(), *column] for cell, column in zip(top, columns, strict=True)]
        return Sample([""] * width, columns, {"header": False})
    return Sample([cell.strip() for cell in top], columns, {})


def _sheet(source: Source, reading: Reading) -> Sample:
    sheets = load_sheets(source, reading)
    if not sheets:
        return Sample([], [], {})
    name = max(sheets, key=lambda name: len(sheets[name]))
    sample = _from_rows(as_rows(sheets[name]))
    return sample._replace(settings=sample.settings | ({"sheet": name} if len(sheets) > 1 else {}))


def _parquet(source: Source, reading: Reading) -> Sample:
    with open_parquet(source) as file:
        batch = next(file.iter_batches(SAMPLE_ROWS // 5), file.schema_arrow.empty_table())
        return Sample(batch.schema.names, [column.to_pylist() for column in batch.columns], {})


def _records(source: Source, reading: Reading) -> Sample:
    records = first_records(source, reading, SAMPLE_ROWS)
    names = list(dict.fromkeys(itertools.chain.from_iterable(records)))
    return Sample(names, [[record.get(name) for record in records] for name in names], {})


SAMPLERS = {
    "csv": _delimited,
    "lines": _delimited,
    "excel": _sheet,
    "parquet": _parquet,
    "json": _records,
    "jsonl": _records,
}
