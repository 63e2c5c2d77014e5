"""A saved model: everything between a text and its label."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import (
    Array,
    Strings,
    positions_in,
    read_columns,
    read_strings,
)
from pipeline_lib.core.counts import Batch
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.linear import Linear
from pipeline_lib.core.ngrams import Ngrams
from pipeline_lib.core.tokens import Tokens
from pipeline_lib.features.chars import count_chars, spell
from pipeline_lib.features.means import mean_vectors
from pipeline_lib.features.weighting import Weighting
from pipeline_lib.features.words import NgramCounter
from pipeline_lib.models.decisions import Decision, condense
from pipeline_lib.prediction.columns import verdict_columns
from pipeline_lib.prediction.manifest import find_model, read_manifest
from pipeline_lib.settings.recipes import GroupWeight
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.text.terms import terms_of


@dataclass(frozen=True)
class Analysis:
    """A block of texts on its way through a model."""

    tokens: Tokens
    terms: Strings
    features: csr_array
    scores: Array


@dataclass(frozen=True)
class Model:
    folder: Path
    scanning: Scanning
    mapping: Mapping
    words: NgramCounter | None
    chars: tuple[int, int, Strings] | None
    """The shortest and longest character n-gram, and the kept ones."""
    vectors: Embedding | None
    weighting: Weighting
    linear: Linear
    decision: Decision
    reading: dict[str, Any]
    """The `corpus` settings that say how a file becomes texts."""
    formats: dict[str, str]
    """The format of each extension in the corpus."""

    @staticmethod
    def load(folder: Path | str) -> "Model":
        """From a `model/` folder, or the experiment's folder that holds it."""
        folder = find_model(Path(folder))
        facts = read_manifest(folder)
        sizes, fitted = facts["groups"], facts["weighting"]
        (df,) = read_columns(folder / "features.parquet", "df")
        groups = tuple(GroupWeight(**group) for group in fitted["groups"])
        by_group = tuple(np.split(df, np.cumsum(list(sizes.values()), dtype=int))[:-1])
        chars = None
        if "chars" in sizes:
            grams = read_strings(folder / "features.parquet", "term")[sizes.get("words", 0) :]
            chars = (facts["chars"]["min_n"], facts["chars"]["max_n"], grams)
        return Model(
            folder,
            Scanning(**_frozen(facts["scanning"])),
            Mapping(**_frozen(facts["mapping"])),
            NgramCounter(Ngrams.load(folder)) if "words" in sizes else None,
            chars,
            Embedding.load(folder / "vectors.parquet") if fitted["vector_scale"] else None,
            Weighting(**fitted | {"groups": groups, "df": by_group}),
            Linear.load(folder, facts["features"]),
            Decision.from_json(facts["decision"]),
            _frozen(facts["reading"]),
            facts["formats"],
        )

    @cached_property
    def feature_names(self) -> Strings:
        """The counted features, in the order of the weights' rows."""
        return read_strings(self.folder / "features.parquet", "term")

    @property
    def word_count(self) -> int:
        """How many of the features are terms and their n-grams. They come first."""
        return len(self.weighting.df[0]) if self.words else 0

    def analyse(self, texts: Strings) -> Analysis:
        """Scores one block of texts, through the functions that training used."""
        tokens, terms = terms_of(texts, self.scanning, self.mapping)
        counts, means = [], None
        if self.words:
            known = tokens.renumbered(positions_in(terms, self.words.ngrams.terms))
            counts.append(self.words.count(known))
        if self.chars:
            counts.append(count_chars(tokens, spell(terms, *self.chars)[0]))
        if self.vectors:
            means = mean_vectors(
                tokens, positions_in(terms, self.vectors.terms), self.vectors.matrix
            )
        features = self.weighting.apply(Batch(tuple(counts), tokens.lengths(), means))
        return Analysis(tokens, terms, features, self.linear.scores(features))

    def label(self, analysis: Analysis) -> dict[str, pa.Array]:
        """The columns `predicted` and `confidence`."""
        verdicts = self.decision.apply(condense(analysis.scores, self.decision.kind))
        return verdict_columns(verdicts, self.decision)


def _frozen(facts: dict[str, Any]) -> dict[str, Any]:
    # The checksum vouches for these values, so pydantic and its slow import are not needed.
    return {key: tuple(value) if isinstance(value, list) else value for key, value in facts.items()}
