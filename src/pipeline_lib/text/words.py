"""Maps words to terms, step by step. Each distinct word is seen once."""

from collections.abc import Iterator
from functools import lru_cache

import polars as pl

from pipeline_lib.settings.languages import function_words
from pipeline_lib.settings.text import Mapping
from pipeline_lib.text.normalizers import lemmas, stems
from pipeline_lib.text.spelling import clean, is_listed, lower, split_tagged
from pipeline_lib.text.wordnet import with_wordnet

NUMBER = r"^[\p{N}.,]*\p{N}$"


def map_words(words: pl.Series, mapping: Mapping) -> pl.Series:
    """The term of each word; null for a word that is removed."""
    *_, (_, mapped) = map_steps(words, mapping)
    return mapped["term"]


def map_steps(words: pl.Series, mapping: Mapping) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each active step's name, and each word's `term` after it, which is null once it is removed.

    The last step may add the column `beside`.
    """
    language = mapping.language
    tags = in_context = None
    if mapping.tagged:
        words, tags, in_context = split_tagged(words).get_columns()
        if language == "en":
            # spaCy leaves `an` and `these` as they are. The dictionary knows better.
            in_context = in_context.set(tags.eq_missing("DET"), None)
    words = clean(words)
    lowered = lower(words, language)
    terms, kept = lowered if mapping.lowercase else words, words != ""

    def state(**columns: pl.Series) -> pl.DataFrame:
        columns = {"term": terms} | columns
        return pl.select(pl.when(kept).then(value).alias(name) for name, value in columns.items())

    yield "lowercase" if mapping.lowercase else "spelling", state()
    if not mapping.numbers:
        kept &= ~words.str.contains(NUMBER)
        yield "numbers", state()
    if mapping.stopwords:
        kept &= ~is_listed(lowered, mapping.stopwords, language)
        yield "stopwords", state()
    if mapping.pos and tags is not None:
        kept &= tags.is_in(mapping.pos).fill_null(True)
        yield "pos", state()
    if mapping.normalize != "none":
        terms = _normalize(words, terms, mapping, in_context)
        yield mapping.normalize, state()
    if mapping.hypernyms or mapping.thesaurus:
        table = _thesaurus(with_wordnet(mapping))
        if mapping.hypernyms:
            bases = terms if mapping.normalize == "lemma" else lemmas(words, language, in_context)
            found = _look_up(lower(bases, language), table, "word")
            found = found.set(~_may_be_noun(lowered, tags), None)
        else:
            found = _look_up(lowered, table, "word").fill_null(_look_up(terms, table, "term"))
        step = "hypernyms" if mapping.hypernyms else "thesaurus"
        if mapping.beside:
            yield step, state(beside=found.set(found.eq_missing(terms), None))
        else:
            yield step, state(term=found.fill_null(terms))


def _normalize(
    words: pl.Series, cased: pl.Series, mapping: Mapping, in_context: pl.Series | None = None
) -> pl.Series:
    """`words` are in their own case, and `cased` in the case that terms have."""
    if mapping.normalize == "stem":
        return stems(cased, mapping.language)
    if mapping.normalize == "none":
        return cased
    found = lemmas(words, mapping.language, in_context)
    return lower(found, mapping.language) if mapping.lowercase else found


def _may_be_noun(lowered: pl.Series, tags: pl.Series | None) -> pl.Series:
    # WordNet knows `does` as deer and `in` as an inch.
    possible = ~is_listed(lowered, function_words("en") or (), "en")
    return possible if tags is None else possible & (tags == "NOUN").fill_null(True)


@lru_cache(maxsize=4)
def _thesaurus(mapping: Mapping) -> pl.DataFrame:
    """Each entry's `word` in lower case, that word's `term`, and the `target` as a term."""
    entries = clean(pl.Series(mapping.thesaurus)).str.splitn("\t", 2).struct.unnest()
    words, targets = entries.get_columns()

    def as_terms(words: pl.Series) -> pl.Series:
        cased = lower(words, mapping.language) if mapping.lowercase else words
        if mapping.hypernyms and mapping.normalize == "lemma":
            # WordNet's names are lemmas of nouns already: `happening` is not `happen`.
            return cased
        untagged = words.clear(len(words)) if mapping.tagged else None
        return _normalize(words, cased, mapping, untagged)

    table = pl.DataFrame({"word": lower(words, mapping.language), "target": as_terms(targets)})
    return table if mapping.hypernyms else table.with_columns(term=as_terms(words))


def _look_up(keys: pl.Series, table: pl.DataFrame, column: str) -> pl.Series:
    table = table.unique(column, keep="first")
    return keys.replace_strict(table[column], table["target"], default=None, return_dtype=pl.String)
