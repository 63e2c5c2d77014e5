"""Draws a stratified test set and folds.

Identical texts move together. Beyond that the draw depends on the rows' order, labels and the seed,
never on what a text says.
"""

import numpy as np

from pipeline_lib.core.arrays import Array, offsets_of
from pipeline_lib.core.split import TEST, UNLABELLED, UNLABELLED_TEST
from pipeline_lib.reading.labels import Labels
from pipeline_lib.settings.corpus import Split


def deal(labels: Labels, texts: Array, test: Array | None, settings: Split) -> tuple[Array, int]:
    """Each document's fold, and the number of folds.

    `texts` numbers the distinct texts. `test` marks a ready-made test set, if there is one.
    """
    labelled = labels.sizes > 0
    if test is None:
        groups = _shuffled(labels, texts, labelled, settings.seed)
        test = among(texts, _draw_test(*groups, settings.test))
    order, _, _ = _shuffled(labels, texts, labelled & ~test, settings.seed + 1)
    folds = min(settings.folds, len(order)) if len(order) > 1 else 0
    fold_of = np.zeros(len(texts), np.int8)
    fold_of[order] = np.arange(len(order)) % max(folds, 1)
    fold = fold_of[texts]
    fold[~labelled] = UNLABELLED
    fold[~labelled & among(texts, texts[test])] = UNLABELLED_TEST
    fold[labelled & test] = TEST
    return fold, folds


def among(texts: Array, chosen: Array) -> Array:
    """Whether each document has one of the chosen texts."""
    marked = np.zeros(len(texts), bool)
    marked[chosen] = True
    return marked[texts]


def _shuffled(
    labels: Labels, texts: Array, documents: Array, seed: int
) -> tuple[Array, Array, Array]:
    """The marked documents' distinct texts, strata and copies: by stratum, then in random order."""
    own = texts[documents]
    places = np.arange(len(own), dtype=np.int32)
    first = np.full(len(texts), len(own), np.int32)
    np.minimum.at(first, own, places)
    heads = np.flatnonzero(first[own] == places)
    strata = labels.strata(documents)[heads].astype(np.int64)
    order = np.argsort(strata << 32 | np.random.default_rng(seed).permutation(len(heads)))
    distinct = own[heads[order]]
    return distinct, strata[order], np.bincount(own)[distinct]


def _draw_test(texts: Array, strata: Array, copies: Array, share: float) -> Array:
    """The texts of the test set. The last text of each stratum always stays in training."""
    edges = np.append(np.flatnonzero(np.diff(strata, prepend=-1)), len(strata))
    widths = np.diff(edges)
    # Rounding the running total, not each stratum, keeps the share right with many small classes.
    quota = np.diff(np.round(offsets_of(copies)[edges] * share)).repeat(widths)
    # A text with more copies than the quota would fill the test set alone.
    fitting = copies <= quota
    fitting[edges[1:] - 1] = False
    running = offsets_of(copies * fitting)
    before = running[:-1] - running[edges[:-1]].repeat(widths)
    return np.asarray(texts[fitting & (before + copies / 2 < quota)])
