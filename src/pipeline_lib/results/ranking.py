"""Chooses the best run of each experiment and of all. The test set has no say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline_lib.cache.entries import read_json
from pipeline_lib.core.arrays import Array, read_columns
from pipeline_lib.errors import UserError
from pipeline_lib.settings.recipes import PlannedRun

DEFAULT_METRICS = {"single": "accuracy", "multi": "micro_f1", "number": "r2"}
TEST_COLUMNS = (
    "accuracy", "micro_f1", "macro_f1", "precision_at_1", "precision_at_3", "precision_at_5",
    "r2", "rmse", "mae",
)  # fmt: skip


@dataclass(frozen=True)
class Scored:
    planned: PlannedRun
    metrics: dict[str, Any]
    """The run's `metrics.json`. An unsupervised run gives `columns` and `score` in it."""
    columns: dict[str, Any]
    """Its part of the leaderboard."""
    score: float | None
    """What it is chosen by; higher is better."""

    def draws(self, side: str) -> Array | None:
        """The chosen metric on `cv` or `test`: its value, then its bootstrap resamples."""
        if not self.metrics.get(side):
            return None
        name, sign = _signed(self.columns["metric"])
        return sign * read_columns(self.planned.folder / f"draws-{side}.parquet", name)[0]


def score_run(planned: PlannedRun) -> Scored:
    metrics = read_json(planned.folder / "metrics.json")
    if not planned.run.settings.supervised:
        return Scored(planned, metrics, metrics["columns"], metrics.get("score"))
    split = read_json(planned.sources["split"][0] / "split.json")
    metric = planned.run.settings.metric or DEFAULT_METRICS[split["kind"]]
    name, sign = _signed(metric)
    if name not in metrics["baseline"]:
        raise UserError(f"`metric: {metric}` needs several labels per document.")
    columns = {"n_train": split["n_train"], "n_test": split["n_test"]}
    columns |= {"n_features": metrics["n_features"], "metric": metric}
    for side in ("cv", "test"):
        scores = metrics[side]
        low, high = (
            sorted(sign * end for end in scores["intervals"][name]) if scores else [None] * 2
        )
        columns[f"{side}_score"] = scores and sign * scores[name]
        columns |= {f"{side}_low": low, f"{side}_high": high}
    columns["baseline"] = sign * metrics["baseline"][name]
    for key in TEST_COLUMNS:
        if key in metrics["baseline"]:
            columns[f"test_{key}"] = metrics["test"] and metrics["test"][key]
    return Scored(planned, metrics, columns, columns["cv_score"])


def choose_best(runs: Sequence[Scored]) -> tuple[Scored, bool]:
    """The first of the runs with the highest score, and whether there was a score to choose by."""
    scores = {place: run.score for place, run in enumerate(runs) if run.score is not None}
    return runs[max(scores, key=scores.__getitem__, default=0)], bool(scores)


def choose_overall(winners: Sequence[Scored]) -> Scored | None:
    """The best supervised run among those that answer the same question as the first."""
    supervised = [run for run in winners if run.planned.run.settings.supervised]
    rivals = [run for run in supervised if _question(run) == _question(supervised[0])]
    return choose_best(rivals)[0] if rivals else None


def paired_p_value(run: Scored, best: Scored, side: str) -> float | None:
    """A two-sided paired bootstrap test of the difference, where both saw the same documents."""
    if run is best or run.planned.sources.get("split") != best.planned.sources.get("split"):
        return None
    own, other = run.draws(side), best.draws(side)
    if own is None or other is None or run.columns["metric"] != best.columns["metric"]:
        return None
    gaps = (other - own)[1:]
    rarer = min((gaps <= 1e-12).sum(), (gaps >= -1e-12).sum())
    return min(1.0, float(2 * (rarer + 1) / (len(gaps) + 1)))


def _question(run: Scored) -> tuple[Any, ...]:
    corpus = run.planned.run.settings.corpus
    return corpus.path, corpus.label, run.columns["metric"]


def _signed(metric: str) -> tuple[str, int]:
    return metric.removeprefix("neg_"), -1 if metric.startswith("neg_") else 1
