"""Turns counts into the values that a model sees."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from pipeline_lib.core.arrays import Array, sum_pieces
from pipeline_lib.core.counts import Batch
from pipeline_lib.settings.recipes import GroupWeight

BM25_K1, BM25_B = 1.2, 0.75


@dataclass(frozen=True)
class Scheme:
    local: Callable[[Array, Callable[[], Array], float], Array]
    """Of a term's count n in a document, that document's length (on call) and the mean length."""
    idf: Callable[[Array, int], Array] | None = None
    """Of a term's document frequency d and the number of training documents."""
    unit_rows: bool = False


def _bm25(n: Array, length: Callable[[], Array], mean: float) -> Array:
    return n * (BM25_K1 + 1) / (n + BM25_K1 * (1 - BM25_B + BM25_B * length() / mean))


def _log_tf(n: Array, length: Callable[[], Array], mean: float) -> Array:
    return np.log1p(n / length())


SCHEMES = {
    "count": Scheme(lambda n, length, mean: n.astype(np.float64)),
    "binary": Scheme(lambda n, length, mean: np.ones(len(n))),
    "tf": Scheme(lambda n, length, mean: n / length()),
    "log_tf": Scheme(_log_tf),
    "log_tf_idf": Scheme(_log_tf, lambda d, total: np.log1p(total / d)),
    "tfidf": Scheme(
        lambda n, length, mean: 1 + np.log(n),
        lambda d, total: 1 + np.log((1 + total) / (1 + d)),
        unit_rows=True,
    ),
    "bm25": Scheme(_bm25, lambda d, total: np.log1p((total - d + 0.5) / (d + 0.5))),
}


@dataclass(frozen=True)
class Weighting:
    """The weights of each group, fitted to one training set."""

    groups: tuple[GroupWeight, ...]
    df: tuple[Array, ...]
    """For each counted group, the document frequencies of its kept features."""
    documents: int
    mean_length: float
    vector_scale: float | None

    def apply(self, batch: Batch) -> csr_array:
        """float64, documents by features. `batch` holds the kept columns only."""
        parts = [
            _weigh(counts, batch.lengths, group, idf, self.mean_length)
            for counts, group, idf in zip(batch.counts, self.groups, self._idf, strict=True)
        ]
        if self.vector_scale is not None:
            assert batch.means is not None
            parts.append(csr_array(batch.means.astype(np.float64) * self.vector_scale))
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")

    @cached_property
    def _idf(self) -> list[Array | None]:
        formulas = [SCHEMES[group.weight].idf for group in self.groups]
        return [
            formula(df.astype(np.float64), self.documents) if formula else None
            for formula, df in zip(formulas, self.df, strict=True)
        ]


def _weigh(
    counts: csr_array, lengths: Array, group: GroupWeight, idf: Array | None, mean_length: float
) -> csr_array:
    scheme, sizes = SCHEMES[group.weight], np.diff(counts.indptr)
    values = scheme.local(counts.data, lambda: lengths.repeat(sizes), mean_length)
    if idf is not None:
        values *= idf.take(counts.indices)
    if scheme.unit_rows:
        values /= np.sqrt(sum_pieces(values**2, counts.indptr)).repeat(sizes)
    if group.scale != 1:
        values *= group.scale
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
