"""SVMs, logistic regression, ridge and lasso, on scikit-learn's in-memory solvers."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sklearn
from scipy.sparse import csc_array, csr_array
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.linear import Linear
from pipeline_lib.core.parallel import fork_map
from pipeline_lib.models.twins import find_twins
from pipeline_lib.settings.models import Lasso, Logistic, Nbsvm, Ridge, Svm
from pipeline_lib.startup import reuse_large_blocks

Classifier = Svm | Nbsvm | Logistic
Column = tuple[Array, float, Array | None]
"""One class's weights, bias and log-count ratios."""

# liblinear's own default. scikit-learn's 0.0001 takes three times as long for the same labels.
DUAL_TOLERANCE = 0.1
# This one is relative to the first gradient, so it cannot be as loose.
PRIMAL_TOLERANCE = 1e-4
# Dual coordinate descent needs passes in proportion to C x a row's squared length x the loss's
# greatest curvature.
EASY_DUAL = 40
MANY_CLASSES = 4
"""From this many fits on, preparing the matrix for them pays."""


def fit_classifier(
    rows: csr_array | Array, targets: csr_array, settings: Classifier, exclusive: bool
) -> Linear:
    """Each class against the rest. Two `exclusive` classes need one fit between them."""
    pair = exclusive and targets.shape[1] == 2
    classes = [1] if pair else range(targets.shape[1])
    twins = None
    if len(classes) >= MANY_CLASSES:
        # liblinear copies the whole matrix for each class.
        reuse_large_blocks()
        if isinstance(rows, csr_array) and not _is_l1(settings):
            twins = find_twins(rows)
            rows = twins.merge(rows)
    copies = twins.sizes if twins else np.ones(rows.shape[1])
    problem = _Problem(_narrow(rows), copies, targets, settings, exclusive)
    columns, biases, ratios = zip(*fork_map(problem.fit_class, classes), strict=True)
    weights, bias = np.array(columns).T, np.array(biases)
    ratio = np.array(ratios).T if isinstance(settings, Nbsvm) else None
    if twins:
        weights, ratio = twins.share_out(weights), None if ratio is None else ratio[twins.set_of]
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
    # The solvers' tolerances follow the size of the labels, which should not count their mean.
    weights, bias = _solve(solver, _narrow(rows), values - values.mean(), None)
    return Linear(
        weights[:, None].astype(np.float32), bias + values.mean(keepdims=True), np.zeros(1)
    )


@dataclass(frozen=True)
class _Problem:
    """What the fits of all classes share, worked out once."""

    rows: csr_array | Array
    copies: Array
    """How many identical features each column stands for."""
    targets: csr_array
    settings: Classifier
    exclusive: bool

    def fit_class(self, number: int) -> Column:
        own = self._by_class.indices[slice(*self._by_class.indptr[number : number + 2])]
        members = np.zeros(self.rows.shape[0], np.int8)
        members[own] = 1
        if len(own) in (0, len(members)) or self.rows.shape[1] == 0:
            # A fold may lack a rare class, or have no feature left. An SVM's bias tends to this.
            nothing = np.zeros(self.rows.shape[1], np.float32)
            return nothing, 2 * members.mean() - 1, nothing
        costs = None
        if self.settings.class_weight:
            costs = _balance(self.targets.indices if self.exclusive else members)
        if not isinstance(self.settings, Nbsvm):
            weights, bias = _solve(self._solver, self.rows, members, costs)
            return weights.astype(np.float32), bias, None
        ratio = self._log_count_ratio(own, self.settings.alpha)
        weights, bias = _solve(self._solver, self._scaled(ratio), members, costs)
        return (weights * ratio).astype(np.float32), bias, ratio

    def _log_count_ratio(self, members: Array, alpha: float) -> Array:
        """Wang and Manning (2012): ln of a feature's share in the class over that outside it."""
        own = self.rows[members].sum(axis=0) / np.sqrt(self.copies)
        inside, outside = own + alpha, np.maximum(self._totals - own, 0) + alpha
        shift = (outside @ self.copies) / (inside @ self.copies)
        return np.asarray(np.log(inside / outside * shift), np.float32)

    def _scaled(self, ratio: Array) -> csr_array:
        """The rows times `ratio`, at unit length. Each call overwrites the one before."""
        rows, scaled = self.rows, self._scratch
        assert isinstance(rows, csr_array)
        ratio.astype(np.float64).take(rows.indices, out=scaled.data, mode="wrap")
        scaled.data *= rows.data
        inplace_csr_row_normalize_l2(scaled)
        return scaled

    @cached_property
    def _by_class(self) -> csc_array:
        return self.targets.tocsc()

    @cached_property
    def _scratch(self) -> csr_array:
        rows = self.rows
        assert isinstance(rows, csr_array)
        return csr_array((np.empty(rows.nnz), rows.indices, rows.indptr), shape=rows.shape)

    @cached_property
    def _totals(self) -> Array:
        return np.asarray(self.rows.sum(axis=0) / np.sqrt(self.copies))

    @cached_property
    def _solver(self) -> sklearn.base.BaseEstimator:
        settings, rows = self.settings, self.rows
        values = rows.data if isinstance(rows, csr_array) else rows.ravel()
        squared_length = 1 if isinstance(settings, Nbsvm) else values @ values / rows.shape[0]
        l1 = _is_l1(settings)
        curvature = 0.25 if isinstance(settings, Logistic) else 2
        dual = bool(not l1 and settings.C * squared_length * curvature <= EASY_DUAL)
        shared = {"C": settings.C, "dual": dual, "random_state": 0}
        shared["tol"] = DUAL_TOLERANCE if dual else PRIMAL_TOLERANCE
        if isinstance(settings, Logistic):
            return linear_model.LogisticRegression(l1_ratio=float(l1), solver="liblinear", **shared)
        return LinearSVC(**shared)


def _narrow(rows: csr_array | Array) -> csr_array | Array:
    """The solvers take only 32-bit indices."""
    if isinstance(rows, np.ndarray):
        return rows
    places = (part.astype(np.int32, copy=False) for part in (rows.indices, rows.indptr))
    return csr_array((rows.data, *places), shape=rows.shape)


def _balance(classes: Array) -> Array:
    sizes = np.bincount(classes)
    return np.asarray(len(classes) / (np.count_nonzero(sizes) * sizes[classes]))


def _is_l1(settings: Classifier) -> bool:
    return isinstance(settings, Logistic) and settings.penalty == "l1"


def _solve(
    solver: sklearn.base.BaseEstimator, rows: csr_array | Array, labels: Array, costs: Array | None
) -> tuple[Array, float]:
    unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with warnings.catch_warnings(), unchecked:
        warnings.simplefilter("ignore", ConvergenceWarning)
        solver.fit(rows, labels, sample_weight=costs)
    return solver.coef_.ravel(), float(np.ravel(solver.intercept_)[0])
