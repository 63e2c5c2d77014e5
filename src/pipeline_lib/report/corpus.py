"""The corpus: its classes, its documents' lengths, Zipf's curve, and what each stage removed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pipeline_lib.cache.entries import read_json
from pipeline_lib.core.arrays import count_rows, read_blocks, read_columns, read_table
from pipeline_lib.report.published import Published

CLASSES_SHOWN = 20
LONGEST = 1 << 20
BARS = 30
ZIPF_POINTS = 150
STEPS = {
    "tokens": "cutting into tokens",
    "lowercase": "lower-casing",
    "spelling": "unifying accents and apostrophes",
    "numbers": "removing numbers",
    "stopwords": "removing stop words",
    "pos": "keeping some parts of speech",
    "stem": "stemming",
    "lemma": "lemmatizing",
    "thesaurus": "applying the thesaurus",
    "hypernyms": "climbing to hypernyms",
    "phrases": "joining phrases",
}


def describe_corpus(run: Published, text: bool) -> dict[str, Any] | None:
    """None for a run that reads no corpus, such as vectors from a file."""
    if not run.sources.get("terms"):
        return None
    (terms,) = run.sources["terms"]
    facts = {
        "experiment": run.names["experiment"],
        "documents": sum(count_rows(e / "documents.parquet") for e in run.sources["documents"]),
        "steps": [
            step | {"title": STEPS.get(step["step"], step["step"])}
            for step in read_json(terms / "steps.json")
        ],
        "lengths": _lengths(run.sources["tokens"]),
        "zipf": _zipf(terms / "terms.parquet", text),
        "split": None,
    }
    if not run.settings.supervised:
        return facts
    train, test = run.split["train_sizes"], run.split["test_sizes"]
    classes = [
        {"name": name, "train": train.get(name, 0), "test": test.get(name, 0)}
        for name in train | test
    ]
    classes.sort(key=lambda item: -item["train"] - item["test"])
    shown = classes if len(classes) <= CLASSES_SHOWN else classes[: CLASSES_SHOWN // 2]
    metrics = run.scored.metrics
    return facts | {
        "split": run.split,
        "classes": shown,
        "other_sizes": [item["train"] + item["test"] for item in classes[len(shown) :]],
        "features": {"candidates": metrics["n_candidates"], "kept": metrics["n_features"]},
    }


def _lengths(shards: Sequence[Path]) -> dict[str, Any]:
    """A histogram of tokens per document, up to the length that all but 2% stay within."""
    counts, longest = np.zeros(LONGEST + 1, np.int64), 0
    for path in (shard / "lengths.parquet" for shard in shards):
        for (lengths,) in read_blocks(path, "tokens") if path.exists() else ():
            found = np.bincount(lengths.clip(max=LONGEST))
            counts[: len(found)] += found
            longest = max(longest, int(lengths.max(initial=0)))
    reached = counts.cumsum()
    median, most = reached.searchsorted([reached[-1] / 2, reached[-1] * 0.98]).tolist()
    start = int(reached.searchsorted(1))
    width = (most - start) // BARS + 1
    bars = [
        {"from": low, "to": low + width, "documents": int(counts[low : low + width].sum())}
        for low in range(start, most + 1, width)
    ]
    beyond = int(counts[bars[-1]["to"] :].sum())
    return {"bars": bars, "median": median, "longest": longest, "beyond": beyond}


def _zipf(path: Path, text: bool) -> dict[str, Any]:
    (counts,) = read_columns(path, "count")
    order = np.argsort(-counts.astype(np.int64), kind="stable")
    # A hypernym that stands beside a word is a term that the text itself does not hold.
    ranks = np.unique(np.geomspace(1, np.count_nonzero(counts), ZIPF_POINTS).round().astype(int))
    chosen = order[ranks - 1]
    terms = read_table(path, "term")[0].take(chosen).to_pylist() if text else [""] * len(ranks)
    points = zip(ranks.tolist(), counts[chosen].tolist(), terms, strict=True)
    return {
        "points": [{"rank": rank, "count": n, "term": term[:40]} for rank, n, term in points],
        "once": float((counts == 1).sum() / ranks[-1]),
    }
