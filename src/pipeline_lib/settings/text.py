"""Settings for tokens, terms and phrases."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le

from pipeline_lib.settings.base import Block, Count


@dataclass(frozen=True)
class Tokens(Block):
    """How text is cut into tokens."""

    lowercase: bool = True
    """Whether to fold case, by the rules of `corpus.language`."""
    punctuation: bool = False
    """Whether each punctuation mark and symbol is a token."""
    numbers: bool = True
    """Whether numbers stay."""
    pattern: str | None = None
    """A regular expression that matches a token, in place of the built-in tokenizer."""


@dataclass(frozen=True)
class Terms(Block):
    """How words become terms."""

    stopwords: bool | tuple[str, ...] | str = False
    """true for the language's list, a list of words, or a UTF-8 file with a word per line."""
    normalize: Literal["none", "stem", "lemma", "auto"] = "none"
    """`auto` is a stem if the language has a stemmer, else a lemma, else nothing."""


@dataclass(frozen=True)
class Phrases(Block):
    """Which word sequences count as collocations."""

    score: Literal["none", "t", "pmi", "chi2", "llr"] = "none"
    """The association score."""
    min_count: Count = 5
    """How often a phrase must occur."""
    threshold: float | None = None
    """The lowest score accepted. Each score has its own default."""
    max_words: Annotated[int, Ge(2), Le(3)] = 2
    """2 for bigrams, 3 for trigrams too."""


@dataclass(frozen=True)
class Scanning(Block):
    """All that shapes a stream of tokens. Derived by the plan, not written by users."""

    punctuation: bool = False
    pattern: str | None = None
    elision: bool = False
    """Whether an apostrophe ends a word, as in French."""


@dataclass(frozen=True)
class Mapping(Block):
    """All that shapes the map from words to terms, with files read and `auto` decided."""

    language: str = "en"
    lowercase: bool = True
    numbers: bool = True
    stopwords: tuple[str, ...] = ()
    normalize: Literal["none", "stem", "lemma"] = "none"
