"""Scores features against the labels of one training set."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pipeline_lib.core import contingency
from pipeline_lib.core.arrays import Array
from pipeline_lib.features.tallies import Tally

Formula = Callable[[Any, Any, Any, Any], Array]

FORMULAS: dict[str, Formula] = {
    "df": lambda both, df, size, total: both,
    "chi2": contingency.chi_square,
    "mi": contingency.mutual_information,
    "pmi": contingency.pointwise_mutual_information,
    "correlation": lambda *table: np.abs(contingency.phi(*table)),
}


def overall_scores(tally: Tally, score: str, numeric: bool) -> Array:
    """Each feature's score with its best class."""
    if score in ("none", "df"):
        return tally.df
    if numeric:
        return np.abs(correlations(tally))
    formula, total = FORMULAS[score], float(tally.targets.shape[0])
    best = np.full(len(tally.df), -np.inf)
    # A feature's absence from a class says the most about the largest class that lacks it, so of
    # all the empty cells only that one is scored.
    everywhere = np.arange(len(tally.df))
    present = np.zeros(len(tally.df), bool)
    for _, size, columns, both in _classes(tally):
        scores = formula(both, tally.df[columns], size, total)
        best[columns] = np.maximum(best[columns], scores)
        present[columns] = True
        found = present[everywhere]
        present[columns] = False
        absent, everywhere = everywhere[~found], everywhere[found]
        best[absent] = np.maximum(best[absent], formula(0.0, tally.df[absent], size, total))
    return best


def class_scores(tally: Tally, score: str) -> Iterator[Array]:
    """Every feature's score, for one class after another."""
    for _, size, columns, both in _classes(tally):
        row = np.zeros(len(tally.df))
        row[columns] = both
        yield FORMULAS[score](row, tally.df, size, float(tally.targets.shape[0]))


def telling_classes(tally: Tally, kept: Array) -> tuple[Array, Array]:
    """For each kept feature, the class that its presence correlates with the most, and how much."""
    narrow = Tally(tally.both[:, kept], tally.df[kept], tally.targets)
    best, winner = np.full(len(kept), -np.inf), np.zeros(len(kept), np.int32)
    for number, size, columns, both in _classes(narrow):
        scores = contingency.phi(both, narrow.df[columns], size, float(tally.targets.shape[0]))
        better = scores > best[columns]
        best[columns[better]], winner[columns[better]] = scores[better], number
    return winner, best


def p_values(chi_square: Array) -> Array:
    """The upper tail of the chi-square distribution with one degree of freedom."""
    # Rare features share a few scores, so this is quicker than importing SciPy's erfc.
    distinct, places = np.unique(np.sqrt(chi_square / 2), return_inverse=True)
    return np.fromiter(map(math.erfc, distinct.tolist()), float)[places]


def _classes(tally: Tally) -> Iterator[tuple[int, float, Array, Array]]:
    """Each class, largest first: its number, its size, the features in it and their counts."""
    sizes = tally.targets.sum(axis=0)
    for number in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        cells = slice(*tally.both.indptr[number : number + 2])
        columns = tally.both.indices[cells].astype(np.intp)
        yield number, sizes[number], columns, tally.both.data[cells].astype(np.float64)


def correlations(tally: Tally) -> Array:
    """Pearson's r between a feature's presence and the numeric label."""
    labels = tally.targets.toarray()[:, 0]
    covariance = tally.both.toarray()[0] - tally.df * labels.mean()
    spread = np.sqrt(tally.df * (len(labels) - tally.df) * labels.var())
    return np.asarray(np.divide(covariance, spread, out=np.zeros_like(spread), where=spread > 0))
