"""The one form of every model: weights and a bias."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array, csr_array

from pipeline_lib.core.arrays import (
    Array,
    offsets_of,
    read_columns,
    read_table,
    sum_pieces,
    write_columns,
)

DENSE_CELLS = 1 << 21


@dataclass(frozen=True)
class Linear:
    """score(x) = x (weights + floor) / |x * ratio| + bias, with a column for each class."""

    weights: Array | csc_array
    """float32, features by classes."""
    bias: Array
    floor: Array
    """A weight that every feature of a class shares. It lets Naive Bayes' weights be sparse."""
    ratio: Array | None = None
    """NBSVM's log-count ratios, float32, shaped like `weights`, which already include them."""

    def scores(self, rows: csr_array) -> Array:
        """Documents by classes. Sums are float64 and by row, so other documents change nothing."""
        scores = rows @ self.exact_weights
        scores = scores if isinstance(scores, np.ndarray) else scores.toarray()
        if self.floor.any():
            scores += np.outer(sum_pieces(rows.data, rows.indptr), self.floor)
        if self.ratio is not None:
            scores /= self.norms(rows)
        return np.asarray(scores + self.bias)

    def norms(self, rows: csr_array) -> Array:
        """|x * ratio| for each document and class; 1 where that is 0."""
        squares = csr_array((rows.data**2, rows.indices, rows.indptr), shape=rows.shape)
        norms = np.sqrt(squares @ self._squared_ratio)
        return np.where(norms > 0, norms, 1)

    @cached_property
    def exact_weights(self) -> Array | csr_array:
        """The weights as float64, laid out for a product with rows."""
        weights = self.weights
        if isinstance(weights, np.ndarray):
            return weights.astype(np.float64, order="C")
        exact = csc_array(
            (weights.data.astype(np.float64), weights.indices, weights.indptr), shape=weights.shape
        )
        dense = weights.shape[0] * weights.shape[1] <= max(DENSE_CELLS, 4 * weights.nnz)
        return exact.toarray(order="C") if dense else exact.tocsr()

    @cached_property
    def _squared_ratio(self) -> Array:
        assert self.ratio is not None
        return np.square(self.ratio, dtype=np.float64, order="C")

    def save(self, folder: Path) -> None:
        weights = self.weights
        if isinstance(weights, np.ndarray):
            cells = {"weight": weights.ravel()}
            sizes = np.full(len(self.bias), weights.shape[0])
            if self.ratio is not None:
                cells["ratio"] = self.ratio.ravel()
        else:
            cells = {"weight": weights.data, "feature": weights.indices.astype(np.int32)}
            sizes = np.diff(weights.indptr).astype(np.int64)
        write_columns(folder / "weights.parquet", **cells)
        write_columns(folder / "biases.parquet", bias=self.bias, floor=self.floor, weights=sizes)

    @staticmethod
    def load(folder: Path, features: int) -> "Linear":
        bias, floor, sizes = read_columns(folder / "biases.parquet", "bias", "floor", "weights")
        table = read_table(folder / "weights.parquet")
        cells = {name: table[name].to_numpy() for name in table.column_names}
        shape = (features, len(bias))
        if "feature" in cells:
            weights = csc_array((cells["weight"], cells["feature"], offsets_of(sizes)), shape=shape)
            return Linear(weights, bias, floor)
        ratio = cells["ratio"].reshape(shape) if "ratio" in cells else None
        return Linear(cells["weight"].reshape(shape), bias, floor, ratio)
