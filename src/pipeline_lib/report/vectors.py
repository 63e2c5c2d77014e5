"""Word vectors: their test scores, a map, analogies as arrows, and a sample to search in."""

import base64
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import Array
from pipeline_lib.report.published import Published
from pipeline_lib.results.wording import show_score
from pipeline_lib.settings.languages import function_words
from pipeline_lib.vectors.geometry import unit_rows

READ_WORDS = 30_000
SEARCH_WORDS, SEARCH_BYTES = 20_000, 2_000_000
MAP_WORDS, FEWEST_ON_MAP = 300, 10
MOST_FAMILIES, FEWEST_PAIRS, MOST_PAIRS = 4, 3, 6
# Drawn where no analogy test offers pairs of its own.
ENGLISH_PAIRS = {
    "male and female": "man woman, king queen, brother sister, uncle aunt, boy girl, son daughter",
    "country and capital": "france paris, italy rome, germany berlin, russia moscow, japan tokyo",
    "comparatives": "good better, bad worse, big bigger, small smaller, long longer, fast faster",
    "past tenses": "go went, take took, see saw, give gave, write wrote, know knew",
}


def describe_vectors(run: Published, text: bool) -> dict[str, Any]:
    metrics = run.scored.metrics
    with pq.ParquetFile(run.folder / "vectors.parquet") as file:
        words = file.metadata.num_rows
        common = next(file.iter_batches(READ_WORDS, columns=["term", "vector"]))
    terms = common["term"].to_pylist()
    unit = unit_rows(common["vector"].flatten().to_numpy().reshape(len(terms), -1))
    tests = metrics.get("tests", {})
    facts = run.names | {
        "words": words,
        "dim": unit.shape[1],
        "tests": sorted(map(_test, tests, tests.values()), key=lambda test: "sections" in test),
        "loss": metrics.get("loss") or [],
    }
    if not text:
        return facts | {"search": None, "map": [], "families": {}, "example": None}
    mapped = _choose_for_map(terms, run.scored.planned.mapping.language)
    return facts | {
        "search": _search_data(terms, unit),
        "map": _map([terms[row] for row in mapped], unit[mapped]),
        "families": _families(tests, terms, unit),
        "example": terms[mapped[len(mapped) // 10] if mapped else 0],
    }


def _test(name: str, test: dict[str, Any]) -> dict[str, Any]:
    similarity = test["kind"] == "similarity"
    return test | {
        "name": name,
        "measure": "rank correlation with the ratings" if similarity else "analogies solved",
        "shown": show_score(test["score"], "r2" if similarity else "accuracy"),
    }


def _search_data(terms: list[str], unit: Array) -> dict[str, Any]:
    """The most frequent words, a byte to a dimension. Cosines stay right to about 0.01."""
    kept = unit[: min(SEARCH_WORDS, SEARCH_BYTES // unit.shape[1])]
    peaks = np.abs(kept).max(axis=1, keepdims=True).clip(min=1e-12)
    packed = base64.b64encode((kept / peaks * 127).round().astype(np.int8).tobytes())
    return {"terms": terms[: len(kept)], "dim": unit.shape[1], "bytes": packed.decode()}


def _choose_for_map(terms: list[str], language: str) -> list[int]:
    """The rows of the most frequent content words."""
    dull = function_words(language) or set()
    rows = [
        row
        for row, term in enumerate(terms)
        if term[:1].isalpha() and term.lower() not in dull and len(term) <= 24
        if not (term.isascii() and len(term) < 3)
    ]
    return rows[:MAP_WORDS]


def _map(terms: list[str], unit: Array) -> list[dict[str, Any]]:
    if len(terms) < FEWEST_ON_MAP or unit.shape[1] < 2 or not np.ptp(unit, axis=0).any():
        return []
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    layout = TSNE(perplexity=min(20, len(terms) // 3), max_iter=500, random_state=0)
    # With so few points, threads would spend longer waiting for each other than working.
    with threadpool_limits(1):
        return _points(terms, layout.fit_transform(unit))


def _families(tests: dict[str, Any], terms: list[str], unit: Array) -> dict[str, list[Any]]:
    """For a few relations, their pairs of words on the plane that shows those words best."""
    sections = [item for test in tests.values() for item in test.get("sections", {}).items()]
    sections.sort(key=lambda item: -(item[1]["accuracy"] or 0))
    offered = {name: section["pairs"] for name, section in sections} or {
        name: [pair.split() for pair in pairs.split(", ")] for name, pairs in ENGLISH_PAIRS.items()
    }
    row_of = {term: row for row, term in enumerate(terms)}
    families: dict[str, list[Any]] = {}
    for name, pairs in offered.items():
        known = [pair for pair in pairs if all(word in row_of for word in pair)][:MOST_PAIRS]
        if len(known) >= FEWEST_PAIRS and len(families) < MOST_FAMILIES and unit.shape[1] > 1:
            words = [word for pair in known for word in pair]
            points = _points(words, project_pairs(unit[[row_of[word] for word in words]]))
            families[name] = list(zip(points[::2], points[1::2], strict=True))
    return families


def project_pairs(vectors: Array) -> Array:
    """Rows that alternate between the pairs' two sides, on a plane.

    Across runs the mean step from one side to the other, and up runs what varies the most besides.
    """
    centred = vectors - vectors.mean(axis=0)
    across = unit_rows((centred[1::2] - centred[::2]).mean(axis=0, keepdims=True))[0]
    rest = centred - np.outer(centred @ across, across)
    up = np.linalg.svd(rest, full_matrices=False)[2][0]
    return np.stack([centred @ across, rest @ up], axis=1)


def _points(terms: list[str], places: Array) -> list[dict[str, Any]]:
    rounded = places.astype(float).round(3).tolist()
    return [{"term": term, "x": x, "y": y} for term, (x, y) in zip(terms, rounded, strict=True)]
