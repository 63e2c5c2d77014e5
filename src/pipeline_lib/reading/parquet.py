"""Reads Parquet a page at a time, so that memory does not follow its row groups."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline_lib.errors import UserError
from pipeline_lib.reading import account
from pipeline_lib.reading.account import Batch, Reading, Source
from pipeline_lib.reading.columns import find_places

FIRST_ROWS = 64
MOST_ROWS = 1 << 17


def read_parquet(source: Source, reading: Reading) -> Iterator[Batch]:
    with open_parquet(source) as file:
        names = file.schema_arrow.names
        places = find_places(names, source.file, reading)
        used = [names[place] for place in places.used]
        for batch in file.iter_batches(FIRST_ROWS, columns=used, use_threads=False):
            batch.validate(full=True)
            # The file's own sizes are those after encoding, which say little about the text's.
            fitting = len(batch) * account.CHUNK_BYTES // max(1, batch.nbytes)
            file.reader.set_batch_size(max(1, min(fitting, 4 * len(batch), MOST_ROWS)))
            yield places.batch({place: batch[names[place]] for place in places.used}.get)


@contextmanager
def open_parquet(source: Source) -> Iterator[pq.ParquetFile]:
    try:
        with source.open() as stream:
            yield pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, binary_type=pa.large_binary()
            )
    except pa.ArrowException as error:
        raise UserError(
            f"{source.file.path} cannot be read as Parquet ({str(error).splitlines()[0]}). "
            "Get a whole copy of it, or set `corpus.format` to what it is."
        ) from None
