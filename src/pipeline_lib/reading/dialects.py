"""Finds the separator and the header of delimited text, from the configured columns."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pipeline_lib.errors import UserError, list_some
from pipeline_lib.reading.account import Reading
from pipeline_lib.reading.columns import HEAD_ROWS, Row, filled_width, find_header
from pipeline_lib.reading.grids import Grid, make_grid
from pipeline_lib.settings.corpus import SourceFile

SEPARATORS = "\t,;|"
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None
    spaced: bool = False
    """Whether spaces follow each separator."""

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )


def split_lines(data: bytes) -> Iterator[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def head_rows(
    lines: list[str], dialect: Dialect, most: int = HEAD_ROWS
) -> tuple[list[Row], list[int]]:
    """The first rows, and the line that each starts on. A stray quote spoils only its own line."""
    rows: list[Row] = []
    starts = [0]
    while starts[-1] < len(lines) and len(rows) < most:
        reader = dialect.reader((lines[n] for n in range(starts[-1], len(lines))), strict=True)
        try:
            rows.append(next(reader))
            starts.append(starts[-1] + reader.line_num)
        except csv.Error:
            rows.append(lines[starts[-1]].rstrip("\r\n").split(dialect.separator))
            starts.append(starts[-1] + 1)
    return rows, starts


def head_lines(data: bytes) -> list[str]:
    return list(itertools.islice(split_lines(data), 10 * HEAD_ROWS))


def regularity(rows: list[Row]) -> float:
    """The share of rows that have the commonest number of cells, of those with several."""
    widths = [len(row) for row in rows if filled_width(row)]
    return max((widths.count(width) / len(widths) for width in set(widths) - {1}), default=0)


def find_layout(data: bytes, file: SourceFile, reading: Reading) -> tuple[Dialect, Grid, int]:
    """The dialect and the grid of a file that starts with `data`, and where its rows start."""
    corpus, lines = reading.corpus, head_lines(data)
    separator = corpus.separator or _find_separator(lines, file, reading)
    spaced = Dialect(separator, corpus.quote, spaced=separator != " ")
    rows, starts = head_rows(lines, spaced)
    top = find_header(rows, reading)[0] if corpus.header else -1
    # Only spaces after every separator are layout. Others belong to their text.
    telling = [lines[starts[top]]] if corpus.header else [line for line in lines if line.strip()]
    pieces = [piece for line in telling for piece in line.rstrip().split(separator)[1:2]]
    dialect = spaced
    if not pieces or not all(piece.startswith(" ") for piece in pieces):
        dialect = Dialect(separator, corpus.quote)
    header = rows[top] if corpus.header else None
    grid = make_grid(header, rows[top + 1 :], separator, file, reading)
    return dialect, grid, len("".join(lines[: starts[top + 1]]).encode())


def _find_separator(lines: list[str], file: SourceFile, reading: Reading) -> str:
    corpus = reading.corpus
    scores = {}
    for separator in SEPARATORS.replace(corpus.quote or "\n", ""):
        rows, _ = head_rows(lines, Dialect(separator, corpus.quote, spaced=True))
        top, named = find_header(rows, reading) if corpus.header else (0, 0)
        divides = not corpus.header or len(rows[top]) > 1
        scores[separator] = (
            named,
            regularity(rows[top:]) if divides else 0,
            -top if divides else 0,
        )
    best = max(scores.values())
    tied = [separator for separator, score in scores.items() if score == best]
    # Texts hold commas and semicolons as a matter of course, but hardly tabs.
    if len(tied) == 1 or (tied[0] == "\t" and best[1]):
        return tied[0]
    if not best[1]:
        return "\t" if ".tsv" in file.name.lower() else ","
    if best[0] or isinstance(corpus.text[0], str):
        return tied[0]
    raise UserError(
        f"{file.path}, line 1: each of {list_some(tied)} could divide the columns. "
        "Set `corpus.separator`."
    )
