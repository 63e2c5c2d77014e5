"""The folders of `task: embed` runs: vectors, their tests and their export."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pipeline_lib.cache.entries import link, read_json, write_json
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.prediction.word_vectors import FORMAT, SIDECAR, normalizer
from pipeline_lib.settings.vectors import Finish
from pipeline_lib.settings.word_tests import AnalogyTest, SimilarityTest
from pipeline_lib.vectors.files import write_vectors
from pipeline_lib.vectors.lookup import adopt_terms
from pipeline_lib.vectors.scoring import score_tests
from pipeline_lib.vectors.trained import Trained


def finish_vectors(
    source: Path,
    terms: Path,
    finishes: Sequence[Finish],
    tests: Mapping[str, SimilarityTest | AnalogyTest],
    entry: Path,
) -> None:
    """Writes a numbered folder for each finish of one training. `tests` goes by the file's hash."""
    trained, mapping = Trained.load(source), read_json(terms / "mapping.json")
    for number, finish in enumerate(finishes):
        folder = entry / str(number)
        folder.mkdir()
        embedding = trained.scaled(finish.power)
        if embedding is trained.embedding:
            link(source / "vectors.parquet", folder / "vectors.parquet")
        else:
            embedding.save(folder / "vectors.parquet")
        spelling = None if trained.foreign else mapping
        write_json(folder / SIDECAR, {"format": FORMAT, "mapping": spelling})
        if finish.export:
            write_vectors(embedding, finish.export, folder)
        own = {name: tests[content] for name, content in finish.tests}
        if own and trained.foreign:
            embedding = adopt_terms(embedding, normalizer(mapping))
        scores = score_tests(embedding, own, normalizer(mapping), finish.analogy_terms)
        write_json(folder / "metrics.json", _metrics(trained, scores))


def as_features(source: Path, terms: Path, power: float | None) -> Embedding:
    """A training's vectors, under the terms that the corpus has."""
    trained, mapping = Trained.load(source), read_json(terms / "mapping.json")
    embedding = trained.scaled(power)
    return adopt_terms(embedding, normalizer(mapping)) if trained.foreign else embedding


def _metrics(trained: Trained, scores: dict[str, Any]) -> dict[str, Any]:
    size, dim = trained.embedding.matrix.shape
    unscored = [
        f"The test `{name}` has no score: the vectors cover {test['covered']:,} "
        f"of its {test['total']:,} items."
        for name, test in scores["tests"].items()
        if test["score"] is None
    ]
    return scores | {
        "columns": {"vocabulary": size, "dim": dim, "vector_score": scores["score"]}
        | scores["columns"],
        "notes": [*trained.notes, *unscored],
        "loss": trained.loss,
        "singular_values": trained.singular_values,
    }
