"""From a model's scores to labels and confidence."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.split import Kind
from pipeline_lib.models.calibration import Calibration, calibrate, sigmoid
from pipeline_lib.models.thresholds import tune_thresholds
from pipeline_lib.settings.models import MultiLabel


@dataclass(frozen=True)
class Verdicts:
    """What a model says of some documents."""

    labels: csr_array
    """Shaped like `Split.targets`: 1 for each predicted class, or the predicted number."""
    margins: Array
    """How far each decision is from changing."""
    confidence: Array


def condense(scores: Array, kind: Kind) -> Array:
    """All that a decision needs of the scores. For one label: the winner, margin and posterior."""
    if kind != "single":
        return scores.astype(np.float32) if kind == "multi" else scores
    rows, winners = np.arange(len(scores)), scores.argmax(axis=1)
    behind = scores - scores[rows, winners][:, None]
    posteriors = 1 / np.exp(behind).sum(axis=1)
    behind[rows, winners] = -np.inf
    return np.stack([winners, -behind.max(axis=1), posteriors], axis=1)


@dataclass(frozen=True)
class Decision:
    kind: Kind
    classes: list[str]
    thresholds: list[float] | None = None
    at_least_one: bool = True
    calibration: Calibration | None = None
    """None without folds, when the confidence is the model's own posterior."""

    def apply(self, condensed: Array) -> Verdicts:
        count = len(condensed)
        if self.kind == "number":
            labels, margins = csr_array(condensed), np.zeros(count)
            confidence = np.full(count, np.nan)
        elif self.kind == "single":
            cells = (np.ones(count), condensed[:, 0].astype(np.int32), np.arange(count + 1))
            labels = csr_array(cells, shape=(count, len(self.classes)))
            margins, confidence = condensed[:, 1], condensed[:, 2]
        else:
            above = condensed - np.array(self.thresholds or 0, np.float32)
            chosen = above > 0
            if self.at_least_one:
                empty = np.flatnonzero(~chosen.any(axis=1))
                chosen[empty, above[empty].argmax(axis=1)] = True
            labels = csr_array(chosen).astype(np.float64)
            margins = np.where(chosen, above, -above).min(axis=1).clip(0).astype(np.float64)
            confidence = sigmoid(margins)
        if self.calibration is not None:
            confidence = self.calibration(margins)
        return Verdicts(labels, margins, confidence)

    @staticmethod
    def from_json(facts: dict[str, Any]) -> "Decision":
        calibration = facts["calibration"] and Calibration(**facts["calibration"])
        return replace(Decision(**facts), calibration=calibration)


def tune(
    untuned: Decision, condensed: Array, targets: csr_array, folds: Array, settings: MultiLabel
) -> tuple[Decision, Verdicts]:
    """Tunes on out-of-fold scores. Also gives honest out-of-fold verdicts for `cv_score`.

    For those, each fold is judged by thresholds that were tuned on the other folds alone.
    """
    decision = untuned
    if untuned.kind == "multi" and settings.tune_thresholds:
        truth = targets.astype(bool).toarray()
        shifted = condensed.copy()
        for fold in np.unique(folds):
            own = folds == fold
            shifted[own] -= tune_thresholds(condensed[~own], truth[~own])
        verdicts = untuned.apply(shifted)
        decision = replace(untuned, thresholds=tune_thresholds(condensed, truth).tolist())
    else:
        verdicts = untuned.apply(condensed)
    if untuned.kind != "number":
        right = np.diff((verdicts.labels != targets).indptr) == 0
        decision = replace(decision, calibration=calibrate(verdicts.margins, right))
    return decision, verdicts
