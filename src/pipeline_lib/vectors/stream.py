"""The tokens that vectors learn from: frequent terms only, thinned, and cut where windows stop."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import Array, Strings
from pipeline_lib.core.kernel import kernel
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.split import Split
from pipeline_lib.core.tokens import SENTENCE, TermCorpus, Tokens
from pipeline_lib.errors import UserError
from pipeline_lib.settings.vectors import AnyVectors, Thinning


@dataclass(frozen=True)
class Source:
    """The documents that may be learned from."""

    terms: Strings
    blocks: Callable[[], Iterable[Tokens]]

    @staticmethod
    def open(parents: Mapping[str, tuple[Path, ...]]) -> "Source":
        """All documents or, where there is a split, those outside its test set."""
        corpus = TermCorpus(parents["tokens"], parents["terms"][0])
        mask = Split.load(parents["split"][0]).learnable if "split" in parents else None
        return Source(corpus.terms, lambda: corpus.blocks(mask))


@dataclass(frozen=True)
class Stream:
    source: Source
    thinning: Thinning
    ids: Array
    """The source's id of each term that gets a vector, the most frequent first."""
    counts: Array
    notes: tuple[str, ...]

    @staticmethod
    def survey(source: Source, thinning: Thinning) -> "Stream":
        """Counts the terms and chooses the vocabulary."""
        counts = np.zeros(len(source.terms) + 1, np.int64)
        for block in source.blocks():
            _tally(block.ids, counts)
        counts = counts[:-1]
        order = np.argsort(-counts, kind="stable")
        least, notes = _reachable_min_count(counts[order], thinning.min_count)
        ids = order[: np.count_nonzero(counts >= least)]
        return Stream(source, thinning, ids, counts[ids], notes)

    @property
    def terms(self) -> Strings:
        return self.source.terms.take(self.ids)

    def texts(self, epoch: int = 0) -> Iterator[tuple[Array, float]]:
        """Blocks of vocabulary rows, each with its share of the corpus.

        A -1 stands at both ends of a block and wherever a window must stop. Terms without a vector
        and thinned tokens are taken out first, so windows reach over them, as in word2vec.
        """
        row_of = np.full(len(self.source.terms) + 1, -1, np.int32)
        row_of[self.ids] = np.arange(len(self.ids))
        chances = keep_chances(self.counts, self.thinning.sample)
        stop = SENTENCE if self.thinning.within == "sentence" else SENTENCE + 1

        def thin(numbered: tuple[int, Tokens]) -> tuple[Array, float]:
            number, block = numbered
            draws = np.zeros(len(block.ids), np.float32)
            if self.thinning.sample:
                random = np.random.default_rng([self.thinning.seed, epoch, number])
                random.random(dtype=np.float32, out=draws)
            text, seen = _thin(block.ids, block.breaks, block.offsets, stop, row_of, chances, draws)
            return text, seen / int(self.counts.sum())

        return thread_map(thin, enumerate(self.source.blocks()))


def keep_chances(counts: Array, sample: float) -> Array:
    """Each term's chance to survive subsampling, by word2vec's formula."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1), np.float32)


def _reachable_min_count(ranked: Array, asked: int) -> tuple[int, tuple[str, ...]]:
    """A `min_count` that the user did not raise gives way to a very small corpus."""
    seen = ranked[ranked > 0]
    if len(seen) and seen[:2][-1] >= asked:
        return asked, ()
    if len(seen) and asked <= AnyVectors.min_count:
        return 1, (f"`vectors.min_count` was lowered from {asked} to 1: too few terms reach it.",)
    raise UserError(
        f"`vectors.min_count: {asked}` leaves too little for word vectors: {len(seen):,} terms "
        f"before it, {np.count_nonzero(seen >= asked)} after. Lower it, or add text."
    )


@kernel
def _tally(ids: Array, counts: Array) -> None:
    for term in ids:
        counts[term] += 1


@kernel
def _thin(
    ids: Array,
    breaks: Array,
    offsets: Array,
    stop: int,
    row_of: Array,
    chances: Array,
    draws: Array,
) -> tuple[Array, int]:
    text = np.empty(len(ids) + len(offsets) + np.count_nonzero(breaks >= stop) + 1, np.int32)
    text[0] = -1
    size, seen = 1, 0
    for document in range(len(offsets) - 1):
        for i in range(offsets[document], offsets[document + 1]):
            if breaks[i] >= stop and text[size - 1] >= 0:
                text[size] = -1
                size += 1
            row = row_of[ids[i]]
            text[size] = row
            seen += row >= 0
            size += (row >= 0) & (draws[i] < chances[row])
        if text[size - 1] >= 0:
            text[size] = -1
            size += 1
    return text[:size], seen
