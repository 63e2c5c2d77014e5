import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import binomtest
from sklearn import metrics

from pipeline_lib.models.metrics import Judge, wilson


def one_hot(labels, classes):
    return csr_array(np.eye(classes)[labels])


def judged(truth, predicted, kind, scores=None):
    judge = Judge(truth, kind)
    return judge.summarize(judge.measure(predicted, scores))


def assert_averages(got, truth, predicted):
    assert got["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    for average in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(
            truth, predicted, average=average, zero_division=0
        )
        names = (f"{average}_{name}" for name in ("precision", "recall", "f1"))
        assert [got[name] for name in names] == pytest.approx(expected[:3])


def test_one_label_matches_scikit_learn():
    random = np.random.default_rng(0)
    # Class 0 is never true, class 5 never predicted and class 6 neither.
    truth = random.integers(1, 6, 1200)
    predicted = np.where(random.random(1200) < 0.6, truth % 5, random.integers(5, size=1200))
    assert_averages(judged(one_hot(truth, 7), one_hot(predicted, 7), "single"), truth, predicted)
    facts = Judge(one_hot(truth, 6), "single").per_class(one_hot(predicted, 5), list("012345"))
    matrix = np.zeros((6, 6), int)
    for cell in facts["confusion"]:
        matrix[int(cell["label"]), int(cell["predicted"])] = cell["count"]
    assert np.array_equal(matrix, metrics.confusion_matrix(truth, predicted))
    expected = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    got = [list(scores.values()) for scores in facts["per_class"].values()]
    assert pytest.approx(np.array(expected)) == np.array(got).T


def test_several_labels_match_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.random((700, 8)) < 0.25
    scores = truth + random.normal(0, 0.6, truth.shape)
    got = judged(csr_array(truth * 1.0), csr_array((scores > 0.6) * 1.0), "multi", scores)
    assert_averages(got, truth, scores > 0.6)
    ranked = np.take_along_axis(truth, np.argsort(-scores, axis=1), axis=1)
    for rank in (1, 3, 5):
        assert got[f"precision_at_{rank}"] == pytest.approx(ranked[:, :rank].mean())


@pytest.mark.parametrize("scale", [1, 1e-7])
def test_numbers_match_scikit_learn(scale):
    random = np.random.default_rng(0)
    truth = random.normal(1990, 10, 300) * scale
    predicted = truth + random.normal(1, 5, 300) * scale
    got = judged(csr_array(truth[:, None]), csr_array(predicted[:, None]), "number")
    assert got["r2"] == pytest.approx(metrics.r2_score(truth, predicted))
    assert got["rmse"] == pytest.approx(metrics.root_mean_squared_error(truth, predicted))
    assert got["mae"] == pytest.approx(metrics.mean_absolute_error(truth, predicted))


@pytest.mark.parametrize(("right", "count"), [(0, 5), (9, 10), (20, 20), (873, 1000)])
def test_accuracy_has_wilsons_interval(right, count):
    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert wilson(right / count, count) == pytest.approx(list(expected), abs=1e-6)


def test_bootstrap_intervals_cover_the_truth_95_times_in_100():
    random, covered = np.random.default_rng(0), 0
    for _ in range(100):
        truth = random.integers(2, size=600)
        predicted = truth ^ (random.random(600) < 0.2)
        scores = judged(one_hot(truth, 2), one_hot(predicted, 2), "single")
        low, high = scores["intervals"]["macro_f1"]
        covered += low <= 0.8 <= high
        assert high - low == pytest.approx(2 * 1.96 * (0.16 / 600) ** 0.5, rel=0.3)
    assert covered >= 90
