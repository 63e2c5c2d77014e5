"""Rewrites a corpus with each accepted phrase as a single term, for word vectors."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from pipeline_lib.core.arrays import (
    Array,
    as_strings,
    offsets_of,
    read_columns,
    read_strings,
    sum_pieces,
    write_columns,
)
from pipeline_lib.core.kernel import kernel
from pipeline_lib.core.keys import build_table, find_keys, pair_keys
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.tokens import CLAUSE, GAP, TermCorpus, Tokens, write_tokens


class PhraseMerger:
    """Phrase number i becomes the id `first + i`.

    Where phrases overlap the longer wins, then the earlier in the list, then the one on the left.
    """

    def __init__(self, places: list[Array], first: int) -> None:
        """`places` has the phrases' first words, their second words and so on, padded with GAP."""
        self._first = first
        self._levels = []
        lengths = np.sum([place != GAP for place in places], axis=0)
        nodes = places[0].astype(np.int64)
        for length, place in enumerate(places[1:], start=2):
            reaching = lengths >= length
            keys = nodes[reaching] << 32 | place[reaching]
            keys, nodes[reaching] = np.unique(keys, return_inverse=True)
            # The extra last entry serves the node -1.
            phrase_of = np.full(len(keys) + 1, -1, np.int32)
            phrase_of[nodes[lengths == length]] = np.flatnonzero(lengths == length)
            self._levels.append((length, build_table(keys, 0), phrase_of))

    def merge(self, tokens: Tokens) -> Tokens:
        nodes, matches = tokens.ids, []
        for length, table, phrase_of in self._levels:
            nodes = find_keys(table, pair_keys(nodes, tokens.ids, tokens.breaks, CLAUSE))
            matches.append((length, phrase_of.take(nodes)))
        ids, kept = tokens.ids.copy(), np.ones(len(tokens.ids), bool)
        taken = np.zeros_like(kept)
        for length, phrases in reversed(matches):
            lasts = np.flatnonzero(phrases >= 0)
            ranked = np.sort(phrases[lasts].astype(np.int64) << 32 | lasts)
            _claim(ranked, length, self._first, ids, kept, taken)
        offsets = offsets_of(sum_pieces(kept, tokens.offsets, np.int64))
        return Tokens(ids[kept], tokens.breaks[kept], offsets)


@kernel
def _claim(matches: Array, length: int, first: int, ids: Array, kept: Array, taken: Array) -> None:
    """Merges each match, a phrase << 32 | the place of its last word, whose words are all free."""
    for match in matches:
        stop = (match & 0xFFFFFFFF) + 1
        start = stop - length
        # No phrase merged so far is shorter, so one that overlaps holds an end of this one.
        if not (taken[start] or taken[stop - 1]):
            taken[start:stop] = True
            kept[start + 1 : stop] = False
            ids[start] = first + (match >> 32)


def merge_phrases(corpus: TermCorpus, phrases: Path, entry: Path) -> None:
    """Writes an entry that is both the one shard and the terms of a `TermCorpus`."""
    spelled = read_strings(phrases / "collocations.parquet", "phrase")
    names = pa.concat_arrays([corpus.terms, spelled])
    merger = PhraseMerger(read_columns(phrases / "phrases.parquet"), len(corpus.terms))
    # The extra last place serves GAP, here and in the map.
    counts = np.zeros(len(names) + 1, np.int64)

    def merged() -> Iterator[Tokens]:
        for block in thread_map(merger.merge, corpus.blocks()):
            np.add.at(counts, block.ids, 1)
            yield block

    write_tokens(entry, merged())
    table = pl.DataFrame({"term": names, "count": counts[:-1]})
    table = table.with_columns(term=pl.when(pl.col("count") > 0).then("term"))
    ids = (table["term"].rank("dense").cast(pl.Int32) - 1).fill_null(GAP).to_numpy()
    write_columns(entry / "maps.parquet", term=np.append(ids, np.int32(GAP)))
    terms = table.drop_nulls().group_by("term").sum().sort("term")
    write_columns(entry / "terms.parquet", term=as_strings(terms["term"]), count=terms["count"])
    steps = json.loads((corpus.entry / "steps.json").read_bytes())
    steps.append({"step": "phrases", "tokens": terms["count"].sum(), "vocabulary": len(terms)})
    (entry / "steps.json").write_text(json.dumps(steps))
    for name in ("words.parquet", "mapping.json"):
        shutil.copyfile(corpus.entry / name, entry / name)
    for name in ("collocations.parquet", "notes.json"):
        shutil.copyfile(phrases / name, entry / name)
