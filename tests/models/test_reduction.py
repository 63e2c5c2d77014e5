import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import PCA, TruncatedSVD

from pipeline_lib.core.linear import Linear
from pipeline_lib.models.reduction import fit_projection
from pipeline_lib.settings.features import Reduce


def topical(documents, terms):
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(terms, 0.1), 7)
    mixes = random.dirichlet(np.geomspace(1, 0.2, 7), documents)
    return csr_array(random.poisson(80 * mixes @ topics).astype(float))


@pytest.mark.parametrize("shape", [(300, 90), (90, 300), (15, 40), (40, 15)])
@pytest.mark.parametrize("method", ["pca", "lsa"])
def test_components_match_an_exact_decomposition(method, shape):
    rows = topical(*shape)
    exact = PCA(4, svd_solver="full") if method == "pca" else TruncatedSVD(4, algorithm="arpack")
    expected = exact.fit_transform(rows.toarray())
    got = fit_projection(rows, Reduce(method, 4)).apply(rows)
    assert got * np.sign((got * expected).sum(axis=0)) == pytest.approx(expected, abs=0.01)


def test_a_model_on_components_becomes_one_on_features():
    rows = topical(50, 30)
    projection = fit_projection(rows, Reduce("pca", 5))
    weights = np.random.default_rng(0).standard_normal((5, 3), np.float32)
    absorbed = projection.absorb(Linear(weights, np.arange(3.0), np.zeros(3)))
    expected = projection.apply(rows) @ weights + np.arange(3)
    assert absorbed.scores(rows) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("method", "rank"), [("pca", 5), ("lsa", 6)])
def test_dim_is_lowered_to_the_rank(method, rank):
    assert fit_projection(topical(6, 40), Reduce(method, 200)).components.shape == (40, rank)


@pytest.mark.parametrize("shape", [(1, 5), (5, 0)])
def test_a_matrix_with_no_variance_gives_a_constant(shape):
    rows = csr_array(np.ones(shape))
    assert not fit_projection(rows, Reduce()).apply(rows).any()
