"""Finds words, as people write them, among the terms of a table of vectors."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow.compute as pc

from pipeline_lib.core.arrays import Array, Strings, as_strings, positions_in
from pipeline_lib.core.embedding import Embedding

Normalizer = Callable[[Strings], Strings]
"""The term of each word, or phrase of words between spaces; null for one that is removed."""


def find_rows(words: Sequence[str], terms: Strings, normalize: Normalizer) -> Array:
    """Each word's row, or -1. `ice_cream` and `ice-cream` also find the phrase `ice cream`."""
    spaced = [" ".join(re.sub("[_-]", " ", word).split()) for word in words]
    wanted = normalize(as_strings([*words, *spaced]))
    if len(words) == 1:
        # Searching the terms once is quicker than hashing them all.
        rows = np.array([pc.index(terms, term).as_py() for term in wanted])
    else:
        rows = positions_in(wanted, terms)
    written, joined = rows.reshape(2, -1)
    return np.asarray(np.where(written >= 0, written, joined))


def adopt_terms(embedding: Embedding, normalize: Normalizer) -> Embedding:
    """Pretrained vectors under the corpus's terms.

    Where several words give one term, the word that is spelled like it wins, or else the first.
    """
    terms = normalize(embedding.terms)
    exact = positions_in(terms, embedding.terms)
    first = positions_in(terms, terms) == np.arange(len(terms))
    kept = np.flatnonzero(first & np.asarray(terms.is_valid()))
    rows = np.where(exact[kept] >= 0, exact[kept], kept)
    return Embedding(terms.take(kept), embedding.matrix[rows])
