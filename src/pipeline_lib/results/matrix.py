"""An experiment's published counts as a SciPy matrix."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import read_columns, read_table
from pipeline_lib.core.split import TEST
from pipeline_lib.errors import UserError


@dataclass(frozen=True)
class DocumentTermMatrix:
    """Raw counts of every document, before `max_df`, selection and weighting."""

    matrix: csr_array
    """int32, documents by terms."""
    vocabulary: list[str]
    """The term of each column: those that reach `min_df` in the training set."""
    ids: list[str]
    """The id of each row, in the corpus's order."""
    labels: list[list[str]]
    """Each row's labels; none for an unlabelled row."""
    sides: list[str]
    """`train`, `test` or `unlabelled` for each row."""


def load_counts(
    experiment: str | PathLike[str], group: Literal["words", "chars"] = "words"
) -> DocumentTermMatrix:
    """The document-term matrix of an experiment's folder, such as `results/best`."""
    folder = Path(experiment)
    folder = folder / "counts" if (folder / "counts").is_dir() else folder
    prefix = "" if group == "words" else f"{group}_"
    if not (folder / f"{prefix}counts.parquet").is_file():
        raise UserError(
            f"{folder} holds no counts of {group}. Name the folder of an experiment that "
            f"classifies or regresses with `features.{group}`, such as results/best."
        )
    rows, columns, counts = read_columns(
        folder / f"{prefix}counts.parquet", "document", "term_id", "count"
    )
    vocabulary = read_table(folder / f"{prefix}terms.parquet", "term")[0].to_pylist()
    ids, labels, fold = read_table(folder / "documents.parquet", "id", "labels", "fold").columns
    starts = rows.searchsorted(np.arange(len(ids) + 1, dtype=rows.dtype))
    # scikit-learn wants 32-bit indices, and Arrow's arrays are read-only.
    starts = starts.astype(np.int32) if len(rows) < 2**31 else starts
    matrix = csr_array((counts, columns, starts), shape=(len(ids), len(vocabulary)), copy=True)
    matrix.sort_indices()
    fold = fold.to_numpy()
    sides = np.select([fold >= 0, fold == TEST], ["train", "test"], "unlabelled").tolist()
    return DocumentTermMatrix(matrix, vocabulary, ids.to_pylist(), labels.to_pylist(), sides)
