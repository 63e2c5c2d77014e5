"""Trains skip-gram and CBOW vectors.

One thread makes every update, in the corpus's order, so the vectors do not depend on the number of
cores. The other threads thin the text and draw the windows and the noise ahead of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.progress import Progress
from pipeline_lib.errors import UserError
from pipeline_lib.settings.vectors import Thinning, Word2vec
from pipeline_lib.vectors.descent import CBOW_MEAN, CBOW_SUM, SKIPGRAM, descend
from pipeline_lib.vectors.lanes import WIDTH, aligned_zeros, constant
from pipeline_lib.vectors.stream import Source, Stream
from pipeline_lib.vectors.targets import (
    LONGEST_PATH,
    TILE,
    Targets,
    hierarchical_softmax,
    negative_sampling,
)
from pipeline_lib.vectors.trained import Trained, reachable_dim

PIECE_TOKENS = 1 << 15
FEW_TOKENS = 1_000_000


@dataclass(frozen=True)
class Piece:
    """Consecutive tokens of a block. Their windows may reach into the rest of it."""

    text: Array
    first: int
    size: int
    epoch: int
    start: float
    """How far training has come before it, from 0 to 1."""
    stop: float


@dataclass(frozen=True)
class Network:
    """Each term's input vector, and an output vector for each term or inner node."""

    inputs: Array
    outputs: Array
    shape: tuple[Array, Array]
    scratch: tuple[Array, Array, Array, Array]

    @staticmethod
    def start(terms: int, dim: int, settings: Word2vec) -> "Network":
        """Columns past `dim` fill whole lanes. They start at zero, and so stay there."""
        width, most = -(-dim // WIDTH) * WIDTH, 2 * settings.window
        inputs, outputs = aligned_zeros(terms + 1, width), aligned_zeros(terms + 1, width)
        np.random.default_rng(settings.seed).random(dtype=np.float32, out=inputs)
        inputs -= 0.5
        inputs *= 2 / dim
        inputs[:, dim:] = 0
        cbow = CBOW_MEAN if settings.cbow_mean else CBOW_SUM
        places = np.zeros(most, np.int64), np.zeros(1, np.int64)
        tiles = -(-(LONGEST_PATH if settings.hs else settings.negative + 1) // TILE)
        scratch = *places, aligned_zeros(most * tiles, WIDTH), aligned_zeros(most, width)
        mode = cbow if settings.method == "cbow" else SKIPGRAM
        return Network(inputs, outputs, (constant(mode), constant(width)), scratch)

    def learn(
        self, text: Array, first: int, reaches: Array, targets: Targets, rates: tuple[float, float]
    ) -> tuple[float, int]:
        """The summed loss and the number of predictions."""
        state = self.inputs, self.outputs, self.shape, self.scratch
        return descend(text, first, reaches, (*targets,), rates, *state)


def train_word2vec(source: Source, settings: Word2vec) -> Trained:
    thinning = Thinning(settings.min_count, settings.sample, settings.within, settings.seed)
    stream = Stream.survey(source, thinning)
    size = len(stream.counts)
    dim, notes = reachable_dim(settings.dim, size)
    network = Network.start(size, dim, settings)
    if settings.hs:
        choose = hierarchical_softmax(stream.counts)
    else:
        choose = negative_sampling(stream.counts, settings.negative, settings.ns_exponent)
    shortest = 1 if settings.shrink_windows else settings.window

    def draw(numbered: tuple[int, Piece]) -> tuple[Piece, Array, Targets]:
        number, piece = numbered
        random = np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=[number]))
        reaches = random.integers(shortest, settings.window + 1, piece.size, np.int32)
        return piece, reaches, choose(piece.text[piece.first :][: piece.size], random)

    totals, meter = np.zeros((settings.epochs, 2)), Progress(1.0)
    fall = settings.alpha - settings.min_alpha
    for piece, reaches, targets in thread_map(draw, enumerate(_pieces(stream, settings.epochs))):
        rates = settings.alpha - fall * piece.start, settings.alpha - fall * piece.stop
        totals[piece.epoch] += network.learn(piece.text, piece.first, reaches, targets, rates)
        meter.advance(piece.stop - piece.start)
    matrix = np.ascontiguousarray(network.inputs[:size, :dim])
    if not np.abs(matrix).max() < 1e6:
        raise UserError(f"Training diverged. Lower `vectors.alpha` from {settings.alpha}.")
    if not totals[:, 1].any():
        notes += ("The vectors are untrained: no two terms shared a window.",)
    elif (seen := int(stream.counts.sum()) * settings.epochs) < FEW_TOKENS:
        notes += (
            f"Training saw only {seen:,} tokens, which leaves vectors much alike. "
            "Raise `vectors.epochs`, or use `method: svd` on a corpus this small.",
        )
    loss = totals[:, 0] / np.maximum(totals[:, 1], 1)
    return Trained(Embedding(stream.terms, matrix), stream.notes + notes, tuple(loss.tolist()))


def _pieces(stream: Stream, epochs: int) -> Iterator[Piece]:
    done = 0.0
    for epoch in range(epochs):
        for text, share in stream.texts(epoch):
            for first in range(0, len(text), PIECE_TOKENS):
                size = min(PIECE_TOKENS, len(text) - first)
                before, done = done, min(done + share * size / len(text) / epochs, 1.0)
                yield Piece(text, first, size, epoch, before, done)
