"""Metrics with 95% intervals.

Every metric is a function of sums over documents. Documents are dealt into buckets and the buckets
resampled, so a bootstrap costs the same for any corpus. Every run over one set of documents sees
the same resamples, which makes the difference between two runs a paired one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.split import Kind

BUCKETS = 500
RESAMPLES = 1000
RANKS = (1, 3, 5)
Z_95 = 1.959964

Draws = dict[str, Array]
"""For each metric: its value, then its value in each resample."""


@dataclass(frozen=True)
class Judge:
    """Scores predictions against the true labels of one set of documents."""

    targets: csr_array
    kind: Kind

    def measure(self, predicted: csr_array, scores: Array | None = None) -> Draws:
        """`scores`, documents by classes, add precision at k for several labels."""
        if self.kind == "number":
            return self._measure_numbers(predicted.toarray()[:, 0])
        predicted = self._widen(predicted)
        hits, said = self._sums(self.targets.multiply(predicted)), self._sums(predicted)
        true = self._true_sums
        # As in scikit-learn, a macro average is over the classes that are true or predicted.
        classes = np.maximum(np.count_nonzero(true + said, axis=1), 1)
        draws = {"accuracy": self._means(np.diff((predicted != self.targets).indptr) == 0)}
        pooled = _rates(hits.sum(axis=1), said.sum(axis=1), true.sum(axis=1))
        draws |= {f"micro_{name}": values for name, values in pooled.items()}
        for name, values in _rates(hits, said, true).items():
            draws[f"macro_{name}"] = values.sum(axis=1) / classes
        if self.kind == "multi" and scores is not None:
            draws |= self._precision_at_k(scores)
        return draws

    def summarize(self, draws: Draws) -> dict[str, Any]:
        """Each metric's value, and its interval under `intervals`."""
        values = {name: float(series[0]) for name, series in draws.items()}
        bounds = np.percentile(np.stack(list(draws.values()))[:, 1:], [2.5, 97.5], axis=1)
        intervals = dict(zip(draws, bounds.T.tolist(), strict=True))
        if "accuracy" in values:
            intervals["accuracy"] = wilson(values["accuracy"], self.targets.shape[0])
        return values | {"intervals": intervals}

    def per_class(self, predicted: csr_array, names: list[str]) -> dict[str, Any]:
        """Each class's scores; for one label, the cells of the confusion matrix that are not 0."""
        predicted = self._widen(predicted)
        true = self.targets.sum(axis=0)
        rates = _rates(self.targets.multiply(predicted).sum(axis=0), predicted.sum(axis=0), true)
        facts: dict[str, Any] = {
            "per_class": {
                name: {rate: float(values[number]) for rate, values in rates.items()}
                | {"support": int(true[number])}
                for number, name in enumerate(names)
            }
        }
        if self.kind == "single":
            cells = (self.targets.T @ predicted).tocsr().sorted_indices().tocoo()
            facts["confusion"] = [
                {"label": names[row], "predicted": names[column], "count": int(count)}
                for row, column, count in zip(cells.row, cells.col, cells.data, strict=True)
            ]
        return facts

    def _measure_numbers(self, predicted: Array) -> Draws:
        values = self.targets.toarray()[:, 0]
        centred = values - values.mean()
        squared = self._means((predicted - values) ** 2)
        variance = self._means(centred**2) - self._means(centred) ** 2
        varies = variance > 1e-20 * (values**2).mean() + 1e-12 * (centred**2).mean()
        explained = _ratio(variance - squared, np.where(varies, variance, 0))
        absolute = self._means(np.abs(predicted - values))
        return {"r2": explained, "rmse": np.sqrt(squared), "mae": absolute}

    def _precision_at_k(self, scores: Array) -> Draws:
        rows = np.arange(len(scores))
        scores, found, draws = scores.copy(), np.zeros(len(scores)), {}
        for rank in range(1, max(RANKS) + 1):
            if rank <= scores.shape[1]:
                best = scores.argmax(axis=1)
                found += self.targets[rows, best] * (scores[rows, best] > -np.inf)
                scores[rows, best] = -np.inf
            if rank in RANKS:
                draws[f"precision_at_{rank}"] = self._means(found / rank)
        return draws

    def _widen(self, predicted: csr_array) -> csr_array:
        """Adds the classes that only the test set has."""
        return csr_array((predicted.data, predicted.indices, predicted.indptr), self.targets.shape)

    def _sums(self, values: Any) -> Array:
        buckets, resamples = self._bootstrap
        sums = buckets @ values
        return np.asarray(resamples @ (sums if isinstance(sums, np.ndarray) else sums.toarray()))

    def _means(self, values: Array) -> Array:
        return self._sums(values.astype(np.float64)) / self._sizes

    @cached_property
    def _true_sums(self) -> Array:
        return self._sums(self.targets)

    @cached_property
    def _sizes(self) -> Array:
        return self._sums(np.ones(self.targets.shape[0]))

    @cached_property
    def _bootstrap(self) -> tuple[csr_array, Array]:
        """Buckets by documents, and how often each resample draws each bucket: the first, once."""
        random, count = np.random.default_rng(0), self.targets.shape[0]
        size = min(BUCKETS, count)
        dealt = (np.ones(count), random.permutation(count) % size, np.arange(count + 1))
        picks = random.integers(size, size=(RESAMPLES, size)) + size * np.arange(RESAMPLES)[:, None]
        resamples = np.bincount(picks.ravel(), minlength=RESAMPLES * size).reshape(RESAMPLES, size)
        return csr_array(dealt, (count, size)).T.tocsr(), np.vstack([np.ones(size), resamples])


def wilson(share: float, count: int) -> list[float]:
    """Wilson's interval, which unlike a bootstrap stays honest for a flawless small sample."""
    pull = Z_95**2 / count
    reach = Z_95 * (share * (1 - share) / count + pull / (4 * count)) ** 0.5
    return [
        max((share + pull / 2 - reach) / (1 + pull), 0),
        min((share + pull / 2 + reach) / (1 + pull), 1),
    ]


def _rates(hits: Array, said: Array, true: Array) -> dict[str, Array]:
    return {
        "precision": _ratio(hits, said),
        "recall": _ratio(hits, true),
        "f1": _ratio(2 * hits, said + true),
    }


def _ratio(top: Array, bottom: Array) -> Array:
    return np.asarray(np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0))
