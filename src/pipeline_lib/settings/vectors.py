"""Settings for word vectors. Each `method` has its own keys."""

from dataclasses import dataclass
from typing import Literal

from pipeline_lib.settings.base import Block, Count


@dataclass(frozen=True)
class AnyVectors(Block):
    """What all methods share. These keys survive a change of `method`."""

    dim: Count = 100
    """The number of dimensions."""
    window: Count = 5
    """How many terms on each side are context."""
    min_count: Count = 5
    """How often a term must occur to get a vector."""
    tests: tuple[str, ...] = ()
    """Word-similarity and analogy files."""


@dataclass(frozen=True)
class Svd(AnyVectors):
    """A truncated SVD of the co-occurrence matrix."""

    method: Literal["svd"] = "svd"


@dataclass(frozen=True)
class Word2vec(AnyVectors):
    """Skip-gram and CBOW."""

    method: Literal["skipgram", "cbow"] = "skipgram"


Vectors = Svd | Word2vec
