"""Stems and lemmas of distinct words."""

import re
from collections.abc import Callable

import polars as pl

from pipeline_lib.settings import languages
from pipeline_lib.text.spelling import clean, lower

ENGLISH_CLITIC = re.compile(r"(?<=\w)'(s|d|m|ll|re|ve)$", re.IGNORECASE)


def stems(words: pl.Series, language: str) -> pl.Series:
    import Stemmer

    stemmer = Stemmer.Stemmer(languages.STEMMER_CODES.get(language, language), 0)
    return _map_distinct(words, stemmer.stemWords)


def lemmas(words: pl.Series, language: str, in_context: pl.Series | None = None) -> pl.Series:
    """The tagger's lemma where there is one, else the dictionary's. Give words in their own case.

    Case tells a lemmatizer a name from a noun.
    """
    if in_context is not None:
        missing = in_context.is_null().arg_true()
        rest = words.gather(missing)
        if len(rest) and language in languages.lemmatizer_languages():
            rest = lemmas(rest, language)
        found = clean(in_context).clone().scatter(missing, rest)
    else:
        # simplemma lowers a capital I as English does.
        known = lower(words, language) if language in languages.DOTLESS_I else words
        found = clean(_map_distinct(known, _lemmatizer(language)))
    # Lemmatizers turn `don't` into `do`, which reverses the meaning, and spell out `1990s`.
    return words.zip_with(words.str.contains(r"(?i)n't$|^cannot$|^\d"), found)


def _map_distinct(words: pl.Series, function: Callable[[list[str]], list[str]]) -> pl.Series:
    distinct = words.unique()
    results = pl.Series(function(distinct.to_list()), dtype=pl.String)
    mapped = words.replace_strict(distinct, results, return_dtype=pl.String)
    return mapped.zip_with(mapped != "", words)


def _lemmatizer(language: str) -> Callable[[list[str]], list[str]]:
    import simplemma

    lemmatize = simplemma.Lemmatizer(cache_max_size=0).lemmatize
    code = languages.LEMMATIZER_CODES.get(language, language)
    if language != "en":
        return lambda words: [word and lemmatize(word, code) for word in words]
    function_words = languages.function_words("en") or set()

    def english(word: str) -> str:
        # The dictionary takes `it's` for `its`, and `Us` for the plural of `U`.
        if "'" in word:
            word = ENGLISH_CLITIC.sub("", word)
        if word.lower() in function_words and not word.isupper():
            word = word.lower()
        return word and lemmatize(word, code)

    return lambda words: list(map(english, words))
