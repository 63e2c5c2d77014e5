"""Labels a stream of documents on all cores, a block at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.prediction.explain import explain
from pipeline_lib.prediction.model import Model

BLOCK_BYTES = 4 << 20
SCORES_AT_ONCE = 1 << 21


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

    rows = max(SCORES_AT_ONCE // len(model.linear.bias), 1)
    return thread_map(label, (block for frame in frames for block in _cut(frame, rows)))


def _cut(frame: pl.DataFrame, most_rows: int) -> Iterator[pl.DataFrame]:
    """Blocks with a bounded amount of text and of scores."""
    ends = frame["text"].str.len_bytes().to_numpy().cumsum(dtype=np.int64)
    start = 0
    while True:
        before = ends[start - 1] if start else 0
        stop = min(int(ends.searchsorted(before + BLOCK_BYTES)) + 1, start + most_rows)
        yield frame[start:stop]
        if (start := stop) >= len(frame):
            return
