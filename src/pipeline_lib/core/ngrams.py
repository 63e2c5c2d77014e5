"""A set of n-grams, as a trie of packed integer keys."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.core.arrays import (
    Array,
    BlockWriter,
    Strings,
    read_blocks,
    read_table,
    renumber,
    write_columns,
)

LOW_HALF = 0xFFFFFFFF


@dataclass(frozen=True)
class Ngrams:
    """Nodes are numbered by length, then alphabetically: first the terms, then each level."""

    terms: Strings
    levels: tuple[Array, ...]
    """For n = 2, 3, ...: sorted keys, each the node of the first n - 1 terms << 32 | the last."""
    counted: Array
    """Whether each node is a feature. The rest only lead to longer n-grams."""

    @property
    def starts(self) -> list[int]:
        """The first node of each level, and the number of nodes."""
        return np.cumsum([len(self.terms), *map(len, self.levels)]).tolist()  # type: ignore[no-any-return]

    def names(self) -> Strings:
        """The features as text, terms joined by a space."""
        names, first = [self.terms], 0
        space = pa.scalar(" ", pa.large_string())
        for keys, start in zip(self.levels, self.starts, strict=False):
            heads, tails = names[-1].take((keys >> 32) - first), self.terms.take(keys & LOW_HALF)
            names.append(pc.binary_join_element_wise(heads, tails, space))
            first = start
        return pa.concat_arrays(names).filter(self.counted)

    def restrict(self, columns: Array) -> "Ngrams":
        """The smallest trie that has the given features (ascending), and no others."""
        counted = np.zeros_like(self.counted)
        counted[np.flatnonzero(self.counted)[columns]] = True
        needed = counted.copy()
        kept: list[Array] = []
        for keys, start in reversed(list(zip(self.levels, self.starts, strict=False))):
            kept.insert(0, keys[needed[start : start + len(keys)]])
            needed[kept[0] >> 32] = needed[kept[0] & LOW_HALF] = True
        new = renumber(needed)
        levels = [new[keys >> 32].astype(np.int64) << 32 | new[keys & LOW_HALF] for keys in kept]
        terms = self.terms.filter(needed[: len(self.terms)])
        return Ngrams(terms, tuple(keys for keys in levels if len(keys)), counted[needed])

    def save(self, folder: Path) -> None:
        ends = self.starts
        write_columns(folder / "unigrams.parquet", term=self.terms, counted=self.counted[: ends[0]])
        with BlockWriter(folder / "ngrams.parquet") as writer:
            for keys, start in zip(self.levels, ends, strict=False):
                writer.write(key=keys, counted=self.counted[start : start + len(keys)])

    @staticmethod
    def load(folder: Path) -> "Ngrams":
        unigrams = read_table(folder / "unigrams.parquet")
        longer = folder / "ngrams.parquet"
        levels = list(read_blocks(longer, "key", "counted")) if longer.exists() else []
        counted = np.concatenate([unigrams["counted"].to_numpy(), *(mask for _, mask in levels)])
        return Ngrams(unigrams["term"].combine_chunks(), tuple(keys for keys, _ in levels), counted)
