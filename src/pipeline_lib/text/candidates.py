"""Counts and scores the word sequences that could be phrases."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.core import contingency
from pipeline_lib.core.arrays import Array, Strings, as_strings, read_strings, write_columns
from pipeline_lib.core.key_counts import count_keys
from pipeline_lib.core.keys import build_table, find_keys, pair_keys
from pipeline_lib.core.ngrams import LOW_HALF
from pipeline_lib.core.tokens import CLAUSE, GAP, TermCorpus, Tokens
from pipeline_lib.settings.text import TAGS, Candidacy
from pipeline_lib.text.spelling import clean, is_listed, lower, split_tagged

SCORES = {
    "t": contingency.t_score,
    "pmi": contingency.pointwise_mutual_information,
    "chi2": contingency.chi_square,
    "llr": contingency.log_likelihood_ratio,
}
# A word's mark: its tag's place in TAGS, and two flags.
TAG_BITS, STOP_WORD, PUNCTUATION = 31, 32, 64
# Where a language has no list, a function word makes up this much of the text, and no one
# neighbour accounts for half of its uses.
FUNCTION_WORD_SHARE = 0.002

Blocks = Callable[[], Iterator[Tokens]]


@dataclass(frozen=True)
class Counted:
    """Sequences of one length."""

    words: Array
    """A row of term ids for each sequence."""
    counts: Array
    margins: list[tuple[Array, Array]]
    """For each way to cut the sequence in two, how often the parts occur."""


def count_candidates(
    shards: Sequence[Path], terms: Path, documents: Array | None, rules: Candidacy, entry: Path
) -> None:
    """Writes `candidates.parquet`, sorted by phrase, and `notes.json`.

    Its columns are word_1 to word_n (term ids padded with GAP), phrase, count, and the scores.
    """
    corpus = TermCorpus(tuple(shards), terms, partial(mark_words, rules=rules))
    blocks = partial(corpus.blocks, documents)
    # The extra last place counts removed words, which are still part of the text's length.
    frequencies = np.zeros(len(corpus.terms) + 1, np.int64)

    def tallied() -> Iterator[Tokens]:
        for block in blocks():
            np.add.at(frequencies, block.ids, 1)
            np.subtract.at(frequencies, block.ids[_marks(block) >= PUNCTUATION], 1)
            yield block

    keys, counts = count_keys(partial(_pairs, rules=rules), tallied(), rules.min_count, entry)
    left, right = keys >> 32, keys & LOW_HALF
    margins = [(frequencies[left], frequencies[right])]
    levels = [Counted(np.stack([left, right], axis=1), counts, margins)]
    if rules.max_words == 3:
        levels.append(_count_triples(blocks, frequencies, rules, entry))
    table = pl.concat(_scored(level, float(frequencies.sum()), rules.max_words) for level in levels)
    places = [name for name in table.columns if name.startswith("word_")]
    notes = []
    if rules.stopwords is None:
        found = _function_words(levels[0], frequencies)
        last = pl.coalesce(pl.col(places[-1]).replace(GAP, None), "word_2")
        table = table.filter(~pl.col("word_1").is_in(found) & ~last.is_in(found))
        listed = ", ".join(corpus.terms[term].as_py() for term in found) or "none"
        notes.append(
            f"Language `{rules.language}` has no stop list, so the most frequent words were kept "
            f"from the ends of phrases: {listed}. `phrases.stopwords` takes your own list."
        )
    table = table.sort(places)
    phrases = _spell([table[name].to_numpy() for name in places], corpus.terms)
    columns = {name: table[name].to_numpy() for name in table.columns}
    write_columns(entry / "candidates.parquet", phrase=phrases, **columns)
    (entry / "notes.json").write_text(json.dumps(notes))


def mark_words(shard: Path, rules: Candidacy) -> Array:
    """Marks go by the word as written, so they hold whatever a stemmer makes of it."""
    parts = split_tagged(pl.Series(read_strings(shard / "words.parquet", "word")))
    words = clean(parts["word"])
    marks = PUNCTUATION * ~words.str.contains(r"[\p{L}\p{N}]").to_numpy()
    if rules.stopwords:
        listed = is_listed(lower(words, rules.language), rules.stopwords, rules.language)
        marks += STOP_WORD * listed.to_numpy()
    if rules.patterns:
        marks += parts["tag"].cast(pl.Enum(TAGS)).to_physical().to_numpy()
    return np.asarray(marks, np.uint8)


def _marks(tokens: Tokens) -> Array:
    assert tokens.marks is not None
    return tokens.marks


def _ids_below(tokens: Tokens, mark: int) -> Array:
    """The ids, with GAP for each token whose mark reaches `mark`."""
    # GAP has every bit set. This is several times as fast as `where` on a mask with no pattern.
    return np.asarray(tokens.ids | -(_marks(tokens) >= mark).view(np.int8))


def _pairs(tokens: Tokens, rules: Candidacy) -> Array:
    ends = _ids_below(tokens, STOP_WORD)
    return _fitting(pair_keys(ends, ends, tokens.breaks, CLAUSE), tokens, rules, 2)


def _all_pairs(tokens: Tokens) -> Array:
    words = _ids_below(tokens, PUNCTUATION)
    return pair_keys(words, words, tokens.breaks, CLAUSE)


def _fitting(keys: Array, tokens: Tokens, rules: Candidacy, length: int) -> Array:
    """The keys, each at its last word, of the sequences that have one of the tag patterns."""
    if rules.patterns:
        allowed = np.zeros((len(TAGS),) * length, bool)
        for pattern in rules.patterns:
            if len(pattern) == length:
                allowed[tuple(map(TAGS.index, pattern))] = True
        tags = _marks(tokens) & TAG_BITS
        keys[~allowed[tuple(np.roll(tags, back) for back in reversed(range(length)))]] = -1
    return np.compress(keys >= 0, keys)


def _count_triples(blocks: Blocks, frequencies: Array, rules: Candidacy, scratch: Path) -> Counted:
    """A triple is frequent only if both of its pairs are, so those are counted first."""
    pairs, pair_counts = count_keys(_all_pairs, blocks(), rules.min_count, scratch)
    table = build_table(pairs, 0)

    def triples(tokens: Tokens) -> Array:
        nodes = find_keys(table, _all_pairs(tokens))
        ends = _ids_below(tokens, STOP_WORD)
        heads = np.where(np.roll(ends, 1) >= 0, nodes, np.int32(-1))
        tails = np.where(nodes >= 0, ends, np.int32(-1))
        return _fitting(pair_keys(heads, tails, tokens.breaks, CLAUSE), tokens, rules, 3)

    keys, counts = count_keys(triples, blocks(), rules.min_count, scratch)
    head, third = keys >> 32, keys & LOW_HALF
    first, second = pairs[head] >> 32, pairs[head] & LOW_HALF
    tail = pairs.searchsorted(second << 32 | third)
    margins = [(pair_counts[head], frequencies[third]), (frequencies[first], pair_counts[tail])]
    return Counted(np.stack([first, second, third], axis=1), counts, margins)


def _scored(level: Counted, total: float, width: int) -> pl.DataFrame:
    """A sequence scores as its weakest cut does, so a strong pair lifts no word next to it."""
    words = np.full((len(level.counts), width), GAP, np.int32)
    words[:, : level.words.shape[1]] = level.words
    both = level.counts.astype(np.float64)
    cuts = [(x.astype(np.float64), y.astype(np.float64)) for x, y in level.margins]
    scores = {
        name: np.min([score(both, x, y, total) for x, y in cuts], axis=0)
        for name, score in SCORES.items()
    }
    places = {f"word_{place + 1}": words[:, place] for place in range(width)}
    return pl.DataFrame(places | {"count": level.counts} | scores)


def _function_words(pairs: Counted, frequencies: Array) -> list[int]:
    """The ids of the terms that are frequent and go with anything, the most frequent first."""
    frequent = frequencies[:-1] >= FUNCTION_WORD_SHARE * frequencies.sum()
    frequent &= np.isin(np.arange(len(frequent)), pairs.words)
    loose = np.zeros_like(frequent)
    # In the second round, being tied to a function word no longer saves a word.
    for _ in range(2):
        ties = ~loose[pairs.words].any(axis=1)
        closest = np.zeros(len(frequent), np.int64)
        np.maximum.at(closest, pairs.words[ties], pairs.counts[ties, None])
        loose |= frequent & (2 * closest < frequencies[:-1])
    found = np.flatnonzero(loose)
    return list(map(int, found[np.argsort(-frequencies[found], kind="stable")]))


def _spell(places: list[Array], terms: Strings) -> Strings:
    words = [terms.take(pa.array(ids, mask=ids == GAP)) for ids in places]
    space = pa.scalar(" ", pa.large_string())
    return as_strings(pc.binary_join_element_wise(*words, space, null_handling="skip"))
