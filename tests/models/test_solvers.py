"""The solvers against scikit-learn at a tight tolerance, and NBSVM against its definition."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from pipeline_lib.core.linear import Linear
from pipeline_lib.models.solvers import fit_classifier, fit_regressor
from pipeline_lib.settings.models import Lasso, Logistic, Nbsvm, Ridge, Svm


def documents(classes, count=240, terms=60):
    """Counts from a topic for each class, the first class the largest."""
    random = np.random.default_rng(classes)
    labels = random.choice(classes, count, p=np.arange(classes, 0, -1) / sum(range(classes + 1)))
    topics = random.dirichlet(np.full(terms, 0.7), classes)
    counts = np.array([random.multinomial(12, topics[label]) for label in labels], float)
    # Identical columns, which the fits of many classes merge.
    counts[:, -8:] = counts[:, [0, 0, 0, 1, 1, 2, 3, 4]]
    return counts, labels, csr_array(np.eye(classes)[labels])


def logistic(**settings):
    return linear_model.LogisticRegression(solver="liblinear", tol=1e-8, max_iter=9999, **settings)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("unit_rows", [True, False], ids=["dual", "primal"])
@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        (Svm(C=2), LinearSVC(C=2, tol=1e-8)),
        (Logistic(C=3), logistic(C=3)),
        (Logistic(C=3, penalty="l1"), logistic(C=3, l1_ratio=1)),
    ],
    ids=["svm", "l2", "l1"],
)
def test_scores_match_scikit_learn(settings, reference, unit_rows, classes):
    counts, labels, targets = documents(classes)
    rows = normalize(counts) if unit_rows else counts * 2
    scores = fit_classifier(csr_array(rows), targets, settings, True).scores(csr_array(rows))
    expected = OneVsRestClassifier(reference).fit(rows, labels).decision_function(rows)
    got = scores[:, 1] - scores[:, 0] if classes == 2 else scores
    assert np.abs(got - expected).mean() < 0.02 * expected.std()


def test_balanced_weighs_each_document_by_its_class():
    counts, labels, targets = documents(4)
    rows, costs = csr_array(normalize(counts)), compute_sample_weight("balanced", labels)
    scores = fit_classifier(rows, targets, Svm(class_weight="balanced"), True).scores(rows)
    for number in range(4):
        reference = LinearSVC(tol=1e-8).fit(rows, labels == number, sample_weight=costs)
        assert scores[:, number] == pytest.approx(reference.decision_function(rows), abs=0.05)


@pytest.mark.parametrize(("classes", "exclusive"), [(2, True), (4, True), (2, False)])
def test_nbsvm_is_an_svm_on_unit_rows_of_log_count_ratios(classes, exclusive, tmp_path):
    counts, labels, targets = documents(classes)
    present = np.sign(counts)
    fit_classifier(csr_array(present), targets, Nbsvm(alpha=0.5), exclusive).save(tmp_path)
    scores = Linear.load(tmp_path, present.shape[1]).scores(csr_array(present))
    for number in range(classes):
        inside, outside = (present[(labels == number) == side].sum(0) + 0.5 for side in (1, 0))
        rows = normalize(present * np.log(inside / inside.sum() / (outside / outside.sum())))
        expected = LinearSVC(tol=1e-8).fit(rows, labels == number).decision_function(rows)
        share = 0.5 if exclusive and classes == 2 else 1
        assert scores[:, number] == pytest.approx(share * expected, abs=0.06)


def test_a_class_that_a_fold_lacks_is_never_predicted():
    counts, labels, _ = documents(3)
    rows, targets = csr_array(normalize(counts)), csr_array(np.eye(4)[labels])
    assert 3 not in fit_classifier(rows, targets, Svm(), True).scores(rows).argmax(axis=1)


def test_weights_do_not_depend_on_the_cores(monkeypatch):
    counts, _, targets = documents(4)
    weights = []
    for cores in "12":
        monkeypatch.setenv("LEXMILL_THREADS", cores)
        weights.append(fit_classifier(csr_array(counts), targets, Nbsvm(), True).weights)
    assert np.array_equal(*weights)


@pytest.mark.parametrize("offset", [0, 2000])
@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        (Ridge(alpha=2), linear_model.Ridge(2)),
        (Lasso(alpha=0.002), linear_model.Lasso(0.002, tol=1e-10, max_iter=99999)),
    ],
    ids=["ridge", "lasso"],
)
def test_regression_matches_scikit_learn(settings, reference, offset):
    counts, labels, _ = documents(4)
    rows, values = normalize(counts), labels + float(offset)
    got = fit_regressor(csr_array(rows), values, settings).scores(csr_array(rows))[:, 0]
    assert got == pytest.approx(reference.fit(rows, values).predict(rows), abs=0.02)
