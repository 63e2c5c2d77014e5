"""Word vectors, whatever made them: a table from terms to vectors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import Array, BlockWriter, Strings, read_strings

# Arrow needs several times a block's size to convert it, so a large table passes in blocks.
ROWS_PER_BLOCK = 1 << 11


@dataclass(frozen=True)
class Embedding:
    terms: Strings
    """The most frequent first."""
    matrix: Array
    """float32, terms by dimensions."""

    def save(self, path: Path) -> None:
        with BlockWriter(path) as writer:
            for start in range(0, len(self.matrix), ROWS_PER_BLOCK):
                rows = self.matrix[start : start + ROWS_PER_BLOCK]
                vectors = pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
                writer.write(term=self.terms[start : start + len(rows)], vector=vectors)

    @staticmethod
    def load(path: Path) -> "Embedding":
        terms = read_strings(path, "term")
        matrix, start = np.empty((0, 0), np.float32), 0
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(ROWS_PER_BLOCK, columns=["vector"], use_threads=False):
                rows = batch["vector"].flatten().to_numpy().reshape(len(batch), -1)
                if start == 0:
                    matrix = np.empty((len(terms), rows.shape[1]), np.float32)
                matrix[start : start + len(rows)] = rows
                start += len(rows)
        return Embedding(terms, matrix)
