"""Scores one run: out of fold, which may choose a run, and on the test set, which may not."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array, write_columns
from pipeline_lib.core.split import TEST, Split
from pipeline_lib.models.decisions import Decision, tune
from pipeline_lib.models.metrics import Judge
from pipeline_lib.prediction.columns import verdict_columns
from pipeline_lib.settings.recipes import Recipe


@dataclass(frozen=True)
class Evaluation:
    split: Split

    def run(
        self, recipe: Recipe, out_of_fold: Array | None, final: Array, folder: Path
    ) -> tuple[Decision, dict[str, Any]]:
        """Tunes the decision, and writes `verdicts.parquet` and each side's bootstrap draws.

        `final` holds the final model's condensed scores for every document outside training.
        """
        split = self.split
        decision = Decision(split.kind, split.classes, None, recipe.multilabel.at_least_one)
        metrics: dict[str, Any] = {"cv": None, "test": None, "baseline": self._baseline}
        if out_of_fold is not None:
            targets = self._judges["cv"].targets
            folds = split.fold[split.training]
            decision, verdicts = tune(decision, out_of_fold, targets, folds, recipe.multilabel)
            metrics["cv"] = self._judge("cv", verdicts.labels, out_of_fold, folder)
        verdicts = decision.apply(final)
        write_columns(folder / "verdicts.parquet", **verdict_columns(verdicts, decision))
        tested = np.flatnonzero(split.fold[~split.training] == TEST)
        if len(tested):
            metrics["test"] = self._judge("test", verdicts.labels[tested], final[tested], folder)
        return decision, metrics | {"calibrated": decision.calibration is not None}

    def _judge(self, side: str, labels: csr_array, scores: Array, folder: Path) -> dict[str, Any]:
        judge = self._judges[side]
        draws = judge.measure(labels, scores)
        write_columns(folder / f"draws-{side}.parquet", **draws)
        if self.split.kind == "number":
            return judge.summarize(draws)
        names = self.split.classes + (self.split.facts["unseen_classes"] if side == "test" else [])
        return judge.summarize(draws) | judge.per_class(labels, names)

    @cached_property
    def _judges(self) -> dict[str, Judge]:
        split = self.split
        training = split.targets[np.flatnonzero(split.training)][:, : max(len(split.classes), 1)]
        test = split.targets[np.flatnonzero(split.fold == TEST)]
        return {"cv": Judge(training, split.kind), "test": Judge(test, split.kind)}

    @cached_property
    def _baseline(self) -> dict[str, Any]:
        """Always the most common training class, or the mean. Scored on the test set, if any."""
        training = self._judges["cv"].targets
        judge = self._judges["test" if self.split.facts["n_test"] else "cv"]
        count, means = judge.targets.shape[0], training.mean(axis=0)
        numeric = self.split.kind == "number"
        cells = (np.full(count, means[0] if numeric else 1.0), np.full(count, means.argmax()))
        predicted = csr_array((*cells, np.arange(count + 1)), shape=(count, len(means)))
        ranking = np.broadcast_to(means.astype(np.float32), predicted.shape)
        always = float(means[0]) if numeric else self.split.classes[means.argmax()]
        return {"always": always} | {
            name: float(draws[0]) for name, draws in judge.measure(predicted, ranking).items()
        }
