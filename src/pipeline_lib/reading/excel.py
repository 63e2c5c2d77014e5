"""Reads a sheet of a workbook, every cell as text."""

import io
import zipfile
from collections.abc import Iterator

import fastexcel
import pyarrow as pa

from pipeline_lib.errors import UserError, list_some
from pipeline_lib.reading.account import Batch, Reading, Source
from pipeline_lib.reading.columns import HEAD_ROWS, Row, find_header, fold
from pipeline_lib.reading.decoding import read_raw
from pipeline_lib.reading.grids import fit_rows, make_grid, to_batch


def read_excel(source: Source, reading: Reading) -> Iterator[Batch]:
    sheets = load_sheets(source, reading)
    if not sheets:
        return
    heads = {name: as_rows(sheet.slice(0, HEAD_ROWS)) for name, sheet in sheets.items()}
    name = max(heads, key=lambda name: find_header(heads[name], reading)[1])
    for other in sorted(sheets.keys() - {name}):
        reading.count("skipped_sheets", 1, f"{other} in {source.file.name}")
    sheet, head = sheets[name], heads[name]
    start = find_header(head, reading)[0] + 1 if reading.corpus.header else 0
    grid = make_grid(head[start - 1] if start else None, head[start:], " ", source.file, reading)
    body = sheet.slice(start)
    if body.num_columns == len(grid.names):
        table = pa.table([column.fill_null("") for column in body.columns], body.column_names)
    else:
        table = fit_rows(as_rows(body), range(start + 1, len(sheet) + 1), grid, reading)
    yield to_batch(table, grid, reading)


def load_sheets(source: Source, reading: Reading) -> dict[str, pa.RecordBatch]:
    """The configured sheet, or all that hold something."""
    path, wanted = source.file.path, reading.corpus.sheet
    data = b"".join(read_raw(source, reading))
    if zipfile.is_zipfile(io.BytesIO(data)):
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        reading.check_unpacked(sum(part.file_size for part in parts), path)
    try:
        book = fastexcel.read_excel(data)
        names = [
            name
            for number, name in enumerate(book.sheet_names, start=1)
            if wanted in (None, number) or fold(name) == fold(str(wanted))
        ]
        if not names:
            raise UserError(
                f"{path} has no sheet `{wanted}`. Set `corpus.sheet` to one of "
                f"{list_some(book.sheet_names, 30)}."
            )
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_arrow()
            for name in names
        }
    except fastexcel.FastExcelError as error:
        raise UserError(
            f"{path} cannot be read as a workbook ({str(error).splitlines()[0]}). Save it again "
            "without a password, or set `corpus.format` to what it is."
        ) from None
    return {name: sheet for name, sheet in sheets.items() if len(sheet)}


def as_rows(sheet: pa.RecordBatch) -> list[Row]:
    columns = [column.fill_null("").to_pylist() for column in sheet.columns]
    return [list(row) for row in zip(*columns, strict=True)]
