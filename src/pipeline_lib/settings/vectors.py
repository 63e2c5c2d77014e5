"""Settings for word vectors. Each `method` has its own keys."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le, Lt

from pipeline_lib.settings.base import Block, Count, Natural, Positive

Sample = Annotated[float, Ge(0), Lt(1)]
Exponent = Annotated[float, Ge(0), Le(1)]


@dataclass(frozen=True)
class AnyVectors(Block):
    """What all methods share. These keys survive a change of `method`."""

    dim: Count = 100
    """The number of dimensions. Lowered to the size of the vocabulary if that is smaller."""
    window: Annotated[int, Ge(1), Le(1000)] = 5
    """How many terms on each side are context."""
    within: Literal["document", "sentence"] = "document"
    """What a window never reaches out of."""
    min_count: Count = 5
    """How often a term must occur to get a vector."""
    seed: Natural = 1
    """Seeds every random draw."""
    tests: tuple[str, ...] = ()
    """Word-similarity and analogy files."""
    analogy_terms: Count | None = 30000
    """Analogy tests use only this many of the most frequent terms; null for all."""
    export: Literal["text", "binary"] | None = None
    """Also writes word2vec's format, as `vectors.txt` or `vectors.bin`."""


@dataclass(frozen=True)
class Svd(AnyVectors):
    """A truncated SVD of the co-occurrence matrix."""

    method: Literal["svd"] = "svd"
    """Counts contexts, weights the counts and factorizes them."""
    weighting: Literal["ppmi", "count"] = "ppmi"
    """Positive pointwise mutual information, or the counts as they are."""
    sides: bool = False
    """Whether left and right contexts are separate columns."""
    distance_weighting: bool = True
    """Whether a context d terms away counts (window - d + 1) / window, not 1."""
    sample: Sample = 0.0
    """Thins out terms whose share of the corpus is above this; 0 for none."""
    smoothing: Exponent = 0.75
    """With `ppmi`: the power of the context counts. 1 is no smoothing."""
    shift: Positive = 1.0
    """With `ppmi`: its logarithm is taken off PMI, like that many negative samples."""
    power: Exponent = 0.25
    """The power of the singular values that scales the vectors. 0 gives the rows of U."""
    iterations: Count = 4
    """Power iterations of the randomized SVD. A small matrix gets the exact SVD."""


@dataclass(frozen=True)
class Word2vec(AnyVectors):
    """Skip-gram and CBOW, with gensim's names and defaults."""

    method: Literal["skipgram", "cbow"] = "skipgram"
    """Skip-gram predicts one term from another; CBOW a term from its whole context."""
    epochs: Count = 5
    """Passes over the corpus."""
    hs: bool = False
    """Hierarchical softmax over a Huffman tree, in place of negative sampling."""
    negative: Annotated[int, Ge(0), Le(200)] = 5
    """The number of noise terms for each prediction. Unused with `hs`."""
    ns_exponent: Annotated[float, Ge(-1), Le(1)] = 0.75
    """Noise terms are drawn by their counts to this power."""
    sample: Sample = 1e-3
    """Thins out terms whose share of the corpus is above this; 0 for none."""
    shrink_windows: bool = True
    """Whether each window's reach is drawn from 1 to `window`."""
    cbow_mean: bool = True
    """With `cbow`: whether the context is the mean of its vectors, not their sum."""
    alpha: Positive = 0.025
    """The learning rate at the start."""
    min_alpha: Annotated[float, Ge(0)] = 0.0001
    """The learning rate at the end. It falls in a straight line."""

    def __post_init__(self) -> None:
        if not (self.hs or self.negative):
            raise ValueError(
                "`negative: 0` leaves nothing to learn from. "
                "Add `hs: true` for hierarchical softmax"
            )
        if self.min_alpha > self.alpha:
            raise ValueError(f"`min_alpha` ({self.min_alpha}) is above `alpha` ({self.alpha})")


@dataclass(frozen=True)
class Pretrained(AnyVectors):
    """Vectors from a file. The keys that describe training are unused."""

    method: Literal["file"] = "file"
    """Loads the vectors at `path`."""
    path: str = ""
    """A word2vec file, text or binary, or a GloVe text file; plain or `.gz`."""

    def __post_init__(self) -> None:
        if not self.path:
            raise ValueError("`method: file` needs `path`, the file that holds the vectors")


Vectors = Svd | Word2vec | Pretrained


@dataclass(frozen=True)
class Thinning:
    """Which tokens a method sees. Derived by the plan, not written by users."""

    min_count: int = 5
    sample: float = 0.0
    within: str = "document"
    seed: int = 1


@dataclass(frozen=True)
class Window:
    """How contexts are counted. Derived by the plan."""

    reach: int = 5
    sides: bool = False
    distance_weighting: bool = True


@dataclass(frozen=True)
class Factoring:
    """How counts become singular vectors. Derived by the plan."""

    dim: int = 100
    weighting: str = "ppmi"
    smoothing: float = 0.75
    shift: float = 1.0
    iterations: int = 4
    seed: int = 1


@dataclass(frozen=True)
class Finish:
    """All that is applied after training. Derived by the plan."""

    power: float | None
    tests: tuple[tuple[str, str], ...]
    """Each test's name and the hash of its file."""
    analogy_terms: int | None
    export: str | None
