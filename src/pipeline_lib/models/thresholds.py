"""Thresholds for several labels per document.

One threshold for all labels starves the rare ones, and each label's own best threshold is noise
when it has few documents. So each label starts at the shared one, and moves as far as its own
documents give it reason to.
"""

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.models.calibration import sigmoid

# All lengths are in standard deviations of the true labels' scores, which suits any model's scale.
MOVES = np.linspace(-1, 1, 41)
"""How far from the shared threshold a label's own may lie."""
BLUR = 0.05
"""A score this near a threshold counts partly on each side, so a lucky gap attracts nothing."""
PULL = 5.0
"""A move of 1 must gain a label about this many documents."""
BINS = np.linspace(-1.6, 1.6, 129)


def tune_thresholds(scores: Array, truth: Array) -> Array:
    """A threshold for each label, from out-of-fold scores and truth, both documents by labels."""
    finite = np.isfinite(scores)
    true_scores = np.sort(scores[truth & finite])
    if len(true_scores) == 0:
        return np.zeros(scores.shape[1], np.float32)
    shared, micro_f1 = _best_cut(scores[finite], true_scores)
    unit = float(true_scores.std()) or 1.0
    documents, labels = np.nonzero(scores > shared + unit * BINS[0])
    places = (scores[documents, labels] - shared) / unit
    bins = np.rint(np.interp(places, BINS[[0, -1]], [0, len(BINS) - 1])).astype(np.intp)
    passing = sigmoid((BINS[:, None] - MOVES) / BLUR)

    def count_passing(weights: Array | None) -> Array:
        cells = np.bincount(labels * len(BINS) + bins, weights, scores.shape[1] * len(BINS))
        return cells.reshape(-1, len(BINS)) @ passing

    hits, said = count_passing(truth[documents, labels]), count_passing(None)
    sizes = truth.sum(axis=0)[:, None]
    # Both in documents: what the label adds to the micro-F1, and to the macro-F1.
    micro, macro = 2 * hits - micro_f1 * said, sizes * 2 * hits / np.maximum(said + sizes, 1)
    gains = micro + macro - PULL * MOVES**2
    return np.asarray(shared + unit * MOVES[gains.argmax(axis=1)], np.float32)


def _best_cut(scores: Array, cuts: Array) -> tuple[float, float]:
    """The best threshold, which lies just below one of the sorted true scores, and its micro-F1."""
    ranked = np.sort(scores)
    below = ranked.searchsorted(cuts)
    f1 = 2 * (len(cuts) - cuts.searchsorted(cuts)) / (len(ranked) - below + len(cuts))
    best = int(f1.argmax())
    next_lower = ranked[below[best] - 1] if below[best] else cuts[best] - 1
    return float(cuts[best] + next_lower) / 2, float(f1[best])
