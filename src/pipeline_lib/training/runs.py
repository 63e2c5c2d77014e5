"""Trains a job's recipes on every fold and on the whole training set."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.counts import Dataset
from pipeline_lib.core.parallel import fork_map
from pipeline_lib.core.progress import progress
from pipeline_lib.core.split import TEST
from pipeline_lib.features.selection import load_selection
from pipeline_lib.settings.models import NaiveBayes
from pipeline_lib.settings.recipes import Recipe
from pipeline_lib.training.evaluation import Evaluation
from pipeline_lib.training.fits import Fit
from pipeline_lib.training.memory import fits_at_once


def train_recipes(dataset: Dataset, select: Path, recipes: Sequence[Recipe], entry: Path) -> None:
    """Fills a numbered folder for each recipe: its model, its scores and its predictions."""
    sharing = defaultdict(list)
    for place, recipe in enumerate(recipes):
        sharing[recipe.filter, recipe.weights].append(place)
    split = dataset.split
    tasks = [(places, held_out) for places in sharing.values() for held_out in split.fits]
    again = len(tasks) > 1

    def run_fit(task: tuple[list[int], int]) -> tuple[list[Array], list[dict[str, Any]]]:
        places, held_out = task
        first = recipes[places[0]]
        fit = Fit(dataset, held_out, load_selection(select, first.filter, held_out), first, again)
        models, notes = zip(*(fit.learn(recipes[place]) for place in places), strict=True)
        scores, featureless = fit.score(models)
        if held_out != TEST:
            return scores, [{"featureless": int(featureless.sum())}] * len(places)
        for place, model in zip(places, models, strict=True):
            (entry / str(place)).mkdir()
            model.save(entry / str(place))
        fitted = {
            "featureless": int(featureless.sum()),
            "weighting": {
                "groups": [asdict(group) for group in first.weights],
                "documents": fit.weighting.documents,
                "mean_length": fit.weighting.mean_length,
                "vector_scale": first.vector_scale,
            },
            "features": models[0].weights.shape[0],
        }
        return scores, [fitted | {"notes": own} for own in notes]

    room = min(
        fits_at_once(dataset, load_selection(select, recipe.filter, TEST), recipe)
        for recipe in (recipes[places[0]] for places in sharing.values())
    )
    _load_before_forking(dataset, recipes, again)
    evaluation = Evaluation(split)
    selected = json.loads((select / "select.json").read_bytes())
    results = progress(fork_map(run_fit, tasks, room), len(tasks))
    for places in sharing.values():
        (final, fitted), *folds = (next(results) for _ in split.fits)
        for own, place in enumerate(places):
            recipe, facts = recipes[place], fitted[own]
            out_of_fold = _in_document_order([scores[own] for scores, _ in folds], split.fold)
            decision, metrics = evaluation.run(recipe, out_of_fold, final[own], entry / str(place))
            featureless = facts["featureless"] + sum(each[own]["featureless"] for _, each in folds)
            notes = selected[recipe.filter]["notes"] + facts["notes"]
            if featureless:
                notes.append(f"Held-out documents that had no feature: {featureless:,}.")
            metrics |= {
                "n_features": facts["features"],
                "n_candidates": selected[recipe.filter]["candidates"],
                "n_featureless": featureless,
                "filter": recipe.filter,
                "notes": split.facts["notes"] + notes,
            }
            model = {name: facts[name] for name in ("weighting", "features")}
            model["decision"] = asdict(decision)
            (entry / str(place) / "fit.json").write_text(json.dumps(model))
            (entry / str(place) / "metrics.json").write_text(json.dumps(metrics))


def _load_before_forking(dataset: Dataset, recipes: Sequence[Recipe], again: bool) -> None:
    """Whatever the parent holds, every worker inherits."""
    _ = dataset.split.targets, dataset.lengths, again and dataset.held
    if not isinstance(recipes[0].model, NaiveBayes):
        import pipeline_lib.models.solvers  # noqa: F401


def _in_document_order(by_fold: list[Array], fold: Array) -> Array | None:
    if not by_fold:
        return None
    stacked = np.concatenate(by_fold)
    ordered = np.empty_like(stacked)
    ordered[np.argsort(fold[fold >= 0], kind="stable")] = stacked
    return ordered
