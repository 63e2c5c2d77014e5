"""Settings for feature groups, selection and reduction."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge, Le

from pipeline_lib.settings.base import Block, Count, Positive, Share

Weight = Literal["auto", "count", "binary", "tf", "log_tf", "log_tf_idf", "tfidf", "bm25"]
Length = Annotated[int, Ge(1), Le(10)]


@dataclass(frozen=True)
class Counted(Block):
    """What the groups of counted features share."""

    min_df: Count | Literal["auto"] = 1
    """The fewest training documents that a feature must occur in. `auto` is 1 for under 1,000
    training documents, else 2, and from 300,000 on one in 100,000."""
    max_df: Share = 1.0
    """The largest share of training documents that it may occur in."""
    weight: Weight = "auto"
    """How a count becomes a value. `auto` picks what suits the model."""
    scale: Positive = 1.0
    """Multiplies the group's values. A larger scale regularizes the group less."""


def fewest_documents(min_df: int | Literal["auto"], n_train: int) -> int:
    """`min_df` as a count."""
    if min_df != "auto":
        return min_df
    return 1 if n_train < 1000 else max(2, n_train // 100_000)


@dataclass(frozen=True)
class Words(Counted):
    """Terms, and n-grams of terms inside a sentence."""

    max_n: Length = 1
    """The longest n-gram."""


@dataclass(frozen=True)
class Chars(Counted):
    """Character n-grams inside terms, each term padded with a space at both ends."""

    min_n: Length = 3
    """The shortest n-gram."""
    max_n: Length = 5
    """The longest n-gram."""

    def __post_init__(self) -> None:
        if self.min_n > self.max_n:
            raise ValueError(f"`min_n` ({self.min_n}) is above `max_n` ({self.max_n})")


@dataclass(frozen=True)
class MeanVector(Block):
    """The mean of a document's word vectors, which the `vectors` block describes."""

    scale: Positive = 1.0
    """Multiplies the group's values."""


@dataclass(frozen=True)
class Features(Block):
    """Feature groups, joined side by side. A group set to null is off."""

    words: Words | None = field(default_factory=Words)
    chars: Chars | None = None
    vectors: MeanVector | None = None

    def __post_init__(self) -> None:
        if not (self.words or self.chars or self.vectors):
            raise ValueError("every group is off; turn on `words`, `chars` or `vectors`")

    @property
    def counted(self) -> dict[str, Words | Chars]:
        """The counted groups that are on, in column order."""
        groups: dict[str, Words | Chars | None] = {"words": self.words, "chars": self.chars}
        return {name: group for name, group in groups.items() if group}


@dataclass(frozen=True)
class Select(Block):
    """Which counted features to keep. Refitted in every fold."""

    score: Literal["none", "df", "chi2", "mi", "pmi", "correlation"] = "none"
    """`mi` is expected mutual information (information gain); `pmi` is pointwise."""
    keep: Count | None = 10000
    """How many to keep, each scored by its best class. No limit if only `p_value` is set."""
    max_weights: Count | None = None
    """The most features x classes. It lowers `keep` for a corpus with very many classes."""
    per_class: bool = False
    """Whether `keep` counts for each class; the union is kept."""
    p_value: Share | None = None
    """With `chi2`: keep only features whose corrected p-value is at most this."""
    correction: Literal["bonferroni", "fdr", "none"] = "bonferroni"
    """The correction for multiple tests. `fdr` is Benjamini-Hochberg."""

    def __post_init__(self) -> None:
        if self.p_value is not None and self.score != "chi2":
            raise ValueError("`p_value` needs `score: chi2`")
        if self.max_weights is not None and (self.score == "none" or self.per_class):
            raise ValueError("`max_weights` needs a `score` to rank by, and `per_class: false`")


@dataclass(frozen=True)
class Reduce(Block):
    """Projects the weighted features onto a few dimensions. Refitted in every fold."""

    method: Literal["pca", "lsa"] = "pca"
    """`pca` centres the features; `lsa` does not."""
    dim: Count = 200
    """The number of dimensions."""
