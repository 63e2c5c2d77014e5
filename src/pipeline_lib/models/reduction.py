"""PCA and LSA of a sparse matrix. A model on the components is linear in the features too."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import PCA, TruncatedSVD

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.linear import Linear
from pipeline_lib.settings.features import Reduce


@dataclass(frozen=True)
class Projection:
    components: Array
    """Features by dimensions."""
    centre: Array
    """The training mean, projected; zeros for LSA."""

    def apply(self, rows: csr_array) -> Array:
        return np.asarray(rows @ self.components - self.centre)

    def absorb(self, model: Linear) -> Linear:
        """The model on the original features that scores as `model` does on projected ones."""
        weights = (self.components @ model.weights).astype(np.float32)
        return Linear(weights, model.bias - self.centre @ model.weights, model.floor)


def fit_projection(rows: csr_array, settings: Reduce) -> Projection:
    """`dim` is lowered to what the matrix offers."""
    dim = min(settings.dim, min(rows.shape) - 1)
    if dim < 1:
        return Projection(np.eye(rows.shape[1], 1), np.zeros(1))
    if settings.method == "lsa":
        return Projection(TruncatedSVD(dim, random_state=0).fit(rows).components_.T, np.zeros(dim))
    pca = PCA(dim, svd_solver="arpack", random_state=0).fit(rows)
    return Projection(pca.components_.T, pca.components_ @ pca.mean_)
