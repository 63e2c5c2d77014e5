"""The most confident mistakes, with the words that decided them marked in their text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import Array, as_strings, offsets_of
from pipeline_lib.core.split import TEST, Split
from pipeline_lib.prediction.explain import explain
from pipeline_lib.prediction.model import Model
from pipeline_lib.report.published import Published
from pipeline_lib.text.spans import find_spans

MISTAKES = 8
TERMS = 8
EXCERPT = 420
SEARCHED_TOKENS = 5000
EXPLAINED_CHARACTERS = 2_000_000


def describe_mistakes(run: Published, wrong: pl.LazyFrame) -> list[dict[str, Any]]:
    """`wrong` holds rows of the predictions, with their `place` among the test documents."""
    numeric = run.split["kind"] == "number"
    badness = (pl.col("label") - pl.col("predicted")).abs() if numeric else pl.col("confidence")
    worst = wrong.sort(badness, "place", descending=[True, False]).head(MISTAKES).collect()
    if worst.is_empty():
        return []
    numbers = np.flatnonzero(Split.load(run.sources["split"][0]).fold == TEST)[worst["place"]]
    found = dict(_fetch_texts(run.sources["documents"], numbers))
    texts = [found[number][:EXPLAINED_CHARACTERS] for number in numbers]
    model = Model.load(run.folder)
    analysis = model.analyse(as_strings(texts))
    mistakes = worst.hstack(explain(model, analysis, TERMS)).to_dicts()
    # The extra name serves a removed word, whose id is -1.
    names = np.array([*analysis.terms.to_pylist(), ""], object)
    for place, (mistake, text) in enumerate(zip(mistakes, texts, strict=True)):
        tokens = analysis.tokens.between(place, place + 1)
        deciding = dict(zip(mistake["terms"], mistake["contributions"], strict=True))
        shown, spans = _locate_tokens(text, model)
        weights = np.zeros(len(spans))
        for ids in (tokens.ids, tokens.beside):
            if ids is not None:
                terms = names[ids[: len(spans)]].tolist()
                weights += weigh_tokens(terms, deciding, bool(model.chars))
        mistake["pieces"] = excerpt(shown, spans, weights)
    return mistakes


def weigh_tokens(terms: list[str], deciding: dict[str, float], chars: bool) -> Array:
    """Each token's part in the deciding terms, which may be n-grams of terms or of characters."""
    weights, own = np.zeros(len(terms)), np.array(terms, object)
    for name, share in deciding.items():
        words = name.split(" ")
        starts = np.ones(max(0, len(terms) - len(words) + 1), bool)
        for offset, word in enumerate(words):
            starts &= own[offset : offset + len(starts)] == word
        if all(words) and starts.any():
            for offset in range(len(words)):
                weights[np.flatnonzero(starts) + offset] += abs(share)
        elif chars:
            weights += abs(share) * np.array([name in f" {term} " for term in terms])
    return weights


def excerpt(text: str, spans: Array, weights: Array) -> list[tuple[str, float]]:
    """The weightiest stretch of `text`, in pieces with a strength from 0 (unmarked) to 1."""
    start, stop = 0, EXCERPT
    if len(text) > EXCERPT and len(spans):
        ends = spans[:, 1].searchsorted(spans[:, 0] + EXCERPT, side="right")
        summed = np.append(0, weights.cumsum())
        gains = summed[ends] - summed[:-1]
        # Of the equally good stretches, the middle one leaves context on both sides of the marks.
        best = np.flatnonzero(np.isclose(gains, gains.max()))
        best = best[best - np.arange(len(best)) == best[0]]
        first = min(best[len(best) // 2], ends.searchsorted(len(spans))) if best[0] else 0
        start = int(spans[first, 0]) if first else 0
        # A word that the stretch would cut goes, unless it is the only one.
        cut = spans[ends[first], 0] if first < ends[first] < len(spans) else len(text)
        stop = min(int(cut), start + EXCERPT)
    pieces, at = [("… ", 0.0)] if start else [], start
    for (left, right), weight in zip(spans[weights > 0], weights[weights > 0], strict=True):
        if start <= left and right <= stop:
            pieces += [(text[at:left], 0.0), (text[left:right], float(weight / weights.max()))]
            at = right
    return [*pieces, (text[at:stop] + (" …" if stop < len(text) else ""), 0.0)]


def _locate_tokens(text: str, model: Model) -> tuple[str, Array]:
    """The text as it was scanned, and the characters where its first tokens start and end."""
    found = find_spans(as_strings([text]), model.scanning)
    data = found.data[: found.bounds[-1]]
    spans = np.stack([found.starts, found.ends], axis=1)[:SEARCHED_TOKENS]
    # Every byte of UTF-8 but those that continue a character starts one.
    characters = offsets_of(data[: spans.max(initial=0)] & 0xC0 != 0x80)
    return data.tobytes().decode(), characters[spans]


def _fetch_texts(entries: Sequence[Path], numbers: Array) -> Iterator[tuple[int, str]]:
    """Reads only the blocks that hold the numbered documents."""
    first = 0
    for entry in entries:
        with pq.ParquetFile(entry / "documents.parquet") as file:
            for block in range(file.num_row_groups):
                stop = first + file.metadata.row_group(block).num_rows
                if len(own := numbers[(first <= numbers) & (numbers < stop)]):
                    texts = file.read_row_group(block, ["text"])[0]
                    yield from ((number, texts[number - first].as_py()) for number in own.tolist())
                first = stop
