"""Nearest terms and analogies."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from pipeline_lib.core.arrays import Array, Strings
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.errors import UserError, list_some, suggest
from pipeline_lib.vectors.geometry import (
    ANALOGY_RULES,
    analogy_cosines,
    analogy_scores,
    inverse_lengths,
)
from pipeline_lib.vectors.lookup import Normalizer, find_rows

# Comparing spellings is slow, so only this many of the most frequent terms are offered.
SPELLING_CANDIDATES = 200_000
COSINES_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class WordVectors:
    """A table of vectors that takes words as people write them."""

    embedding: Embedding
    normalize: Normalizer | None = None
    """How the corpus's words became terms; None for vectors from elsewhere."""
    rewritten: bool = False
    """Whether a word that is spelled like one term may stand for another, as with stems."""

    def __len__(self) -> int:
        return len(self.embedding.terms)

    def __contains__(self, word: str) -> bool:
        return self._find(word) >= 0

    def __getitem__(self, word: str) -> Array:
        return np.array(self.embedding.matrix[self._row(word)])

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words."""
        rows = [self._row(first), self._row(second)]
        a, b = self.embedding.matrix[rows] * self._scales[rows, None]
        return float(a @ b)

    def similar(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """The nearest terms with their cosines, the nearest first."""
        return self.similar_each([word], top)[0]

    def similar_each(self, words: Iterable[str], top: int = 10) -> list[list[tuple[str, float]]]:
        """`similar` for each word. Several times faster, since one pass serves many words."""
        if isinstance(words, str):
            raise TypeError("`words` must be a list of words; for one word, use `similar`.")
        rows, found = [self._row(word) for word in words], []
        step = COSINES_AT_ONCE // len(self) + 1
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            for row, cosines in zip(some, self._cosines(some), strict=True):
                found.append(self._best(cosines, [row], top))
        return found

    def analogy(
        self, a: str, b: str, c: str, top: int = 10, rule: str = "3cosadd"
    ) -> list[tuple[str, float]]:
        """The terms nearest to a - b + c, as in king - man + woman."""
        if rule not in ANALOGY_RULES:
            raise UserError(f"`rule` cannot be {rule!r}. {suggest(rule, ANALOGY_RULES)}")
        rows = [self._row(word) for word in (b, a, c)]
        minus, plus, base = analogy_cosines(self._cosines(rows), rule)
        scores = analogy_scores(minus, plus, base, rule)
        if rule == "3cosadd":
            # Over the length of a - b + c, the sum of three cosines is itself a cosine.
            signs = np.array([-1, 1, 1]) * self._scales[rows]
            scores /= np.linalg.norm(signs @ self.embedding.matrix[rows]) or 1
        return self._best(scores, rows, top)

    @cached_property
    def _scales(self) -> Array:
        return inverse_lengths(self.embedding.matrix)

    @cached_property
    def _lowered(self) -> Strings:
        return pc.utf8_lower(self.embedding.terms)

    def _cosines(self, rows: list[int]) -> Array:
        """These terms by all terms."""
        matrix = self.embedding.matrix
        cosines: Array = (matrix[rows] * self._scales[rows, None]) @ matrix.T
        cosines *= self._scales
        return cosines

    def _best(self, scores: Array, own: list[int], top: int) -> list[tuple[str, float]]:
        scores[own] = -np.inf
        top = min(top, len(scores) - len(set(own)))
        if top < 1:
            return []
        rows = np.flatnonzero(scores >= np.partition(scores, -top)[-top])
        rows = rows[np.argsort(-scores[rows], kind="stable")[:top]]
        return list(
            zip(self.embedding.terms.take(rows).to_pylist(), scores[rows].tolist(), strict=True)
        )

    def _find(self, word: str) -> int:
        """The word as the corpus would have it, or as it is; from elsewhere, in any case."""
        terms = self.embedding.terms
        exact = int(pc.index(terms, word).as_py())
        if exact >= 0 and not self.rewritten:
            return exact
        if self.normalize:
            row = find_rows([word], terms, self.normalize)[0]
        else:
            row = find_rows([word], self._lowered, pc.utf8_lower)[0]
        return int(row) if row >= 0 else exact

    def _row(self, word: str) -> int:
        if (row := self._find(word)) >= 0:
            return row
        terms = self.embedding.terms[:SPELLING_CANDIDATES].to_pylist()
        spelled = {term.lower(): term for term in reversed(terms)}
        nearest = [spelled[key] for key in difflib.get_close_matches(word.lower(), spelled, n=5)]
        if nearest:
            raise UserError(f"{word!r} has no vector. Nearest spellings: {list_some(nearest)}.")
        raise UserError(f"{word!r} has no vector, and no term is spelled like it.")
