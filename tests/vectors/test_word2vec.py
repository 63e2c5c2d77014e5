import heapq

import numpy as np
import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.settings.vectors import Word2vec
from pipeline_lib.vectors.geometry import unit_rows
from pipeline_lib.vectors.targets import hierarchical_softmax, huffman_paths, negative_sampling
from pipeline_lib.vectors.word2vec import Network, train_word2vec

VARIANTS = [(method, hs) for method in ("skipgram", "cbow") for hs in (False, True)]
COUNTS = 2 ** np.arange(9)[::-1] + 1


def objective(inputs, outputs, method, context, rows, signs):
    """The lecture's: the sum of ln sigmoid(sign * output . hidden), CBOW's context summed."""
    hidden = inputs[context] if method == "skipgram" else inputs[context].sum(axis=0)[None]
    return -np.logaddexp(0, -signs * (hidden @ outputs[rows].T)).sum()


def gradient(function, matrix):
    slopes = np.zeros_like(matrix)
    for cell in np.ndindex(matrix.shape):
        nudge = np.zeros_like(matrix)
        nudge[cell] = 1e-5
        slopes[cell] = (function(matrix + nudge) - function(matrix - nudge)) / 2e-5
    return slopes


def one_step(settings, dim, text, place, rate):
    """The weights before and after an update, its targets and its loss."""
    random = np.random.default_rng(3)
    network = Network.start(len(COUNTS), dim, settings)
    matrices = network.inputs[:-1, :dim], network.outputs[:-1, :dim]
    for matrix in matrices:
        matrix[:] = random.normal(0, 0.4, matrix.shape)
    before = [matrix.astype(np.float64) for matrix in matrices]
    choose = hierarchical_softmax(COUNTS) if settings.hs else negative_sampling(COUNTS, 5, 1.0)
    targets = choose(text[place : place + 1], random)
    span = slice(targets.starts[0], targets.stops[0])
    real = targets.signs[span] != 0
    loss, _ = network.learn(text, place, np.array([2], np.int32), targets, (rate, rate))
    return before, matrices, (targets.rows[span][real], targets.signs[span][real]), loss


@pytest.mark.parametrize(("method", "hs"), VARIANTS)
@pytest.mark.parametrize("dim", [5, 37])
def test_one_update_follows_the_gradient(method, hs, dim):
    settings = Word2vec(method=method, hs=hs, window=2, cbow_mean=False)
    # The window holds a term twice, and the Huffman path of term 7 spans two tiles.
    text = np.array([-1, 5, 1, 4, 7, 1, 2, 3, -1], np.int32)
    (inputs, outputs), after, targets, loss = one_step(settings, dim, text, 4, 0.05)
    fixed = method, [1, 4, 1, 2], *targets
    assert len(targets[0]) == (8 if hs else 6)
    assert loss == pytest.approx(-objective(inputs, outputs, *fixed), rel=1e-4)
    by_input = gradient(lambda matrix: objective(matrix, outputs, *fixed), inputs)
    by_output = gradient(lambda matrix: objective(inputs, matrix, *fixed), outputs)
    np.testing.assert_allclose((after[0] - inputs) / 0.05, by_input, atol=1e-4)
    np.testing.assert_allclose((after[1] - outputs) / 0.05, by_output, atol=1e-4)


def test_cbows_mean_predicts_from_the_mean_and_stops_at_the_documents_edge():
    text = np.array([-1, 5, -1, 7, 1, 2, -1], np.int32)
    (inputs, outputs), after, targets, loss = one_step(Word2vec(method="cbow"), 8, text, 3, 0.05)
    assert loss == pytest.approx(
        -objective(inputs / 2, outputs, "cbow", [1, 2], *targets), rel=1e-4
    )
    assert np.flatnonzero((after[0] != inputs).any(axis=1)).tolist() == [1, 2]


def test_the_huffman_tree_is_optimal_and_its_leaves_share_all_probability():
    random = np.random.default_rng(0)
    counts = np.sort(random.zipf(1.5, 200))[::-1].copy()
    edges, rows, signs = huffman_paths(counts, 1)
    heap, cost = sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        cost += merged
        heapq.heappush(heap, merged)
    assert np.diff(edges) @ counts == cost
    assert set(rows) == set(range(199))
    turns = 1 / (1 + np.exp(-signs * random.normal(size=199)[rows]))
    assert np.multiply.reduceat(turns, edges[:-1]).sum() == pytest.approx(1)


@pytest.mark.parametrize("exponent", [0, 0.75, 1])
def test_noise_follows_the_counts_to_the_exponent(exponent):
    text = np.full(50_000, 2, np.int32)
    targets = negative_sampling(COUNTS, 8, exponent)(text, np.random.default_rng(0))
    rows, signs = targets.rows.reshape(-1, 12), targets.signs[: len(targets.rows)].reshape(-1, 12)
    shares = np.bincount(rows[:, 1:9].ravel()) / 400_000
    np.testing.assert_allclose(shares, COUNTS**exponent / (COUNTS**exponent).sum(), atol=0.003)
    assert (signs[:, 0] == 1).all() and not signs[:, 9:].any()
    assert np.array_equal(signs[:, 1:9], np.where(rows[:, 1:9] == 2, 0, -1))


@pytest.mark.parametrize(("method", "hs"), VARIANTS)
def test_training_finds_topics_the_same_on_any_cores(source_of, topics, monkeypatch, method, hs):
    source, results = source_of(topics), []
    for threads, seed in (("1", 1), ("2", 1), ("2", 2)):
        monkeypatch.setenv("LEXMILL_THREADS", threads)
        results.append(train_word2vec(source, Word2vec(method=method, hs=hs, dim=20, seed=seed)))
    one, two, reseeded = (result.embedding.matrix for result in results)
    assert np.array_equal(one, two)
    assert not np.array_equal(one, reseeded)
    assert "only 300,000 tokens" in results[0].notes[0]
    loss = results[0].loss
    assert len(loss) == 5 and loss[-1] < 0.9 * loss[0]
    topic = np.array([term[1] for term in results[0].embedding.terms.to_pylist()])
    cosines = unit_rows(one) @ unit_rows(one).T - 2 * np.eye(len(one))
    assert (topic[cosines.argmax(axis=1)] == topic).mean() > 0.98


@pytest.mark.parametrize("filler", [10_000, 70_000])
def test_the_end_of_a_long_line_is_trained(source_of, filler):
    source = source_of([" ".join(f"f{n % 50}" for n in range(filler)) + " tail end" * 20])
    trained = train_word2vec(source, Word2vec(dim=16))
    start = Network.start(52, 16, Word2vec()).inputs
    row = trained.embedding.terms.to_pylist().index("tail")
    assert np.linalg.norm(trained.embedding.matrix[row] - start[row]) > np.linalg.norm(start[row])


@pytest.mark.parametrize("hs", [False, True])
def test_a_vocabulary_of_one_term_lowers_dim(source_of, hs):
    trained = train_word2vec(source_of(["ha " * 9]), Word2vec(hs=hs, sample=0))
    assert trained.embedding.matrix.shape == (1, 1)
    assert "lowered from 100 to 1" in trained.notes[0]


def test_divergence_is_an_error_that_names_alpha(source_of, topics):
    with pytest.raises(UserError, match="alpha"):
        train_word2vec(source_of(topics), Word2vec(alpha=50, epochs=1))
