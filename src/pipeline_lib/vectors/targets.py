"""What predicting a term asks for: a few yes-or-no answers, each from one output vector.

Negative sampling asks about the term and some noise terms, hierarchical softmax about the turns on
the way to the term's leaf. Past this point the two are trained alike.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.kernel import kernel
from pipeline_lib.vectors.lanes import WIDTH

TILE = 6
"""Targets are trained this many at a time, which is as many as the registers hold."""
LONGEST_PATH = 96
"""A deeper Huffman tree needs counts that 64 bits cannot hold."""


class Targets(NamedTuple):
    """The token at place i has the targets from `starts[i]` to `stops[i]`, in whole tiles."""

    starts: Array
    stops: Array
    rows: Array
    """int32, the output vector. The row after the last term's is a spare, for filling tiles."""
    signs: Array
    """float32: 1 for yes, -1 for no, 0 for nothing to learn. WIDTH more than `rows`."""
    hot: int = 0
    """How many of each token's first targets are so common that they need no prefetching."""


Chooser = Callable[[Array, np.random.Generator], Targets]
"""The targets of a piece of text."""


def negative_sampling(counts: Array, negative: int, exponent: float) -> Chooser:
    table = alias_table(counts.astype(np.float64) ** exponent)
    span = -(-(negative + 1) // TILE) * TILE

    def choose(text: Array, random: np.random.Generator) -> Targets:
        edges = np.arange(len(text) + 1) * span
        draws = random.bit_generator.random_raw((len(text), negative))
        return Targets(edges[:-1], edges[1:], *_with_noise(text, draws, table, span, WIDTH))

    return choose


def hierarchical_softmax(counts: Array) -> Chooser:
    edges, rows, signs = huffman_paths(counts, TILE)
    signs = np.concatenate([signs, np.zeros(WIDTH, np.float32)])
    return lambda text, _: Targets(edges[:-1][text], edges[1:][text], rows, signs, hot=TILE)


@kernel
def alias_table(weights: Array) -> Array:
    """Walker's table: slot i gives i if a 32-bit draw is below its first cell, else its second."""
    shares = weights * (len(weights) / weights.sum())
    table = np.empty((len(weights), 2), np.uint32)
    table[:, 0], table[:, 1] = 0, np.arange(len(weights))
    small, large = list(np.flatnonzero(shares < 1)), list(np.flatnonzero(shares >= 1))
    while small and large:
        low, high = small.pop(), large[-1]
        table[low, 0], table[low, 1] = max(shares[low], 0) * 2.0**32, high
        shares[high] -= 1 - shares[low]
        if shares[high] < 1:
            small.append(large.pop())
    return table


@kernel
def _with_noise(
    text: Array, draws: Array, table: Array, span: int, slack: int
) -> tuple[Array, Array]:
    rows = np.full(len(text) * span, len(table), np.int32)
    signs = np.zeros(len(rows) + slack, np.float32)
    half = np.uint64(32)
    for place, term in enumerate(text):
        at = np.uint64(place * span)
        rows[at], signs[at] = max(term, 0), 1
        for k in range(draws.shape[1]):
            at += np.uint64(1)
            slot = (draws[place, k] >> half) * np.uint64(len(table)) >> half
            own, alias = np.int64(slot), np.int64(table[slot, 1])
            noise = alias + (own - alias) * (np.uint32(draws[place, k]) < table[slot, 0])
            # As in word2vec, a term is no noise for itself.
            rows[at], signs[at] = noise, -np.int32(noise != term)
    return rows, signs


@kernel
def huffman_paths(counts: Array, tile: int) -> tuple[Array, Array, Array]:
    """Each term's inner nodes and turns from the root down, as offsets, rows and signs.

    `counts` must descend. Then leaves and new nodes both come in order, and no heap is needed.
    """
    size = len(counts)
    weights = np.concatenate((counts, np.zeros(size - 1, counts.dtype)))
    parents = np.zeros(len(weights), np.int64)
    turns = np.zeros(len(weights), np.float32)
    leaf, inner = size - 1, size
    for node in range(size, len(weights)):
        for turn in (1, -1):
            if leaf >= 0 and (inner == node or weights[leaf] <= weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            weights[node] += weights[child]
            parents[child], turns[child] = node, turn
    depths = np.zeros(len(weights), np.int64)
    for node in range(len(weights) - 2, -1, -1):
        depths[node] = depths[parents[node]] + 1
    edges = np.zeros(size + 1, np.int64)
    edges[1:] = np.cumsum((depths[:size] + tile - 1) // tile * tile)
    rows = np.full(edges[-1], size, np.int32)
    signs = np.zeros(edges[-1], np.float32)
    for term in range(size):
        node = term
        for at in range(edges[term] + depths[term] - 1, edges[term] - 1, -1):
            rows[at], signs[at] = parents[node] - size, turns[node]
            node = parents[node]
    return edges, rows, signs
