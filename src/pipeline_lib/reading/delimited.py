"""Reads CSV and its kin.

Arrow parses each chunk whose quotes and rows are regular. Any other chunk goes row by row through
the standard library's strict reader, because a lenient parser lets one stray quote swallow rows.
"""

import csv
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from pipeline_lib.core.arrays import Array
from pipeline_lib.errors import UserError
from pipeline_lib.reading.account import Batch, Reading, Source
from pipeline_lib.reading.columns import Row
from pipeline_lib.reading.decoding import Chunk, count_lines, read_chunks
from pipeline_lib.reading.dialects import Dialect, find_layout, split_lines
from pipeline_lib.reading.fields import EMPTY
from pipeline_lib.reading.grids import TRUST, Grid, fit_rows, to_batch

NO_QUOTES = "If quotes are ordinary text in this file, set `corpus.quote: null`"
# With more cells of several lines than this in a chunk, they are the file's habit, not accidents.
FEW_CELLS = 100
HEAD_BYTES = 1 << 16
"""The least text from which a file's layout is told."""


def read_delimited(source: Source, reading: Reading) -> Iterator[Batch]:
    rest, grid = b"", None
    for data, line, last in read_chunks(source, reading):
        if rest:
            data, line = rest + data, line - count_lines(rest)
        if grid is None:
            if not last and len(data) < HEAD_BYTES:
                rest = data
                continue
            if not data or data.isspace():
                rest = b""
                continue
            dialect, grid, start = find_layout(data, source.file, reading)
            data, line = data[start:], line + count_lines(data[:start])
        chunk = Chunk(data, line, last)
        table, end = _parse_regular(chunk, dialect, grid, reading) or _parse_by_row(
            chunk, dialect, grid, reading
        )
        rest = data[end:]
        if len(rest) > reading.corpus.max_document_mb * 1e6:
            where = f"{source.file.path}, line {line + count_lines(data[:end]):,}"
            reading.check_document(len(rest), where, f"{NO_QUOTES}. ")
        yield to_batch(table, grid, reading)


def _parse_regular(
    chunk: Chunk, dialect: Dialect, grid: Grid, reading: Reading
) -> tuple[pa.Table, int] | None:
    """The chunk's whole rows and where they end, or None if anything in it is irregular."""
    data, width = chunk.data, len(grid.names)
    quotes = None if dialect.spaced else _cell_quotes(data, dialect)
    if quotes is None or (chunk.last and len(quotes) % 2):
        return None
    end = len(data)
    while (before := int(quotes.searchsorted(end))) % 2:
        end = _line_start(data, int(quotes[before - 1]))
    names = [str(place) for place in range(max(width, grid.cells))]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[:end]),
            arrow_csv.ReadOptions(use_threads=False, block_size=end + 1, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                newlines_in_values=True,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except pa.ArrowInvalid:
        return None
    if any(pc.any(pc.not_equal(column, EMPTY)).as_py() for column in table.columns[width:]):
        return None
    if grid.places.label is not None and len(grid.labels) < 10_000:
        grid.labels.update(map(str.strip, table[grid.places.label].unique().to_pylist()))
    checked = before and reading.corpus.check_rows
    if checked and any(_are_rows(lines, grid) for lines in _long_cells(data, quotes[:before])):
        return None
    return table.select(range(width)), end


def _cell_quotes(data: bytes, dialect: Dialect) -> Array | None:
    """The positions of the quotes that open and close cells, or None if they do not pair up."""
    if dialect.quote is None:
        return np.empty(0, np.int64)
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord(dialect.quote))
    edge = np.zeros(256, bool)
    edge[[10, 13, ord(dialect.separator)]] = True
    before = codes.take(quotes - 1, mode="clip")
    if not edge[before].any() and not data.startswith(dialect.quote.encode()):
        return quotes[:0]
    # A doubled quote closes a cell and opens it again.
    edge[ord(dialect.quote)] = True
    paired = edge[before[::2]].all() and edge[codes.take(quotes[1::2] + 1, mode="clip")].all()
    return quotes if paired else None


def _line_start(data: bytes, position: int) -> int:
    start = data.rfind(b"\n", 0, position) + 1
    return data.rfind(b"\r", start, position) + 1 or start


