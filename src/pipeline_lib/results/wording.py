"""Runs and scores in plain words, for the terminal and the report alike."""

import dataclasses
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from pipeline_lib.cache.jobs import plain
from pipeline_lib.settings.run import Run, Settings

METRICS = {
    "accuracy": "accuracy",
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "macro_precision": "macro precision",
    "macro_recall": "macro recall",
    "precision_at_1": "precision at 1",
    "precision_at_3": "precision at 3",
    "precision_at_5": "precision at 5",
    "r2": "R²",
    "neg_rmse": "negated RMSE",
    "neg_mae": "negated mean error",
}
METHODS = {
    "multinomial_nb": "Naive Bayes",
    "bernoulli_nb": "Bernoulli Naive Bayes",
    "complement_nb": "Complement Naive Bayes",
    "svm": "Linear SVM",
    "nbsvm": "NBSVM",
    "logistic": "Logistic regression",
    "ridge": "Ridge regression",
    "lasso": "Lasso",
    "svd": "Counts and SVD",
    "skipgram": "Skip-gram",
    "cbow": "CBOW",
    "file": "Vectors from a file",
}
UNBOUNDED = ("r2", "neg_rmse", "neg_mae")


def method_of(settings: Settings) -> str:
    if settings.task == "collocations":
        return "Collocations"
    method = settings.model.method if settings.supervised else settings.vectors.method
    return METHODS.get(method, method)


def show_score(score: float | None, metric: str = "accuracy") -> str:
    if score is None:
        return "–"
    return f"{score:z,.3f}" if metric in UNBOUNDED else f"{100 * score:.1f}%"


def differences(runs: Sequence[Run]) -> list[dict[str, str]]:
    """For each run, the settings that tell it from the others.

    A default value is left out unless a sweep names it. So is the method, which has its own column.
    """
    leaves = [dict(_leaves(run.settings)) for run in runs]
    shown = [{key: _show(value) for key, (value, _) in own.items()} for own in leaves]
    keys = {key for own in shown for key in own}
    differing = {key for key in keys if len({own.get(key) for own in shown}) > 1}
    return [
        {
            key: values[key]
            for key, (_, default) in own.items()
            if key in differing and (key in run.swept or not default) and not _is_method(key, run)
        }
        for run, own, values in zip(runs, leaves, shown, strict=True)
    ]


def _is_method(key: str, run: Run) -> bool:
    return key in ("task", "model.method" if run.settings.supervised else "vectors.method")


def _leaves(block: Any, where: str = "") -> Iterator[tuple[str, tuple[Any, bool]]]:
    """Each dotted key with its value, and whether that is the default."""
    for field in dataclasses.fields(block):
        key, value = where + field.name, getattr(block, field.name)
        if not dataclasses.is_dataclass(value):
            yield key, (value, value == field.default)
            continue
        if field.default is None:
            yield key, ("on", False)
        yield from _leaves(value, f"{key}.")


def _show(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_show, value[:4])) + (", …" if len(value) > 4 else "")
    if isinstance(value, str):
        return os.path.basename(value) if os.path.isabs(value) else value
    return json.dumps(plain(value), ensure_ascii=False)
