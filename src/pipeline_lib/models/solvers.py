"""SVMs, logistic regression, ridge and lasso, on scikit-learn's in-memory solvers."""

import warnings

import numpy as np
import sklearn
from scipy.sparse import csr_array
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from pipeline_lib.core.arrays import Array, sum_pieces
from pipeline_lib.core.linear import Linear
from pipeline_lib.core.parallel import fork_map
from pipeline_lib.settings.models import Lasso, Logistic, Nbsvm, Ridge, Svm

Classifier = Svm | Nbsvm | Logistic
Column = tuple[Array, float, Array | None]
"""One class's weights, bias and log-count ratios."""

# liblinear's own default is 0.1 and scikit-learn's 0.0001, which takes longer for the same labels.
TOLERANCE = 0.01


def fit_classifier(
    rows: csr_array | Array, targets: csr_array, settings: Classifier, exclusive: bool
) -> Linear:
    """Each class against the rest. Two `exclusive` classes need one fit between them."""
    by_class = targets.tocsc()
    pair = exclusive and targets.shape[1] == 2
    totals = rows.sum(axis=0)

    def fit_class(number: int) -> Column:
        members = by_class[:, [number]].toarray()[:, 0] > 0
        costs = None
        if settings.class_weight:
            costs = _balance(targets.indices if exclusive else members.astype(np.intp))
        return _fit_one(rows, totals, members, costs, settings)

    classes = [1] if pair else list(range(targets.shape[1]))
    columns, biases, ratios = zip(*fork_map(fit_class, classes), strict=True)
    weights, bias = np.stack(columns, axis=1), np.array(biases)
    ratio = np.stack(ratios, axis=1) if isinstance(settings, Nbsvm) else None
    if pair:
        halves = np.array([-0.5, 0.5], np.float32)
        weights, bias = weights * halves, bias * halves
        ratio = None if ratio is None else ratio * np.sign(halves)
    return Linear(weights, bias, np.zeros(len(bias)), ratio)


def fit_regressor(rows: csr_array | Array, values: Array, settings: Ridge | Lasso) -> Linear:
    if rows.shape[1] == 0:
        return Linear(np.zeros((0, 1), np.float32), values.mean(keepdims=True), np.zeros(1))
    if isinstance(settings, Ridge):
        solver = linear_model.Ridge(settings.alpha)
    else:
        solver = linear_model.Lasso(settings.alpha, selection="random", random_state=0, tol=1e-3)
    weights, bias = _solve(solver, rows, values, None)
    return Linear(weights[:, None].astype(np.float32), np.array([bias]), np.zeros(1))


def _balance(classes: Array) -> Array:
    sizes = np.bincount(classes)
    return np.asarray(len(classes) / (np.count_nonzero(sizes) * sizes[classes]))


def _fit_one(
    rows: csr_array | Array,
    totals: Array,
    members: Array,
    costs: Array | None,
    settings: Classifier,
) -> Column:
    nothing = np.zeros(rows.shape[1], np.float32)
    if members.all() or not members.any() or rows.shape[1] == 0:
        # A fold may lack a rare class, or have no feature left. The bias is what an SVM tends to.
        return nothing, 2 * members.mean() - 1, nothing
    if isinstance(settings, Logistic):
        l1 = settings.penalty == "l1"
        solver = linear_model.LogisticRegression(
            C=settings.C, l1_ratio=float(l1), solver="liblinear", random_state=0
        )
    else:
        solver = LinearSVC(C=settings.C, tol=TOLERANCE, random_state=0)
    if not isinstance(settings, Nbsvm):
        weights, bias = _solve(solver, rows, members, costs)
        return weights.astype(np.float32), bias, None
    assert isinstance(rows, csr_array)
    ratio = _log_count_ratio(rows[np.flatnonzero(members)].sum(axis=0), totals, settings.alpha)
    values = rows.data * ratio.take(rows.indices)
    norms = np.sqrt(sum_pieces(values**2, rows.indptr))
    values /= np.where(norms > 0, norms, 1).repeat(np.diff(rows.indptr))
    scaled = csr_array((values, rows.indices, rows.indptr), shape=rows.shape)
    weights, bias = _solve(solver, scaled, members, costs)
    return (weights * ratio).astype(np.float32), bias, ratio


def _log_count_ratio(own: Array, totals: Array, alpha: float) -> Array:
    """Wang and Manning (2012): ln of a feature's share inside the class over its share outside."""
    inside, outside = own + alpha, totals - own + alpha
    return np.asarray(np.log(inside / outside * (outside.sum() / inside.sum())), np.float32)


def _solve(
    solver: sklearn.base.BaseEstimator, rows: csr_array | Array, labels: Array, costs: Array | None
) -> tuple[Array, float]:
    with warnings.catch_warnings(), sklearn.config_context(assume_finite=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        solver.fit(rows, labels, sample_weight=costs)
    return solver.coef_.ravel(), float(np.ravel(solver.intercept_)[0])
