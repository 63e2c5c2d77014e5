import numpy as np
import pytest

from pipeline_lib.settings.vectors import Factoring, Thinning, Window
from pipeline_lib.vectors import svd
from pipeline_lib.vectors.association import weigh_contexts
from pipeline_lib.vectors.contexts import count_contexts
from pipeline_lib.vectors.stream import Stream

ROUNDING = 2**-8
"""The randomized SVD keeps its basis in bfloat16, which has 8 significant bits."""


def dense(bands, width):
    matrix = np.zeros((bands[-1].rows.stop, width))
    for band in bands:
        for row in range(len(band.offsets) - 1):
            span = slice(*band.offsets[row : row + 2])
            matrix[band.first + row, band.columns[span]] = band.values[span]
    return matrix


def ppmi(counts, smoothing, shift):
    smoothed = counts.sum(axis=0) ** smoothing
    with np.errstate(divide="ignore"):
        pmi = np.log(counts / counts.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum()))
    return np.maximum(pmi - np.log(shift), 0)


def contexts_of(source, sides=False):
    return count_contexts(Stream.survey(source, Thinning(1)), Window(3, sides))


@pytest.mark.parametrize("sides", [False, True])
@pytest.mark.parametrize(("smoothing", "shift"), [(1, 1), (0.75, 1), (0.75, 9)])
def test_ppmi_follows_the_formula(source_of, topics, sides, smoothing, shift):
    contexts = contexts_of(source_of(topics), sides)
    expected = ppmi(dense(contexts.bands, contexts.width), smoothing, shift)
    matrix, turned = weigh_contexts(contexts, Factoring(smoothing=smoothing, shift=shift))
    assert expected.any()
    np.testing.assert_allclose(dense(matrix, contexts.width), expected, atol=1e-5)
    np.testing.assert_allclose(dense(turned, len(expected)), expected.T, atol=1e-5)


@pytest.mark.parametrize("exact_terms", [0, 1000], ids=["randomized", "exact"])
@pytest.mark.parametrize(("weighting", "sides"), [("ppmi", False), ("count", True)])
def test_vectors_equal_a_dense_svd(source_of, topics, monkeypatch, exact_terms, weighting, sides):
    monkeypatch.setattr(svd, "EXACT_TERMS", exact_terms)
    contexts = contexts_of(source_of(topics), sides)
    counts = dense(contexts.bands, contexts.width)
    left, values, _ = np.linalg.svd(ppmi(counts, 0.75, 1) if weighting == "ppmi" else counts)
    trained = svd.factorize(contexts, Factoring(10, weighting))
    tolerance = 1e-5 if exact_terms else ROUNDING
    np.testing.assert_allclose(trained.singular_values, values[:10], rtol=tolerance)
    for power in (0, 0.25, 1):
        ours, exact = trained.scaled(power).matrix, left[:, :10] * values[:10] ** power
        products = exact @ exact.T
        np.testing.assert_allclose(ours @ ours.T, products, atol=2 * tolerance * products.max())


@pytest.mark.parametrize("weighting", ["count", "ppmi"])
def test_skewed_counts_keep_their_small_singular_values(source_of, weighting):
    words = np.random.default_rng(0).zipf(1.4, 400_000) % 1200
    contexts = contexts_of(source_of([" ".join(map(str, words))]))
    counts = dense(contexts.bands, contexts.width)
    matrix = ppmi(counts, 0.75, 1) if weighting == "ppmi" else counts
    trained = svd.factorize(contexts, Factoring(100, weighting))
    exact = np.linalg.svd(matrix, compute_uv=False)[:100]
    np.testing.assert_allclose(trained.singular_values, exact, rtol=0.06)
    left = trained.embedding.matrix
    np.testing.assert_allclose(left.T @ left, np.eye(100), atol=1e-3)


def test_a_matrix_of_low_rank_gives_finite_vectors(source_of):
    source = source_of([f"hub w{number}" for number in range(1500)])
    trained = svd.factorize(contexts_of(source), Factoring(20, "count"))
    assert trained.singular_values[:2] == pytest.approx([1500**0.5] * 2, rel=ROUNDING)
    assert max(trained.singular_values[2:]) < 0.05
    assert np.isfinite(trained.embedding.matrix).all()


def test_one_and_two_threads_give_the_same_bits(source_of, topics, monkeypatch):
    monkeypatch.setattr(svd, "EXACT_TERMS", 0)
    monkeypatch.setattr(svd, "ROWS_PER_PIECE", 64)
    results = []
    for threads in "12":
        monkeypatch.setenv("LEXMILL_THREADS", threads)
        results.append(svd.factorize(contexts_of(source_of(topics)), Factoring(70)))
    assert np.array_equal(results[0].embedding.matrix, results[1].embedding.matrix)


def test_dim_above_the_vocabulary_is_lowered_and_stated(source_of):
    trained = svd.factorize(contexts_of(source_of(["a b c", "a c"])), Factoring(100))
    assert trained.embedding.matrix.shape == (3, 3)
    assert "lowered from 100 to 3" in trained.notes[0]


def test_documents_of_one_word_give_zeros_and_a_note(source_of):
    trained = svd.factorize(contexts_of(source_of(["a", "b"])), Factoring(2))
    assert not trained.scaled(0.25).matrix.any()
    assert "All vectors are zero" in trained.notes[0]
