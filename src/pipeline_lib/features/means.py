"""The mean of each document's word vectors."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array, look_up, offsets_of, positions_in, sum_pieces
from pipeline_lib.core.counts import write_means
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.tokens import TermCorpus, Tokens


def mean_vectors(tokens: Tokens, row_of: Array, matrix: Array) -> Array:
    """`row_of` gives each term's row in `matrix`, or -1. A document with no vector gets zeros."""
    rows = look_up(row_of, tokens.ids)
    sizes = sum_pieces(rows >= 0, tokens.offsets, np.int64)
    cells = (np.ones(sizes.sum(), np.float32), rows[rows >= 0], offsets_of(sizes))
    sums = csr_array(cells, shape=(tokens.documents, len(matrix))) @ matrix
    return np.asarray(sums / np.maximum(sizes, 1)[:, None], np.float32)


def average_corpus(corpus: TermCorpus, embedding: Embedding, entry: Path) -> None:
    row_of = positions_in(corpus.terms, embedding.terms)

    def average(block: Tokens) -> tuple[Array, Array]:
        return mean_vectors(block, row_of, embedding.matrix), block.lengths()

    write_means(entry, thread_map(average, corpus.blocks()))
