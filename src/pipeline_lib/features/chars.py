"""Character n-grams inside terms. Each term is spelled once, and documents follow by a product."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array, Strings, as_strings, offsets_of, positions_in
from pipeline_lib.core.tokens import Tokens
from pipeline_lib.features.words import bag_matrix


def spell(
    terms: Strings, min_n: int, max_n: int, known: Strings | None = None
) -> tuple[csr_array, Strings]:
    """Terms by n-grams, and the n-grams: those of `known`, or else all of them, sorted."""
    grams, offsets = _slices(terms, min_n, max_n)
    if known is None:
        known = as_strings(grams.unique().sort())
    return bag_matrix(positions_in(as_strings(grams), known).copy(), offsets, len(known)), known


def count_chars(tokens: Tokens, spelling: csr_array) -> csr_array:
    return bag_matrix(tokens.ids, tokens.offsets, spelling.shape[0]) @ spelling


def _slices(terms: Strings, min_n: int, max_n: int) -> tuple[pl.Series, Array]:
    """Every n-gram of every padded term, term by term, and each term's offset among them."""
    padded = " " + pl.Series("term", terms) + " "
    lengths = np.arange(min_n, max_n + 1)
    counts = np.maximum(padded.str.len_chars().to_numpy()[:, None] - lengths + 1, 0)
    edges = offsets_of(counts.ravel())
    piece = np.arange(counts.size).repeat(counts.ravel())
    starts = pl.Series(np.arange(edges[-1]) - edges[piece])
    sizes = pl.Series(lengths[piece % len(lengths)])
    grams = pl.select(pl.lit(padded.gather(piece // len(lengths))).str.slice(starts, sizes))
    return grams.to_series(), np.ascontiguousarray(edges[:: len(lengths)])
