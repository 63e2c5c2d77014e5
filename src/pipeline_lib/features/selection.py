"""The select stage: for each filter and each fit, the features that a model may use."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pipeline_lib.core.arrays import Array, read_columns, write_columns
from pipeline_lib.core.counts import Dataset
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.split import TEST
from pipeline_lib.errors import UserError
from pipeline_lib.features.scores import (
    class_scores,
    correlations,
    overall_scores,
    p_values,
    telling_classes,
)
from pipeline_lib.features.tallies import Tally, tally_folds
from pipeline_lib.settings.features import Select, fewest_documents
from pipeline_lib.settings.recipes import Filter


@dataclass(frozen=True)
class Selection:
    """Kept features, as ascending columns of the counted groups side by side."""

    columns: Array
    df: Array

    def by_group(self, widths: Sequence[int]) -> list["Selection"]:
        """The same features, as columns of their own groups."""
        firsts = np.cumsum([0, *widths])
        edges = self.columns.searchsorted(firsts)
        return [
            Selection(self.columns[start:stop] - first, self.df[start:stop])
            for start, stop, first in zip(edges, edges[1:], firsts, strict=False)
        ]


def selection_path(entry: Path, number: int, held_out: int) -> Path:
    return entry / f"{number}-{'final' if held_out == TEST else held_out}.parquet"


def load_selection(entry: Path, number: int, held_out: int) -> Selection:
    return Selection(*read_columns(selection_path(entry, number, held_out), "column", "df"))


def select_features(dataset: Dataset, filters: Sequence[Filter], entry: Path) -> None:
    """Writes a table for each filter and fit, and the final fit's facts in `select.json`."""
    if not dataset.groups:
        nothing = np.empty(0, np.int32)
        for held_out in dataset.split.fits:
            write_columns(selection_path(entry, 0, held_out), column=nothing, df=nothing)
        facts = [{"candidates": 0, "kept": 0, "notes": []}]
    else:
        tallies = tally_folds(dataset)
        facts, *_ = thread_map(
            lambda fit: _select_for_fit(dataset, tallies.without(fit), filters, fit, entry),
            dataset.split.fits,
        )
    (entry / "select.json").write_text(json.dumps(facts))


def _select_for_fit(
    dataset: Dataset, tally: Tally, filters: Sequence[Filter], held_out: int, entry: Path
) -> list[dict[str, Any]]:
    numeric, n_train = dataset.split.kind == "number", dataset.split.facts["n_train"]
    scores_by = cache(lambda score: overall_scores(tally, score, numeric))
    within = cache(lambda bounds: _within_bounds(tally, bounds, dataset.widths))
    facts = []
    for number, item in enumerate(filters):
        bounds = tuple((fewest_documents(low, n_train), high) for low, high in item.bounds)
        candidates, scores = within(bounds), scores_by(item.select.score)
        kept = choose(tally, scores, candidates, item.select)
        table = {"column": kept.astype(np.int32), "df": tally.df[kept].astype(np.int32)}
        if held_out == TEST:
            facts.append(_describe(item.select, len(tally.df), len(candidates), len(kept)))
            table["score"] = scores[kept]
            if item.select.score == "chi2":
                table["p_value"] = p_values(scores[kept])
            if numeric:
                table["correlation"] = correlations(tally)[kept]
            else:
                table["class"], table["correlation"] = telling_classes(tally, kept)
        write_columns(selection_path(entry, number, held_out), **table)
    return facts


def _within_bounds(tally: Tally, bounds: Sequence[tuple[int, float]], widths: list[int]) -> Array:
    fewest, share = (np.repeat(values, widths) for values in zip(*bounds, strict=True))
    return np.flatnonzero((tally.df >= fewest) & (tally.df <= share * tally.targets.shape[0]))


def choose(tally: Tally, scores: Array, candidates: Array, select: Select) -> Array:
    """The ascending columns that `select` keeps of the ascending `candidates`."""
    if select.p_value is not None:
        # Two classes that exclude each other make one test between them.
        classes = tally.both.shape[0]
        tests = 1 if classes == 2 and tally.targets.nnz == tally.targets.shape[0] else classes
        candidates = candidates[_significant(p_values(scores[candidates]), tests, select)]
    if select.max_weights is not None:
        most = max(select.max_weights // tally.both.shape[0], 1)
        return np.asarray(candidates[_top(scores[candidates], min(select.keep or most, most))])
    if select.keep is None:
        return candidates
    rankings = class_scores(tally, select.score) if select.per_class else [scores]
    kept = np.zeros(len(candidates), bool)
    for ranking in rankings:
        kept |= _top(ranking[candidates], select.keep)
    return np.asarray(candidates[kept])


def _top(scores: Array, keep: int) -> Array:
    """Marks the highest scores. Of equal ones the first win, so ties break on the term."""
    if keep >= len(scores):
        return np.ones(len(scores), bool)
    cut = np.partition(scores, -keep)[-keep]
    kept = np.asarray(scores > cut)
    kept[np.flatnonzero(scores == cut)[: keep - kept.sum()]] = True
    return kept


def _significant(p: Array, classes: int, select: Select) -> Array:
    """`p` is each feature's smallest over the classes, so a correction counts those tests too."""
    assert select.p_value is not None
    if select.correction == "none":
        return p <= select.p_value
    step = select.p_value / max(len(p) * classes, 1)
    if select.correction == "bonferroni":
        return p <= step
    passing = np.flatnonzero(np.sort(p) <= step * np.arange(1, len(p) + 1))
    return p <= step * (passing[-1] + 1 if len(passing) else 1)


def _describe(select: Select, counted: int, candidates: int, kept: int) -> dict[str, Any]:
    if kept == 0:
        mend = "Raise `select.p_value`" if candidates else "Raise `max_df` or lower `min_df`"
        raise UserError(
            f"The select stage left no feature: {counted:,} were counted, {candidates:,} lie "
            f"within `min_df` and `max_df`, and 0 were kept. {mend}."
        )
    notes = []
    if select.keep is not None and select.keep > candidates:
        notes.append(f"`select.keep` was lowered from {select.keep:,} to the {kept:,} on offer.")
    if select.max_weights and not select.p_value and kept < min(select.keep or counted, candidates):
        notes.append(f"`select.max_weights` left {kept:,} of {candidates:,} features.")
    return {"candidates": candidates, "kept": kept, "notes": notes}
