"""Turns the margin of a decision into the chance that it is right."""

from dataclasses import dataclass

import numpy as np

from pipeline_lib.core.arrays import Array

# Naive Bayes' margins grow with a document's length, far faster than its chance of being right.
POWERS = (1.0, 0.5, 0.25)
LARGEST_MARGIN = 1e4
MOST_DOCUMENTS = 100_000


@dataclass(frozen=True)
class Calibration:
    """sigmoid(slope x margin ** power + shift): Platt's scaling, with a power chosen by fit."""

    power: float
    slope: float
    shift: float

    def __call__(self, margins: Array) -> Array:
        return sigmoid(self.slope * np.minimum(margins, LARGEST_MARGIN) ** self.power + self.shift)


def sigmoid(values: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2))


def calibrate(margins: Array, right: Array) -> Calibration:
    """Fits out-of-fold margins to whether each decision was right."""
    step = len(margins) // MOST_DOCUMENTS + 1
    margins, right = np.minimum(margins[::step], LARGEST_MARGIN).astype(np.float64), right[::step]
    # Platt's softened targets keep a small or flawless sample from promising certainty.
    hits, misses = right.sum(), len(right) - right.sum()
    targets = np.where(right, (hits + 1) / (hits + 2), 1 / (misses + 2))
    fits = [(*_fit_line(margins**power, targets), power) for power in POWERS]
    _, slope, shift, power = min(fits)
    return Calibration(power, slope, shift)


def _fit_line(x: Array, targets: Array) -> tuple[float, float, float]:
    """The loss, slope (at least 0) and shift of a logistic fit, by damped Newton steps."""
    scale = x.std() or 1.0
    design = np.stack([x / scale, np.ones(len(x))])

    def loss(line: Array) -> float:
        logits = line @ design
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return float(softplus.sum() - targets @ logits)

    flat = line = np.array([0.0, np.log(targets.mean() / (1 - targets.mean()))])
    best = loss(line)
    for _ in range(50):
        chances = sigmoid(line @ design)
        curvature = (design * (chances * (1 - chances))) @ design.T + 1e-6 * np.eye(2)
        step = np.linalg.solve(curvature, design @ (targets - chances))
        while (tried := loss(line + step)) > best + 1e-9:
            step /= 2
        line, best, gain = line + step, tried, best - tried
        if gain < 1e-3:
            break
    line = line if line[0] >= 0 else flat
    return loss(line), float(line[0] / scale), float(line[1])
