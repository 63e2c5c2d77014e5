"""Naive Bayes as a linear model in log space, from class-by-feature sums alone.

Multinomial and Bernoulli follow Manning, Raghavan and Schütze, Introduction to Information
Retrieval, ch. 13. Complement follows Rennie, Shih, Teevan and Karger (2003), without their weight
normalization. Smoothing gives every feature that a class lacks the same weight, the `floor`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from pipeline_lib.core.arrays import Array, sum_pieces
from pipeline_lib.core.linear import Linear
from pipeline_lib.settings.models import NaiveBayes

# Complement NB does better without priors. This much of them only breaks a tie.
TIE_BREAK = 1e-9

Parts = tuple[Array, Array, Array]
"""The weight above the floor for each stored sum; the floor and the bias for each class."""


@dataclass(frozen=True)
class ClassSums:
    sums: csr_array
    """Classes by features: the sum of each feature's values over the class's documents."""
    sizes: Array
    """The documents in each class."""


def fit_naive_bayes(data: ClassSums, settings: NaiveBayes) -> Linear:
    """For classes that exclude each other."""
    priors = data.sizes if settings.priors == "learned" else np.sign(data.sizes)
    with np.errstate(divide="ignore"):
        log_priors = np.log(priors / priors.sum())
    sums = data.sums
    if sums.shape[1] == 0:
        weights, floor, bias = sums.data, np.zeros(len(priors)), log_priors
    else:
        weights, floor, bias = EVENT_MODELS[settings.method](data, settings.alpha, log_priors)
    matrix = csc_array((weights.astype(np.float32), sums.indices, sums.indptr), sums.shape[::-1])
    return Linear(matrix, bias, floor)


def fit_naive_bayes_per_label(data: ClassSums, settings: NaiveBayes) -> Linear:
    """Each label against the rest, scored as log odds. The last class of `data` is everything."""
    labels = len(data.sizes) - 1
    weights = np.empty((labels, data.sums.shape[1]), np.float32)
    bias = np.empty(labels)
    everything, sides = data.sums[labels:].toarray()[0], np.array([-1.0, 1.0])
    # One full matrix serves every label, since making a sparse one takes longer than the fit.
    sums = csr_array(np.ones((2, len(everything))))
    rest, own = sums.data.reshape(sums.shape)
    for label in range(labels):
        cells = slice(*data.sums.indptr[label : label + 2])
        own[:] = 0
        own[data.sums.indices[cells]] = data.sums.data[cells]
        rest[:] = everything - own
        sizes = np.array([data.sizes[-1] - data.sizes[label], data.sizes[label]])
        pair = fit_naive_bayes(ClassSums(sums, sizes), settings)
        weights[label], bias[label] = pair.weights @ sides + pair.floor @ sides, pair.bias @ sides
    return Linear(np.ascontiguousarray(weights.T), bias, np.zeros(labels))


def _multinomial(data: ClassSums, alpha: float, log_priors: Array) -> Parts:
    sums = data.sums
    totals = sum_pieces(sums.data, sums.indptr) + alpha * sums.shape[1]
    return np.log1p(sums.data / alpha), np.log(alpha / totals), log_priors


def _bernoulli(data: ClassSums, alpha: float, log_priors: Array) -> Parts:
    sums, sizes = data.sums, data.sizes
    absent = np.log1p(-sums.data / (sizes + alpha).repeat(np.diff(sums.indptr)))
    all_absent = sums.shape[1] * np.log((sizes + alpha) / (sizes + 2 * alpha))
    bias = log_priors + all_absent + sum_pieces(absent, sums.indptr)
    return np.log1p(sums.data / alpha) - absent, np.log(alpha / (sizes + alpha)), bias


def _complement(data: ClassSums, alpha: float, log_priors: Array) -> Parts:
    # Each weight leaves out -ln(the feature's total + alpha), which is the same for every class.
    sums = data.sums
    totals = sums.sum(axis=0) + alpha
    weights = -np.log1p(-sums.data / totals.take(sums.indices))
    return (
        weights,
        np.log(totals.sum() - sum_pieces(sums.data, sums.indptr)),
        TIE_BREAK * log_priors,
    )


EVENT_MODELS = {
    "multinomial_nb": _multinomial,
    "bernoulli_nb": _bernoulli,
    "complement_nb": _complement,
}
