"""Maps words to terms: spelling, case, stop words, stems and lemmas. Each word is seen once."""

from collections.abc import Callable

import polars as pl

from pipeline_lib.settings.languages import DOTLESS_I, LEMMATIZER_CODES, STEMMER_CODES
from pipeline_lib.settings.text import Mapping

# Soft hyphens, joiners, direction marks, variation selectors and byte-order marks.
INVISIBLE = r"[\u00ad\u200d-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
NUMBER = r"^[\p{N}.,]*\p{N}$"


def map_words(words: pl.Series, mapping: Mapping) -> pl.Series:
    """The term of each word; null for a word that is removed."""
    words = clean(words)
    lowered = lower(words, mapping.language)
    removed = words == ""
    if not mapping.numbers:
        removed |= words.str.contains(NUMBER)
    if mapping.stopwords:
        stopwords = lower(clean(pl.Series(mapping.stopwords)), mapping.language)
        removed |= lowered.is_in(stopwords.implode())
    terms = lowered if mapping.lowercase else words
    if mapping.normalize == "stem":
        terms = _map_distinct(terms, _stemmer(mapping.language))
    elif mapping.normalize == "lemma":
        # Case tells a lemmatizer a name from a noun, so it goes last.
        lemmas = clean(_map_distinct(words, _lemmatizer(mapping.language)))
        terms = lower(lemmas, mapping.language) if mapping.lowercase else lemmas
    return pl.select(pl.when(~removed).then(terms).alias("term")).to_series()


def clean(words: pl.Series) -> pl.Series:
    """One spelling for what looks the same: composed accents and a plain apostrophe."""
    wide = (words.str.len_bytes() != words.str.len_chars()).arg_true()
    if wide.is_empty():
        return words
    cleaned = (
        words.gather(wide).str.replace_all(INVISIBLE, "").str.replace_all("[\u2019\u02bc]", "'")
    )
    return words.clone().scatter(wide, cleaned.str.normalize("NFC"))


def lower(words: pl.Series, language: str) -> pl.Series:
    # Unicode lowers a dotted capital I to an i with a second, combining dot.
    capitals = {"\u0130": "i"} | ({"I": "\u0131"} if language in DOTLESS_I else {})
    return words.str.replace_many(list(capitals), list(capitals.values())).str.to_lowercase()


def _map_distinct(words: pl.Series, function: Callable[[list[str]], list[str]]) -> pl.Series:
    distinct = words.unique()
    results = pl.Series(function(distinct.to_list()), dtype=pl.String)
    mapped = words.replace_strict(distinct, results, return_dtype=pl.String)
    return mapped.zip_with(mapped != "", words)


def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    import Stemmer

    stem: Callable[[list[str]], list[str]]
    stem = Stemmer.Stemmer(STEMMER_CODES.get(language, language), 0).stemWords
    return stem


def _lemmatizer(language: str) -> Callable[[list[str]], list[str]]:
    import simplemma

    lemmatize = simplemma.Lemmatizer(cache_max_size=0).lemmatize
    code = LEMMATIZER_CODES.get(language, language)
    # simplemma turns `don't` into `do`, which reverses the meaning.
    return lambda words: [
        word if not word or word.lower().endswith("n't") else lemmatize(word, code)
        for word in words
    ]
