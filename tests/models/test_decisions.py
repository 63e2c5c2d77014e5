"""Confidence and thresholds."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, softmax
from sklearn.metrics import f1_score

from pipeline_lib.models.calibration import calibrate
from pipeline_lib.models.decisions import Decision, condense, tune
from pipeline_lib.models.thresholds import tune_thresholds
from pipeline_lib.settings.models import MultiLabel


def test_without_folds_confidence_is_the_posterior():
    scores = np.random.default_rng(0).normal(-900, 2, (20, 3))
    verdicts = Decision("single", list("abc")).apply(condense(scores, "single"))
    assert verdicts.confidence == pytest.approx(softmax(scores, axis=1).max(axis=1))
    assert np.array_equal(verdicts.labels.indices, scores.argmax(axis=1))


def test_calibration_recovers_the_chance_of_being_right():
    random = np.random.default_rng(0)
    margins = random.exponential(60, 20_000)
    chances = expit(0.3 * np.sqrt(margins) - 0.5)
    calibration = calibrate(margins, random.random(len(margins)) < chances)
    assert calibration(margins) == pytest.approx(chances, abs=0.02)


def test_overconfident_scores_are_brought_down_to_their_accuracy():
    random = np.random.default_rng(0)
    truth = np.eye(3)[random.integers(3, size=3000)]
    condensed = condense(200 * (truth + random.normal(0, 0.9, truth.shape)), "single")
    untuned = Decision("single", list("abc"))
    tuned, verdicts = tune(untuned, condensed, csr_array(truth), np.arange(3000) % 5, MultiLabel())
    accuracy = verdicts.labels.multiply(truth).sum() / 3000
    assert untuned.apply(condensed).confidence.mean() > 0.99
    assert tuned.apply(condensed).confidence.mean() == pytest.approx(accuracy, abs=0.01)
    assert accuracy < 0.7


@pytest.mark.parametrize(
    "margins", [[1, 2, 3, 4], [0, 0, 0, 0], [np.inf, 1, 2, np.inf]], ids=["rising", "flat", "inf"]
)
def test_a_flawless_small_sample_promises_no_certainty(margins):
    margins = np.array(margins, float)
    assert calibrate(margins, np.ones(4, bool))(margins) == pytest.approx(5 / 6, abs=0.01)


def starved_labels(seed):
    """Scores like an SVM's, under which a rare label needs a lower threshold than a common one."""
    random = np.random.default_rng(seed)
    rare = np.arange(12) >= 2
    truth = random.random((4000, 12)) < np.where(rare, 0.01, 0.4)
    noise = random.normal(0, np.where(rare, 0.15, 0.5), truth.shape)
    return (np.where(truth, np.where(rare, -0.3, 1), -1) + noise).astype(np.float32), truth


@pytest.mark.parametrize("scale", [1, 300])
def test_rare_labels_get_thresholds_of_their_own(scale):
    scores, truth = starved_labels(0)
    thresholds = tune_thresholds(scale * scores, truth)
    scores, truth = starved_labels(1)
    for average, gain in {"macro": 0.4, "micro": 0.02}.items():
        untuned = f1_score(truth, scores > 0, average=average)
        assert f1_score(truth, scale * scores > thresholds, average=average) > untuned + gain


def test_a_fold_is_judged_by_thresholds_that_did_not_see_its_labels():
    scores, truth = starved_labels(0)
    folds, decision = np.arange(len(truth)) % 2, Decision("multi", list("abcdefghijkl"))
    changed = np.where(folds[:, None] == 0, ~truth, truth)
    first, second = (
        tune(decision, scores, csr_array(labels * 1.0), folds, MultiLabel())[1].labels.toarray()
        for labels in (truth, changed)
    )
    assert np.array_equal(first[folds == 0], second[folds == 0])
    assert not np.array_equal(first[folds == 1], second[folds == 1])


def test_a_label_that_a_fold_lacked_keeps_a_finite_threshold():
    scores, truth = starved_labels(0)
    scores[:, 5], truth[:, 6] = -np.inf, False
    assert np.isfinite(tune_thresholds(scores, truth)).all()


@pytest.mark.parametrize(("at_least_one", "last"), [(True, [0, 1, 0]), (False, [0, 0, 0])])
def test_a_document_that_passes_no_threshold(at_least_one, last):
    scores = np.array([[1, 1, -1], [-0.9, -0.2, -0.5]], np.float32)
    verdicts = Decision("multi", list("abc"), None, at_least_one).apply(scores)
    assert verdicts.labels.toarray().tolist() == [[1, 1, 0], last]
