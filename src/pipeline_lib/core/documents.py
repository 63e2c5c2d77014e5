"""The document table, which every reader ends in.

An entry holds `documents.parquet`, a row group per block, and `reading.json`, the reader's account.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import Strings, as_strings, read_table
from pipeline_lib.core.progress import progress

SCHEMA = pa.schema(
    {
        "id": pa.large_string(),
        "text": pa.large_string(),  # never null
        "labels": pa.large_list(pa.large_string()),  # empty for an unlabelled row
        "side": pa.large_string(),  # the split column's value, or train / test, or null
        "digest": pa.uint64(),  # equal for equal texts
    }
)
BLOCK_BYTES = 8 << 20
"""About how much text a block holds: little enough that its memory is reused, not mapped anew."""


def read_texts(entry: Path, part: int = 0, parts: int = 1) -> Iterator[Strings]:
    """The texts of one of `parts` consecutive shards of an entry, a block at a time."""
    with pq.ParquetFile(entry / "documents.parquet") as file:
        # A block is `parts` equal slices, and a shard takes as many slices as there are blocks.
        start, stop = file.num_row_groups * part, file.num_row_groups * (part + 1)
        own = range(start // parts, -(-stop // parts))
        for block in progress(own, len(own)):
            texts = as_strings(file.read_row_group(block, ["text"], use_threads=False)[0])
            first, last = (len(texts) * (edge - block * parts) // parts for edge in (start, stop))
            if len(texts := texts[max(first, 0) : last]):
                yield texts


def read_documents(entries: Sequence[Path], *columns: str) -> pa.Table:
    """Whole columns of the corpus. Row numbers are the document numbers of every later stage."""
    return pa.concat_tables(read_table(entry / "documents.parquet", *columns) for entry in entries)
