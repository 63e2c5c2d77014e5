"""Gathers the shards' vocabularies into one sorted list of terms."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pipeline_lib.core.arrays import (
    Array,
    BlockWriter,
    Strings,
    as_strings,
    look_up,
    read_table,
    write_columns,
)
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
    ids, terms = _sort_terms(*_number_terms(mapped))
    steps += [_step(name, state, counts) for name, state in earlier]
    steps.append(_step(last, mapped, counts, len(terms)))
    _require_terms(steps)
    with BlockWriter(entry / "maps.parquet") as maps:
        known = words.select("word").with_row_index()
        for shard in shards:
            own: slice | Array = slice(None)
            if len(shards) > 1:
                found = _words_of(shard).join(known, on="word", how="left", maintain_order="left")
                own = found["index"].to_numpy()
            maps.write(
                **{name: column[own] for name, column in zip(mapped.columns, ids, strict=True)}
            )
    totals = np.bincount(ids[0] + 1, counts.to_numpy(), len(terms) + 1)[1:].astype(np.int64)
    write_columns(entry / "terms.parquet", term=terms, count=totals)
    table = shown.with_columns(counts, *mapped)
    if mapping.tagged:
        table = table.group_by(pl.exclude("count"), maintain_order=True).sum().select(table.columns)
    table.write_parquet(entry / "words.parquet", compression="lz4", statistics=False)
    (entry / "steps.json").write_text(json.dumps(steps))
    (entry / "mapping.json").write_text(json.dumps(asdict(mapping)))


def terms_of(texts: Strings, scanning: Scanning, mapping: Mapping) -> tuple[Tokens, Strings]:
    """One block of new texts as term ids, by the steps that the corpus took, and their terms."""
    from pipeline_lib.core.keys import gather
    from pipeline_lib.text.tokenize import tokenize

    tokens, spellings = tokenize(texts, scanning)
    *_, (_, mapped) = map_steps(pl.Series(spellings), mapping)
    ids, terms = _number_terms(mapped)
    own, *beside = (gather(column, tokens.ids) for column in ids)
    return Tokens(own, tokens.breaks, tokens.offsets, *beside), terms


def _number_terms(mapped: pl.DataFrame) -> tuple[Array, Strings]:
    """A row of term ids for each column of `mapped`, and the terms as they first appear."""
    encoded = as_strings(pl.concat(mapped.get_columns())).dictionary_encode()
    return np.array(encoded.indices.fill_null(GAP)).reshape(mapped.shape[::-1]), encoded.dictionary


def _sort_terms(ids: Array, terms: Strings) -> tuple[Array, Strings]:
    order = pl.Series(terms).arg_sort().to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return look_up(ranks, ids), terms.take(order)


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
