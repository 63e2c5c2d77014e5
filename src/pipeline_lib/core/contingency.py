"""Association scores of a 2x2 table, for terms by classes and for words by words.

Every function takes `both` (x and y occur together), the margins `x` and `y`, and `total`, as
float64 arrays or numbers, and returns finite scores. See Manning, Raghavan and Schütze,
Introduction to Information Retrieval, ch. 13, and Manning and Schütze, Foundations of Statistical
Natural Language Processing, ch. 5.
"""

from typing import Any

import numpy as np

from pipeline_lib.core.arrays import Array

TINY = 1e-300


def phi(both: Any, x: Any, y: Any, total: Any) -> Array:
    """The correlation of the two indicators; 0 where one of them never varies."""
    spread = x * (total - x) * (y * (total - y))
    return np.asarray((both * total - x * y) * (spread > 0) / np.sqrt(np.maximum(spread, TINY)))


def chi_square(both: Any, x: Any, y: Any, total: Any) -> Array:
    """Pearson's statistic over all four cells, without a continuity correction."""
    return np.asarray(total * phi(both, x, y, total) ** 2)


def log_likelihood_ratio(both: Any, x: Any, y: Any, total: Any) -> Array:
    """Dunning's G squared: twice the sum over the cells of observed x ln(observed / expected)."""
    cells = (
        (both, x * y),
        (x - both, x * (total - y)),
        (y - both, (total - x) * y),
        (total - x - y + both, (total - x) * (total - y)),
    )
    terms = (
        np.maximum(seen, 0) * np.log(np.maximum(seen * total, 1) / np.maximum(margins, 1))
        for seen, margins in cells
    )
    return np.asarray(np.maximum(2 * sum(terms), 0))


def mutual_information(both: Any, x: Any, y: Any, total: Any) -> Array:
    """Expected mutual information, or information gain, in bits."""
    return np.asarray(log_likelihood_ratio(both, x, y, total) / (2 * np.log(2) * total))


def pointwise_mutual_information(both: Any, x: Any, y: Any, total: Any) -> Array:
    """In bits. A pair that never occurs scores about -1000 in place of minus infinity."""
    return np.asarray(np.log2(np.maximum(both * total / np.maximum(x * y, TINY), TINY)))


def t_score(both: Any, x: Any, y: Any, total: Any) -> Array:
    """Student's t, with the variance of a rare event taken to be its mean."""
    return np.asarray((both - x * y / total) / np.sqrt(np.maximum(both, 1)))
