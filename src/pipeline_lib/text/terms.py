"""Gathers the shards' vocabularies into one sorted list of terms."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from pipeline_lib.core.arrays import BlockWriter, Strings, as_strings, read_table, write_columns
from pipeline_lib.core.tokens import GAP, Tokens
from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.text.words import map_words

# Merging this many shards' words at a time keeps memory near the size of the vocabulary.
SHARDS_PER_MERGE = 8


def gather_terms(shards: Sequence[Path], mapping: Mapping, entry: Path) -> None:
    """Writes the terms, each shard's map to them, the word-to-term table and `steps.json`."""
    words, terms = _number_terms(_merge_words(shards), mapping)
    steps = [
        {"step": "tokens", "tokens": words["count"].sum(), "vocabulary": len(words)},
        {"step": "terms", "tokens": terms["count"].sum(), "vocabulary": len(terms)},
    ]
    if terms.is_empty():
        raise UserError(
            f"The terms stage left nothing: {steps[0]['tokens']:,} tokens of {len(words):,} words "
            "before it, 0 after. Check `corpus.text`, `tokens` and `terms`."
        )
    with BlockWriter(entry / "maps.parquet") as maps:
        for shard in shards:
            own = words
            if len(shards) > 1:
                own = _words_of(shard).join(words, on="word", how="left", maintain_order="left")
            maps.write(term=own["id"].to_numpy())
    write_columns(entry / "terms.parquet", term=as_strings(terms["term"]), count=terms["count"])
    words.drop("id").write_parquet(entry / "words.parquet", compression="lz4", statistics=False)
    (entry / "steps.json").write_text(json.dumps(steps))


def terms_of(texts: Strings, scanning: Scanning, mapping: Mapping) -> tuple[Tokens, Strings]:
    """One block of new texts as term ids, by the steps that the corpus took, and their terms."""
    from pipeline_lib.text.tokenize import tokenize

    tokens, spellings = tokenize(texts, scanning)
    words, terms = _number_terms(pl.DataFrame({"word": spellings}).with_columns(count=1), mapping)
    return replace(tokens, ids=words["id"].to_numpy().take(tokens.ids)), as_strings(terms["term"])


def _number_terms(words: pl.DataFrame, mapping: Mapping) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The words with their `term` and its `id`, and the terms in order with their counts."""
    words = words.with_columns(map_words(words["word"], mapping))
    words = words.with_columns(id=(pl.col("term").rank("dense").cast(pl.Int32) - 1).fill_null(GAP))
    terms = words.filter(pl.col("id") != GAP).group_by("id")
    return words, terms.agg(pl.first("term"), pl.sum("count")).sort("id")


def _merge_words(shards: Sequence[Path]) -> pl.DataFrame:
    words = _words_of(shards[0])
    for start in range(1, len(shards), SHARDS_PER_MERGE):
        more = map(_words_of, shards[start : start + SHARDS_PER_MERGE])
        words = pl.concat([words, *more]).group_by("word", maintain_order=True).sum()
    return words


def _words_of(shard: Path) -> pl.DataFrame:
    return pl.DataFrame(read_table(shard / "words.parquet"))
