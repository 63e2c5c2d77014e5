"""Gathers the shards' vocabularies into one sorted list of terms."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from pipeline_lib.core.arrays import BlockWriter, Strings, as_strings, read_table, write_columns
from pipeline_lib.core.tokens import GAP, Tokens
from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.text.spelling import split_tagged
from pipeline_lib.text.wordnet import with_wordnet
from pipeline_lib.text.words import map_steps

# Merging this many shards' words at a time keeps memory near the size of the vocabulary.
SHARDS_PER_MERGE = 8
KEYS = {"pos": "terms.pos", "stopwords": "terms.stopwords", "numbers": "tokens.numbers"}


def gather_terms(shards: Sequence[Path], mapping: Mapping, entry: Path) -> None:
    """Writes the terms, each shard's map to them, and the word-to-term table.

    Also `steps.json`, and `mapping.json`: the mapping in the form that needs no other file.
    """
    mapping = with_wordnet(mapping)
    words = _merge_words(shards)
    counts = words["count"]
    shown = split_tagged(words["word"]).drop("lemma") if mapping.tagged else words.select("word")
    distinct = shown["word"].n_unique() if mapping.tagged else len(words)
    steps = [{"step": "tokens", "tokens": counts.sum(), "vocabulary": distinct}]
    *earlier, (last, mapped) = map_steps(words["word"], mapping)
    ids, terms = _number_terms(mapped, counts)
    steps += [_step(name, state, counts) for name, state in earlier]
    steps.append(_step(last, mapped, counts, len(terms)))
    _require_terms(steps)
    with BlockWriter(entry / "maps.parquet") as maps:
        for shard in shards:
            own = ids
            if len(shards) > 1:
                known = ids.with_columns(words["word"])
                own = _words_of(shard).join(known, on="word", how="left", maintain_order="left")
            maps.write(**{name: own[name].to_numpy() for name in ids.columns})
    write_columns(entry / "terms.parquet", term=as_strings(terms["term"]), count=terms["count"])
    table = shown.with_columns(counts, *mapped)
    if mapping.tagged:
        table = table.group_by(pl.exclude("count"), maintain_order=True).sum().select(table.columns)
    table.write_parquet(entry / "words.parquet", compression="lz4", statistics=False)
    (entry / "steps.json").write_text(json.dumps(steps))
    (entry / "mapping.json").write_text(json.dumps(asdict(mapping)))


def terms_of(texts: Strings, scanning: Scanning, mapping: Mapping) -> tuple[Tokens, Strings]:
    """One block of new texts as term ids, by the steps that the corpus took, and their terms."""
    from pipeline_lib.text.tokenize import tokenize

    tokens, spellings = tokenize(texts, scanning)
    *_, (_, mapped) = map_steps(pl.Series(spellings), mapping)
    ids, terms = _number_terms(mapped, pl.ones(len(mapped), eager=True))
    own, *beside = (column.to_numpy().take(tokens.ids) for column in ids)
    return Tokens(own, tokens.breaks, tokens.offsets, *beside), as_strings(terms["term"])


def _number_terms(mapped: pl.DataFrame, counts: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`mapped` with ids in place of terms, and the terms in order with their counts in the text."""
    every = pl.concat(
        mapped.select(term=name, count=counts if name == "term" else counts * 0)
        for name in mapped.columns
    )
    every = every.with_columns(id=(pl.col("term").rank("dense").cast(pl.Int32) - 1).fill_null(GAP))
    terms = every.filter(pl.col("id") != GAP).group_by("id").agg(pl.first("term"), pl.sum("count"))
    size = len(mapped)
    ids = {name: every["id"].slice(size * at, size) for at, name in enumerate(mapped.columns)}
    return pl.DataFrame(ids), terms.sort("id")


def _step(
    name: str, state: pl.DataFrame, counts: pl.Series, vocabulary: int | None = None
) -> dict[str, Any]:
    if vocabulary is None:
        vocabulary = state["term"].drop_nulls().n_unique()
    tokens = sum(counts.filter(column.is_not_null()).sum() for column in state)
    return {"step": name, "tokens": tokens, "vocabulary": vocabulary}


def _require_terms(steps: list[dict[str, Any]]) -> None:
    if not steps[0]["tokens"]:
        raise UserError(
            "The tokens stage found 0 tokens in the corpus. "
            "Check `corpus.text`, and `tokens.pattern` if it is set."
        )
    for before, step in pairwise(steps):
        if not step["tokens"]:
            raise UserError(
                f"The terms stage left nothing: {before['tokens']:,} tokens of "
                f"{before['vocabulary']:,} words before its step `{step['step']}`, 0 after. "
                f"Check `{KEYS.get(step['step'], 'corpus.text')}`."
            )


def _merge_words(shards: Sequence[Path]) -> pl.DataFrame:
    words = _words_of(shards[0])
    for start in range(1, len(shards), SHARDS_PER_MERGE):
        more = map(_words_of, shards[start : start + SHARDS_PER_MERGE])
        words = pl.concat([words, *more]).group_by("word", maintain_order=True).sum()
    return words


def _words_of(shard: Path) -> pl.DataFrame:
    return pl.DataFrame(read_table(shard / "words.parquet"))
