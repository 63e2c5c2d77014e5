"""Word vectors, whatever made them: a table from terms to vectors."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from pipeline_lib.core.arrays import Array, Strings, as_strings, read_table, write_columns


@dataclass(frozen=True)
class Embedding:
    terms: Strings
    """The most frequent first."""
    matrix: Array
    """float32, terms by dimensions."""

    def save(self, path: Path) -> None:
        vectors = pa.FixedSizeListArray.from_arrays(self.matrix.ravel(), self.matrix.shape[1])
        write_columns(path, term=self.terms, vector=vectors)

    @staticmethod
    def load(path: Path) -> "Embedding":
        table = read_table(path, "term", "vector")
        values = table["vector"].combine_chunks().flatten().to_numpy()
        return Embedding(as_strings(table["term"]), values.reshape(len(table), -1))
