"""PCA and LSA of a sparse matrix. A model on the components is linear in the features too.

Both are a randomized SVD (Halko, Martinsson and Tropp 2011). scikit-learn's cannot centre a sparse
matrix, and it orthogonalizes on the long side too, which for text is most of its work.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csc_array, csr_array

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.linear import Linear
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.settings.features import Reduce

ITERATIONS = 6
SPARE_DIMENSIONS = 20
COLUMNS_AT_ONCE = 32
# A direction with less of the first one's variance than this is rounding error.
NOISE = 1e-7


@dataclass(frozen=True)
class Projection:
    components: Array
    """float32, features by dimensions."""
    centre: Array
    """The training mean, projected; zeros for LSA."""

    def apply(self, rows: csr_array) -> Array:
        return np.asarray(_product(rows.astype(np.float32), self.components) - self.centre)

    def absorb(self, model: Linear) -> Linear:
        """The model on the original features that scores as `model` does on projected ones."""
        weights = self.components @ model.weights
        return Linear(weights, model.bias - self.centre @ model.weights, model.floor)


def fit_projection(rows: csr_array, settings: Reduce) -> Projection:
    """`dim` is lowered to the rank of the matrix."""
    documents, features = rows.shape
    rows = rows.astype(np.float32)
    mean = rows.sum(axis=0, dtype=np.float64) / documents * (settings.method == "pca")
    short_mean = mean.astype(np.float32)

    def to_documents(block: Array) -> Array:
        product = _product(rows, block)
        product -= short_mean @ block
        return product

    def to_features(block: Array) -> Array:
        # The centred matrix's transpose, times a block, is the plain one's times the centred block.
        return _product(rows.T, block - block.mean(axis=0) if mean.any() else block)

    wide = documents < features
    out, back = (to_features, to_documents) if wide else (to_documents, to_features)
    basis = _leading_basis(lambda block: back(out(block)), min(rows.shape), settings.dim)
    long = out(basis)
    variances, turns = np.linalg.eigh((long.T @ long).astype(np.float64))
    kept = np.flatnonzero(variances > NOISE * variances.max(initial=0))[::-1][: settings.dim]
    if len(kept) == 0:
        return Projection(np.zeros((features, 1), np.float32), np.zeros(1))
    turns = turns[:, kept] / np.sqrt(variances[kept]) if wide else turns[:, kept]
    components = (long if wide else basis) @ turns.astype(np.float32)
    return Projection(components, (short_mean @ components).astype(np.float64))


def _leading_basis(square: Callable[[Array], Array], size: int, dim: int) -> Array:
    """Orthonormal columns that nearly span the first `dim` eigenvectors of a symmetric map."""
    if size <= dim + SPARE_DIMENSIONS:
        return np.eye(size, dtype=np.float32)
    basis = np.random.default_rng(0).standard_normal((size, dim + SPARE_DIMENSIONS), np.float32)
    for _ in range(ITERATIONS):
        basis = qr(square(basis), mode="economic", overwrite_a=True, check_finite=False)[0]
    return np.asarray(basis)


def _product(sparse: csr_array | csc_array, dense: Array) -> Array:
    """A few columns at a time: they stay in the cache, and threads can share them out."""
    product = np.empty((sparse.shape[0], dense.shape[1]), np.float32)

    def fill(start: int) -> None:
        columns = slice(start, start + COLUMNS_AT_ONCE)
        product[:, columns] = sparse @ np.ascontiguousarray(dense[:, columns])

    list(thread_map(fill, range(0, dense.shape[1], COLUMNS_AT_ONCE)))
    return product
