"""The counts stage: learns a group's features from the training set, then counts every document."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array, Strings, read_table, write_columns
from pipeline_lib.core.counts import write_counts
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.progress import progress
from pipeline_lib.core.split import Split
from pipeline_lib.core.tokens import TermCorpus, Tokens
from pipeline_lib.errors import UserError
from pipeline_lib.features.words import NgramCounter, document_frequencies, learn_ngrams
from pipeline_lib.settings.features import fewest_documents

Counter = tuple[Callable[[Tokens], csr_array], Strings]


def count_group(
    corpus: TermCorpus,
    split: Split,
    entry: Path,
    group: str,
    max_n: int,
    min_df: int | Literal["auto"],
    min_n: int = 1,
    phrases: Path | None = None,
) -> None:
    """Writes `counts.parquet`, `rows.parquet` and `terms.parquet`; for words, their trie too."""
    min_df = fewest_documents(min_df, split.facts["n_train"])
    if group == "chars":
        count, names = _learn_chars(corpus, split, min_n, max_n, min_df)
    else:
        count, names = _learn_words(corpus, split, max_n, min_df, _read_phrases(phrases), entry)
    if len(names) == 0:
        raise UserError(
            f"The counts stage left no feature in `features.{group}`: {len(corpus.terms):,} terms "
            f"before it, 0 after. None occurs in {min_df:,} of the {split.facts['n_train']:,} "
            f"training documents; lower `features.{group}.min_df`."
        )
    write_columns(
        entry / "terms.parquet", term_id=np.arange(len(names), dtype=np.int32), term=names
    )
    blocks = progress(corpus.blocks(), len(split.fold), "in every document", _documents)
    write_counts(entry, thread_map(lambda block: (count(block), block.lengths()), blocks))


def _training_blocks(corpus: TermCorpus, split: Split) -> Iterator[Tokens]:
    blocks = corpus.blocks(split.training)
    return progress(blocks, split.facts["n_train"], "a pass over the training set", _documents)


def _documents(block: Tokens) -> int:
    return block.documents


def _learn_words(
    corpus: TermCorpus, split: Split, max_n: int, min_df: int, phrases: Array, entry: Path
) -> Counter:
    ngrams = learn_ngrams(
        lambda: _training_blocks(corpus, split), corpus.terms, max_n, min_df, phrases, entry
    )
    ngrams.save(entry)
    return NgramCounter(ngrams).count, ngrams.names()


def _learn_chars(corpus: TermCorpus, split: Split, min_n: int, max_n: int, min_df: int) -> Counter:
    from pipeline_lib.features.chars import count_chars, spell

    spelling, grams = spell(corpus.terms, min_n, max_n)
    matrices = thread_map(
        lambda block: count_chars(block, spelling), _training_blocks(corpus, split)
    )
    frequent = np.flatnonzero(document_frequencies(matrices, len(grams)) >= min_df)
    kept = spelling[:, frequent]
    return lambda block: count_chars(block, kept), grams.take(frequent)


def _read_phrases(entry: Path | None) -> Array:
    """`phrases.parquet` has a column of term ids for each place in a phrase, padded with -1."""
    if entry is None:
        return np.empty((0, 1), np.int32)
    table = read_table(entry / "phrases.parquet")
    return np.stack([column.to_numpy() for column in table.columns], axis=1)
