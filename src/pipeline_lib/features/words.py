"""Counts terms and n-grams of terms. Training and prediction share `NgramCounter`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array, Strings, renumber
from pipeline_lib.core.key_counts import count_keys
from pipeline_lib.core.keys import bag, build_table, find_keys, gather, pair_keys
from pipeline_lib.core.ngrams import Ngrams
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.tokens import SENTENCE, Tokens


@dataclass(frozen=True)
class NgramCounter:
    """Finds a trie's n-grams in tokens whose ids are places among the trie's terms."""

    ngrams: Ngrams

    def count(self, tokens: Tokens) -> csr_array:
        levels = [gather(self._columns, nodes) for nodes in (*self.nodes(tokens), *_beside(tokens))]
        return _bag_levels(levels, tokens, self._width)

    def nodes(self, tokens: Tokens) -> list[Array]:
        """For n = 1, 2, ...: the node of the n-gram that ends at each token, or -1."""
        nodes = [tokens.ids]
        for table in self._tables:
            nodes.append(
                find_keys(table, pair_keys(nodes[-1], tokens.ids, tokens.breaks, SENTENCE))
            )
        return nodes

    @cached_property
    def _tables(self) -> list[Array]:
        return list(map(build_table, self.ngrams.levels, self.ngrams.starts))

    @cached_property
    def _columns(self) -> Array:
        """The column of each node. The extra last entry serves the node -1."""
        return renumber(np.append(self.ngrams.counted, False))

    @cached_property
    def _width(self) -> int:
        return int(self.ngrams.counted.sum())


def bag_matrix(columns: Array, offsets: Array, width: int) -> csr_array:
    """Documents by columns: how often each column occurs. A column of -1 is passed over."""
    starts, distinct, counts = bag(columns, offsets)
    return csr_array((counts, distinct, starts), shape=(len(offsets) - 1, width))


def _beside(tokens: Tokens) -> list[Array]:
    """Terms that count beside the tokens' own, and join no n-gram."""
    return [] if tokens.beside is None else [tokens.beside]


def _bag_levels(levels: list[Array], tokens: Tokens, width: int) -> csr_array:
    """`bag_matrix` for several columns at each token."""
    columns = levels[0] if len(levels) == 1 else np.stack(levels, axis=1).ravel()
    return bag_matrix(columns, tokens.offsets * len(levels), width)


def document_frequencies(matrices: Iterator[csr_array], width: int) -> Array:
    frequencies = np.zeros(width, np.int64)
    for matrix in matrices:
        np.add.at(frequencies, matrix.indices, 1)
    return frequencies


def learn_ngrams(
    blocks: Callable[[], Iterator[Tokens]],
    terms: Strings,
    max_n: int,
    min_df: int,
    phrases: Array,
    scratch: Path | None = None,
) -> Ngrams:
    """The terms and n-grams that occur in `min_df` documents, and the given phrases.

    `phrases` has a row of term ids for each phrase, padded with -1. Each length takes one pass,
    which extends only the n-grams that the pass before it kept.
    """
    width = len(terms)
    unigrams = thread_map(
        lambda block: _bag_levels([block.ids, *_beside(block)], block, width), blocks()
    )
    ngrams = Ngrams(terms, (), document_frequencies(unigrams, width) >= min_df)
    heads = phrases[:, 0].astype(np.int64)
    for n in range(2, max(max_n, phrases.shape[1]) + 1):
        keys = np.empty(0, np.int64)
        if n <= max_n:
            keys, _ = count_keys(_longer_keys(ngrams), blocks(), min_df, scratch)
        counted = np.ones(len(keys), bool)
        if n <= phrases.shape[1]:
            goes_on = phrases[:, n - 1] >= 0
            phrases, wanted = phrases[goes_on], heads[goes_on] << 32 | phrases[goes_on, n - 1]
            frequent, keys = keys, np.union1d(keys, wanted)
            whole = wanted[(phrases >= 0).sum(axis=1) == n]
            counted = np.isin(keys, np.concatenate([frequent, whole]))
            heads = len(ngrams.counted) + keys.searchsorted(wanted)
        ngrams = Ngrams(terms, (*ngrams.levels, keys), np.concatenate([ngrams.counted, counted]))
    return ngrams


def _longer_keys(ngrams: Ngrams) -> Callable[[Tokens], Array]:
    """Gives the keys, once for each document, that extend the trie's longest n-grams."""
    counter = NgramCounter(ngrams)

    def keys_of(tokens: Tokens) -> Array:
        keys = pair_keys(counter.nodes(tokens)[-1], tokens.ids, tokens.breaks, SENTENCE)
        return bag(keys, tokens.offsets)[1]

    return keys_of
