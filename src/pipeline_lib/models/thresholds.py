"""Thresholds for several labels per document."""

import numpy as np

from pipeline_lib.core.arrays import Array


def tune_thresholds(scores: Array, truth: Array) -> Array:
    """A threshold for each label: the one, shared by all, that gives the best micro-F1."""
    return np.full(scores.shape[1], _best_cut(scores.ravel(), truth.ravel()), np.float32)


def _best_cut(scores: Array, truth: Array) -> float:
    """The threshold that gives the highest F1. The best one lies just below a true score."""
    ranked = np.sort(scores[np.isfinite(scores)])
    cuts = np.sort(scores[truth & np.isfinite(scores)])
    if len(cuts) == 0:
        return 0.0
    below = ranked.searchsorted(cuts)
    f1 = 2 * (len(cuts) - cuts.searchsorted(cuts)) / (len(ranked) - below + len(cuts))
    best = int(f1.argmax())
    return float(cuts[best] + (ranked[below[best] - 1] if below[best] else cuts[best] - 1)) / 2
