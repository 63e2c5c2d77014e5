"""The split: a side table that gives each document its labels and its place."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from pipeline_lib.core.arrays import Array, read_columns, read_table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TEST, UNLABELLED, UNLABELLED_TEST = -1, -2, -3
"""The `fold` of documents outside training. The last kind lies on the test side, or repeats a
test document, so not even unsupervised steps may learn from it."""

Kind = Literal["single", "multi", "number"]


@dataclass(frozen=True)
class Split:
    entry: Path
    """Holds `split.parquet`: id, labels, fold, target. And `split.json`."""
    fold: Array
    facts: dict[str, Any]

    @staticmethod
    def load(entry: Path) -> "Split":
        (fold,) = read_columns(entry / "split.parquet", "fold")
        return Split(entry, fold, json.loads((entry / "split.json").read_bytes()))

    @property
    def kind(self) -> Kind:
        kind: Kind = self.facts["kind"]
        return kind

    @property
    def classes(self) -> list[str]:
        """The training set's classes, sorted; empty for a numeric label."""
        return list(self.facts["classes"])

    @property
    def folds(self) -> int:
        """0 without cross-validation, when every training document is in fold 0."""
        return int(self.facts["folds"])

    @property
    def fits(self) -> list[int]:
        """What each fit holds out: the test set for the final model, then each fold."""
        return [TEST, *range(self.folds)]

    @property
    def training(self) -> Array:
        return self.fold >= 0

    @property
    def learnable(self) -> Array:
        """The documents that an unsupervised step may learn from."""
        return np.asarray(self.training | (self.fold == UNLABELLED))

    @cached_property
    def targets(self) -> "csr_array":
        """Documents by classes, 1 for each label; or one column that holds the numeric label.

        Classes that only the test set has follow those of `classes`.
        """
        from scipy.sparse import csr_array

        lists = read_table(self.entry / "split.parquet", "target")[0].combine_chunks()
        values, offsets = lists.values.to_numpy(), lists.offsets.to_numpy()
        if self.kind == "number":
            cells, width = (values, np.zeros(len(values), np.int32), offsets), 1
        else:
            cells = (np.ones(len(values)), values, offsets)
            width = len(self.classes) + len(self.facts["unseen_classes"])
        return csr_array(cells, shape=(len(self.fold), width))
