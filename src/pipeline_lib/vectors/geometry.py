"""Cosines, and the two rules for analogies of Levy and Goldberg (2014)."""

import numpy as np

from pipeline_lib.core.arrays import Array

ANALOGY_RULES = ("3cosadd", "3cosmul")


def unit_rows(matrix: Array) -> Array:
    """Each row at length 1. A row of zeros stays as it is."""
    return np.asarray(matrix * inverse_lengths(matrix)[:, None])


def inverse_lengths(matrix: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return np.asarray(1 / np.where(lengths > 0, lengths, np.inf), np.float32)


def analogy_cosines(cosines: Array, rule: str) -> Array:
    """Cosines as a rule needs them. 3CosMul moves them into [0, 1]."""
    return cosines if rule == "3cosadd" else (cosines + 1) / 2


def analogy_scores(a: Array, b: Array, c: Array, rule: str) -> Array:
    """How well each term completes "a is to b as c is to ...", from its `analogy_cosines`."""
    if rule == "3cosadd":
        scores: Array = b - a
        scores += c
    else:
        scores = b * c
        scores /= a + 1e-6
    return scores
