"""NumPy arrays in Parquet files, a row group per block, so that stages can stream."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Array = NDArray[Any]
Strings: TypeAlias = Any
"""A `pyarrow.LargeStringArray`. pyarrow ships no types."""


class BlockWriter:
    """Appends blocks of columns to a file. Plain encoding: these files are written for speed."""

    def __init__(self, path: Path, packed: Sequence[str] = ()) -> None:
        """`packed` names columns of small or slowly rising integers, which are bit-packed."""
        self._path = path
        self._encoding = dict.fromkeys(packed, "DELTA_BINARY_PACKED") or None
        self._writer: pq.ParquetWriter | None = None

    def write(self, **columns: Any) -> None:
        # Arrow would take a polars series for a sequence, and convert it item by item.
        table = pa.table({name: _as_arrow(values) for name, values in columns.items()})
        if self._writer is None:
            self._writer = pq.ParquetWriter(
                self._path,
                table.schema,
                compression="none",
                use_dictionary=False,
                write_statistics=False,
                column_encoding=self._encoding,
                write_batch_size=1 << 14,
            )
        self._writer.write_table(table, row_group_size=max(1, len(table)))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._writer is not None:
            self._writer.close()


def write_columns(path: Path, **columns: Any) -> None:
    with BlockWriter(path) as writer:
        writer.write(**columns)


def read_table(path: Path, *names: str) -> pa.Table:
    # `pq.read_table` would import the dataset layer, and read the path as a URI.
    with pq.ParquetFile(path) as file:
        return file.read(list(names) or None)


def read_columns(path: Path, *names: str) -> list[Array]:
    return [column.to_numpy() for column in read_table(path, *names).columns]


def read_strings(path: Path, name: str) -> Strings:
    return as_strings(read_table(path, name)[0])


def as_strings(values: Any) -> Strings:
    """An Arrow array, a polars series or a list, as one Arrow array with 64-bit offsets."""
    if isinstance(values, list | tuple):
        return pa.array(values, pa.large_string())
    values = _as_arrow(values)
    if values.type != pa.large_string():
        values = values.cast(pa.large_string())
    if isinstance(values, pa.ChunkedArray):
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    return values


def _as_arrow(values: Any) -> Any:
    return values.to_arrow() if hasattr(values, "to_arrow") else values


def read_blocks(path: Path, *names: str) -> Iterator[list[Array]]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, list(names) or None, use_threads=False)
            yield [column.to_numpy() for column in table.columns]


def count_rows(path: Path) -> int:
    return int(pq.read_metadata(path).num_rows)


def offsets_of(lengths: Array) -> Array:
    """Where each of the consecutive pieces starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def sum_pieces(values: Array, offsets: Array, dtype: type = np.float64) -> Array:
    """The sum of each piece of `values`; 0 for an empty piece."""
    sums: Array = np.zeros(len(offsets) - 1, dtype)
    filled = offsets[1:] > offsets[:-1]
    sums[filled] = np.add.reduceat(values, offsets[:-1][filled], dtype=dtype)
    return sums


def look_up(table: Array, ids: Array) -> Array:
    """`table[ids]`, where an id of -1 gives -1."""
    return np.append(table, table.dtype.type(-1)).take(ids)


def positions_in(values: Strings, known: Strings) -> Array:
    """The position of each string in `known`, or -1."""
    import pyarrow.compute as pc

    return np.asarray(pc.index_in(values, value_set=known).fill_null(-1))


def renumber(kept: Array) -> Array:
    """New consecutive ids for the entries of a mask that are true; -1 for the rest."""
    return np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, np.int32(-1))
