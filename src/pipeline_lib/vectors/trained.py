"""What every method hands to the last stage."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline_lib.cache.entries import read_json, write_json
from pipeline_lib.core.embedding import Embedding


@dataclass(frozen=True)
class Trained:
    embedding: Embedding
    notes: tuple[str, ...] = ()
    loss: tuple[float, ...] = ()
    """word2vec's mean loss per prediction in each epoch, in nats."""
    singular_values: tuple[float, ...] = ()
    foreign: bool = False
    """Whether the terms come from a file, and so are not normalized like the corpus's."""

    def scaled(self, power: float | None) -> Embedding:
        """The vectors, times the singular values to a power if there is one."""
        if not power:
            return self.embedding
        scales = (np.array(self.singular_values) ** power).astype(np.float32)
        return Embedding(self.embedding.terms, self.embedding.matrix * scales)

    def save(self, entry: Path) -> None:
        self.embedding.save(entry / "vectors.parquet")
        facts = {name: value for name, value in vars(self).items() if name != "embedding"}
        write_json(entry / "training.json", facts)

    @staticmethod
    def load(entry: Path) -> "Trained":
        facts = read_json(entry / "training.json")
        lists = {name: tuple(facts[name]) for name in ("notes", "loss", "singular_values")}
        return Trained(Embedding.load(entry / "vectors.parquet"), **facts | lists)


def reachable_dim(asked: int, terms: int) -> tuple[int, tuple[str, ...]]:
    """The number of dimensions, and a note if it was lowered."""
    if asked <= terms:
        return asked, ()
    return terms, (
        f"`vectors.dim` was lowered from {asked} to {terms}, the size of the vocabulary.",
    )
