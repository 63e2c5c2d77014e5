"""Weights co-occurrence counts, after Levy, Goldberg and Dagan (2015)."""

from dataclasses import replace

import numpy as np

from pipeline_lib.core.arrays import Array, sum_pieces
from pipeline_lib.core.kernel import kernel
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.settings.vectors import Factoring
from pipeline_lib.vectors.contexts import Band, Contexts

ROWS_PER_BAND = 1 << 10


def weigh_contexts(contexts: Contexts, factoring: Factoring) -> tuple[list[Band], list[Band]]:
    """The weighted matrix and its transpose.

    PPMI is max(0, ln(P(w, c) / (P(w) P'(c))) - ln shift), where P' is smoothed.
    """
    counts = contexts.bands
    # Without sides the counts are symmetric, which spares the slowest step.
    symmetric = contexts.width == len(contexts.terms)
    turned = counts if symmetric else _transpose(counts, contexts.width)
    if factoring.weighting == "count":
        return counts, turned
    totals = _row_sums(counts)
    smoothed = (totals if symmetric else _row_sums(turned)) ** factoring.smoothing
    by_term = _inverse(totals * factoring.shift)
    by_context = _inverse(smoothed) * np.float32(smoothed.sum())
    return _positive_logs(counts, by_term, by_context), _positive_logs(turned, by_context, by_term)


def _row_sums(bands: list[Band]) -> Array:
    return np.concatenate([*thread_map(lambda band: sum_pieces(band.values, band.offsets), bands)])


def _inverse(values: Array) -> Array:
    return np.asarray(1 / np.where(values > 0, values, np.inf), np.float32)


def _transpose(bands: list[Band], width: int) -> list[Band]:
    from scipy.sparse import csr_array, vstack

    parts = [
        csr_array((band.values, band.columns, band.offsets), (len(band.offsets) - 1, width))
        for band in bands
    ]
    turned = vstack(parts).T.tocsr()
    pieces = ((at, turned[at : at + ROWS_PER_BAND]) for at in range(0, width, ROWS_PER_BAND))
    return [
        Band(at, piece.indptr.astype(np.int64), piece.indices.astype(np.int32), piece.data)
        for at, piece in pieces
    ]


def _positive_logs(bands: list[Band], by_row: Array, by_column: Array) -> list[Band]:
    def weigh(band: Band) -> Band:
        cells = _ratios_above_one(
            band.offsets, band.columns, band.values, by_row[band.rows], by_column
        )
        offsets, columns, ratios = cells
        return replace(band, offsets=offsets, columns=columns, values=np.log(ratios, out=ratios))

    return list(thread_map(weigh, bands))


@kernel
def _ratios_above_one(
    offsets: Array, columns: Array, counts: Array, by_row: Array, by_column: Array
) -> tuple[Array, Array, Array]:
    kept_offsets = np.zeros(len(offsets), np.int64)
    kept = np.empty(len(columns), np.int32)
    ratios = np.empty(len(columns), np.float32)
    size = 0
    for row in range(len(offsets) - 1):
        for cell in range(offsets[row], offsets[row + 1]):
            ratio = counts[cell] * (by_row[row] * by_column[columns[cell]])
            kept[size], ratios[size] = columns[cell], ratio
            size += ratio > 1
        kept_offsets[row + 1] = size
    return kept_offsets, kept[:size], ratios[:size]
