"""One spelling for each word, and the parts of a tagged word."""

from collections.abc import Iterable

import polars as pl

from pipeline_lib.settings.languages import DOTLESS_I

# Soft hyphens, joiners, direction marks, variation selectors and byte-order marks.
INVISIBLE = r"[\u00ad\u200d-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
FIELD = "\x1f"
"""Lies between the word, the tag and the lemma of a tagged word. No token holds it."""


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


def is_listed(lowered: pl.Series, listed: Iterable[str], language: str) -> pl.Series:
    """Whether each clean word in lower case is on a list, however the list spells it."""
    words = lower(clean(pl.Series(list(listed), dtype=pl.String)), language)
    return lowered.is_in(words.implode())


def split_tagged(words: pl.Series) -> pl.DataFrame:
    """The columns `word`, `tag` and `lemma`. The last two are null for a word with no tag."""
    fields = words.str.splitn(FIELD, 3).struct.rename_fields(["word", "tag", "lemma"])
    return fields.struct.unnest().with_columns(pl.col("lemma").replace("", None))
