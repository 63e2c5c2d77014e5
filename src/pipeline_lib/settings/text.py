"""Settings for tokens, terms and phrases."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from annotated_types import Ge, Le

from pipeline_lib.errors import suggest
from pipeline_lib.settings.base import Block, Count, Natural

Tag = Literal[
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
]  # fmt: skip
TAGS: tuple[str, ...] = get_args(Tag)
"""The parts of speech of Universal Dependencies."""
Score = Literal["t", "pmi", "chi2", "llr"]
# t at p = 0.005, one-sided; chi-square with one degree of freedom at p = 0.001; eight times chance.
THRESHOLDS: dict[Score, float] = {"t": 2.576, "pmi": 3.0, "chi2": 10.83, "llr": 10.83}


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
    pos: tuple[Literal[Tag, "all"], ...] | None = None
    """The parts of speech to keep. `all` keeps every word, and only gives lemmas in context."""
    tagger: str | None = None
    """The spaCy model, by name or path. By default the language's small model."""
    hypernyms: Natural = 0
    """How many levels to climb from each noun in WordNet, or from each word in `thesaurus`."""
    hypernym_mode: Literal["replace", "beside"] = "replace"
    """Whether a hypernym takes the word's place, or is a feature beside it."""
    wordnet: str | None = None
    """WordNet's folder or zip file. By default where Debian's `wordnet-base` or NLTK puts it."""
    thesaurus: str | None = None
    """A UTF-8 file with two columns, a word and what it maps to, used in place of WordNet."""

    def __post_init__(self) -> None:
        if self.pos == ():
            raise ValueError("`pos` is empty, which keeps no word. Name a class, or use null")


@dataclass(frozen=True)
class Phrases(Block):
    """Which word sequences count as collocations."""

    score: Literal["none", Score] = "none"
    """The association score. `none` means no phrases, but `task: collocations` uses llr."""
    min_count: Count = 5
    """How often a phrase must occur."""
    threshold: float | None = None
    """The lowest score accepted. Without `top`: t 2.576, pmi 3, chi2 and llr 10.83 by default."""
    top: Count | None = None
    """The most phrases to accept, the best first."""
    max_words: Annotated[int, Ge(2), Le(3)] = 2
    """2 for bigrams, 3 for trigrams too."""
    stopwords: bool | tuple[str, ...] | str = True
    """The words that neither start nor end a phrase: true for the language's, a list or a file."""
    patterns: tuple[str, ...] | None = None
    """The tag patterns that a phrase may have, such as `[ADJ NOUN, NOUN NOUN]`. Needs spaCy."""

    def __post_init__(self) -> None:
        if self.patterns == ():
            raise ValueError("`patterns` is empty, which allows no phrase. Name one, or use null")
        for tags in self.tag_patterns:
            for tag in tags:
                if tag not in TAGS:
                    raise ValueError(f"`patterns` has no tag {tag!r}. {suggest(tag, TAGS)[:-1]}")
            if not 2 <= len(tags) <= self.max_words:
                raise ValueError(
                    f"the pattern `{' '.join(tags)}` does not fit `max_words: {self.max_words}`. "
                    "Write two tags, as in `[ADJ NOUN]`, or three with `max_words: 3`"
                )

    @property
    def tag_patterns(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(text.upper().replace("+", " ").split()) for text in self.patterns or ())


@dataclass(frozen=True)
class Scanning(Block):
    """All that shapes a stream of tokens. Derived by the plan, not written by users."""

    punctuation: bool = False
    pattern: str | None = None
    elision: bool = False
    """Whether an apostrophe ends a word, as in French."""
    tagger: str | None = None
    """The name of the spaCy model that tags the tokens."""
    tagger_version: str | None = None
    tagger_path: str | None = None
    """Where that model lies, if the user gave a path."""


@dataclass(frozen=True)
class Mapping(Block):
    """All that shapes the map from words to terms, with files read and `auto` decided."""

    language: str = "en"
    lowercase: bool = True
    numbers: bool = True
    stopwords: tuple[str, ...] = ()
    normalize: Literal["none", "stem", "lemma"] = "none"
    tagged: bool = False
    """Whether words come with a tag and a lemma."""
    pos: tuple[str, ...] = ()
    """The tags to keep; with none, all are kept."""
    hypernyms: int = 0
    """WordNet's levels to climb. 0 where `thesaurus` is the user's own."""
    beside: bool = False
    wordnet: str | None = None
    """Where WordNet lies, until it has been read into `thesaurus`."""
    thesaurus: tuple[str, ...] = ()
    """Each entry is a word, a tab, and the word that stands for it."""

    def __post_init__(self) -> None:
        # JSON gives lists, and a mapping must be hashable.
        for name in ("stopwords", "pos", "thesaurus"):
            object.__setattr__(self, name, tuple(getattr(self, name)))


@dataclass(frozen=True)
class Candidacy(Block):
    """Which word sequences are counted as possible phrases. Derived by the plan."""

    language: str = "en"
    min_count: int = 5
    max_words: int = 2
    stopwords: tuple[str, ...] | None = ()
    """None for a language with no list, whose function words are found in the corpus."""
    patterns: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Acceptance(Block):
    """Which candidates are phrases. Derived by the plan."""

    score: Score
    threshold: float
    top: int | None = None
