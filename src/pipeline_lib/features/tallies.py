"""Document frequencies by class. A fit's are the total minus those of its held-out fold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.counts import Dataset
from pipeline_lib.core.split import TEST
from pipeline_lib.core.sums import sum_by_group


@dataclass(frozen=True)
class Tally:
    """What selection knows of one training set."""

    both: csr_array
    """Classes by features: the documents of the class that hold the feature. For a numeric label
    there is one row, the sum of the labels of the documents that hold the feature."""
    df: Array
    targets: csr_array
    """The training documents' rows of `Split.targets`."""


@dataclass(frozen=True)
class FoldTallies:
    dataset: Dataset
    folds: list[csr_array]
    total: csr_array

    def without(self, held_out: int) -> Tally:
        split = self.dataset.split
        sums = self.total if held_out == TEST else self.total - self.folds[held_out]
        width = max(len(split.classes), 1)
        targets = split.targets[np.flatnonzero(split.training & (split.fold != held_out))][
            :, :width
        ]
        if split.kind == "single":
            return Tally(sums, sums.sum(axis=0).astype(np.float64), targets)
        return Tally(sums[:width], sums[width:].toarray()[0].astype(np.float64), targets)


def tally_folds(dataset: Dataset) -> FoldTallies:
    """One pass over the training documents."""
    split = dataset.split
    members = split.targets[:, : max(len(split.classes), 1)]
    if split.kind != "single":
        # Classes do not partition these documents, so one more group, of all, gives the df.
        members = hstack([members, csr_array(np.ones((members.shape[0], 1)))], format="csr")
    width, folds = members.shape[1], max(split.folds, 1)

    def blocks() -> Iterator[tuple[csr_array, csr_array]]:
        for documents, batch in dataset.batches(split.training):
            own = members[documents]
            shifts = (split.fold[documents].astype(np.int32) * width).repeat(np.diff(own.indptr))
            rows = batch.counts[0] if len(batch.counts) == 1 else hstack(batch.counts, format="csr")
            yield (
                csr_array(
                    (own.data, own.indices + shifts, own.indptr), (len(documents), folds * width)
                ),
                csr_array((np.ones(rows.nnz, np.int32), rows.indices, rows.indptr), rows.shape),
            )

    dtype = np.float64 if split.kind == "number" else np.int32
    sums = sum_by_group(blocks(), (folds * width, sum(dataset.widths)), dtype, dataset.cells)
    if folds > 1:
        # Sorted rows add and subtract by merging, several times faster.
        sums.sort_indices()
    parts = [sums[f * width : (f + 1) * width] for f in range(folds)] if folds > 1 else [sums]
    return FoldTallies(dataset, parts, sum(parts[1:], parts[0]))
