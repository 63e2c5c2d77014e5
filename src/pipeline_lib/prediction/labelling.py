"""Labels a stream of documents on all cores, a block at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.core.documents import BLOCK_BYTES
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.prediction.explain import explain
from pipeline_lib.prediction.model import Model

SCORES_AT_ONCE = 1 << 21
MOST_ROWS = 1 << 17


def label_documents(
    model: Model, frames: Iterable[pl.DataFrame], top: int = 0
) -> Iterator[pl.DataFrame]:
    """Puts `predicted`, `confidence` and the `top` deciding terms in the place of `text`.

    An empty frame gives an empty block, which still has the columns.
    """

    def label(block: pl.DataFrame) -> pl.DataFrame:
        analysis = model.analyse(as_strings(block["text"]))
        verdicts = pl.DataFrame(model.label(analysis))
        reasons = explain(model, analysis, top).get_columns() if top else []
        return pl.DataFrame([*block.drop("text"), *verdicts, *reasons])

    rows = min(SCORES_AT_ONCE // len(model.linear.bias) + 1, MOST_ROWS)
    return thread_map(label, _blocks(frames, rows))


def _blocks(frames: Iterable[pl.DataFrame], most_rows: int) -> Iterator[pl.DataFrame]:
    """The same rows in blocks with a bounded amount of text and of scores."""
    held, some = None, False
    for frame in frames:
        held = frame if held is None else pl.concat([held, frame])
        ends = held["text"].str.len_bytes().to_numpy().cumsum(dtype=np.int64)
        while (stop := min(int(ends.searchsorted(BLOCK_BYTES)) + 1, most_rows)) <= len(held):
            yield held[:stop]
            held, ends, some = held[stop:], ends[stop:] - ends[stop - 1], True
    if held is not None and (len(held) or not some):
        yield held