def _long_cells(data: bytes, quotes: Array) -> Iterator[list[str]]:
    """The lines of each quoted cell that has several, if there are few such cells."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == (10 if b"\n" in data else 13))
    opened, closed = ends.searchsorted(quotes[::2]), ends.searchsorted(quotes[1::2])
    long = np.flatnonzero(opened != closed)
    if len(long) <= FEW_CELLS:
        starts = np.concatenate([[0], ends + 1, [len(data)]])
        for cell in long:
            yield list(split_lines(data[starts[opened[cell]] : starts[closed[cell] + 1]]))


def _are_rows(lines: list[str], grid: Grid) -> bool:
    """Whether the lines of one record would each be a row, were its quotes mere text."""
    rows = [line.rstrip("\r\n").split(grid.separator) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) < max(2, len(grid.names)) for row in rows):
        return False
    if grid.places.label is None:
        return grid.separator == "\t" and all(len(row) == len(grid.names) for row in rows)
    return all(_has_label(row, grid) and row[grid.places.texts[0]].strip(' "') for row in rows)


def _has_label(row: Row, grid: Grid) -> bool:
    return grid.is_label(row) or grid.is_label(row, max(0, len(row) - len(grid.names)))


def _parse_by_row(
    chunk: Chunk, dialect: Dialect, grid: Grid, reading: Reading
) -> tuple[pa.Table, int]:
    lines = list(split_lines(chunk.data))
    rows: list[Row] = []
    starts: list[int] = []
    long: list[tuple[int, int]] = []
    strays: list[int] = []
    done, by_feeds = 0, b"\n" in chunk.data
    while done < len(lines):
        base = done
        reader = dialect.reader((lines[n] for n in range(base, len(lines))), strict=True)
        try:
            for row in reader:
                if (
                    rows
                    and lines[done - 1][-1] == "\r"
                    and by_feeds
                    and _continues(rows[-1], row, grid)
                ):
                    rows[-1][-1:] = ["".join(rows[-1][-1:]) + "\r" + "".join(row[:1]), *row[1:]]
                elif len(row) > 1 or len(grid.names) > 1 or lines[done].strip():
                    rows.append(row)
                    starts.append(done)
                if base + reader.line_num > done + 1:
                    long.append((done, base + reader.line_num))
                done = base + reader.line_num
        except csv.Error:
            if base + reader.line_num == len(lines) and not chunk.last:
                break
            strays.append(len(rows))
            rows.append(_split_stray(lines[done], dialect, len(grid.names)))
            starts.append(done)
            done += 1
    numbers = [chunk.line + start for start in starts]
    for stray in strays:
        _check_stray(rows, stray, numbers[stray], grid, reading)
    table = fit_rows(rows, numbers, grid, reading)
    for start, stop in long if reading.corpus.check_rows else ():
        if _are_rows(lines[start:stop], grid):
            raise UserError(
                f"{grid.file.path}, line {chunk.line + start:,}: a quote opens a cell of "
                f"{stop - start} lines that each look like a row. {NO_QUOTES}; if it is one cell, "
                f"set {TRUST}."
            )
    return table, len(chunk.data) - len("".join(lines[done:]).encode())


def _continues(before: Row, row: Row, grid: Grid) -> bool:
    """Whether a lone CR lay inside a cell. Some writers that end rows in LF leave it unquoted."""
    width = len(grid.names)
    fits = len(before) + len(row[1:]) <= width
    return width > 1 and fits and (len(before) < width or bool(row))


def _split_stray(line: str, dialect: Dialect, width: int) -> Row:
    """A line whose quotes do not pair up. Only those around a whole cell are markup."""
    quote, line = dialect.quote or "", line.rstrip("\r\n")
    cells = line.split(dialect.separator)
    if len(cells) > width and len(lenient := next(dialect.reader([line]))) == width:
        return list(lenient)
    for place, cell in enumerate(map(str.strip, cells)):
        if cell.count(quote) == 2 and cell[0] == cell[-1] == quote:
            cells[place] = cell[1:-1]
    return cells


def _check_stray(rows: list[Row], stray: int, line: int, grid: Grid, reading: Reading) -> None:
    """A stray quote is text if its line and the next stand as rows without it."""
    reading.count("stray_quotes", 1, f"{grid.file.name}, line {line:,}")
    width, label = len(grid.names), grid.places.label
    pair = [row for row in rows[stray : stray + 2] if any(row)]
    sound = all(len(row) >= width for row in pair)
    if sound and label is not None:
        others = (row for row in rows if len(row) >= width and row is not pair[-1])
        name = pair[-1][label].strip()
        known = name in grid.labels or any(row[label].strip() == name for row in others)
        sound = known or len(pair[-1]) > width or len(pair) == 1
    if not sound and reading.corpus.check_rows:
        raise UserError(
            f"{grid.file.path}, line {line:,}: a quote opens a cell, and no quote closes it at a "
            f"cell's end. {NO_QUOTES}; otherwise double the quotes inside that cell."
        )
