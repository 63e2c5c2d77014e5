"""The best supervised run: its scores, its classes, and how far its confidence can be trusted."""

from typing import Any

import numpy as np
import polars as pl

from pipeline_lib.report.published import Published

MOST_CLASSES = 1000
MATRIX_CLASSES = 24
CONFUSIONS = 8
TERMS = 8
SCATTER_POINTS = 1500

wrong = pl.col("label") != pl.col("predicted")


def describe_model(run: Published, text: bool) -> dict[str, Any]:
    """Details come from the test set, or without one from cross-validation."""
    metrics, kind = run.scored.metrics, run.split["kind"]
    side = "test" if metrics["test"] else "cv" if metrics["cv"] else None
    scores = metrics[side] if side else {}
    terms = _telling_terms(run, kind) if text else {}
    facts: dict[str, Any] = run.names | run.scored.columns
    facts |= {"kind": kind, "side": side, "scores": scores, "folds": run.split["folds"]}
    facts |= {"always": metrics["baseline"]["always"], "calibrated": metrics["calibrated"]}
    facts["stemmed"] = run.scored.planned.mapping.normalize == "stem"
    facts |= dict.fromkeys(["matrix", "confusions", "coverage", "scatter", "mistakes"])
    if kind == "number":
        facts["terms"] = terms
    else:
        facts |= _classes(run.split["train_sizes"], scores.get("per_class", {}), terms)
    if "confusion" in scores:
        facts |= _confusion(scores["confusion"], scores["per_class"])
    if side == "test":
        tested = run.table("predictions").with_row_index("place")
        if kind == "multi":
            tested = tested.with_columns(pl.col("label", "predicted").list.sort())
        if kind == "number":
            facts["scatter"] = _scatter(tested, run.split["n_test"])
        else:
            facts["coverage"] = coverage_curve(tested)
        if text:
            # It loads the compiled tokenizer, which other pages need not wait for.
            from pipeline_lib.report.mistakes import describe_mistakes

            facts["mistakes"] = describe_mistakes(run, tested.filter(wrong))
    return facts


def _classes(
    sizes: dict[str, int], per_class: dict[str, Any], terms: dict[str, list[str]]
) -> dict[str, Any]:
    names = sorted(sizes | per_class, key=lambda name: -sizes.get(name, 0))
    unscored = dict.fromkeys(["precision", "recall", "f1"]) | {"support": 0}
    rows = [
        {"name": name, "train": sizes.get(name, 0), "terms": terms.get(name, [])}
        | (per_class[name] if per_class.get(name, unscored)["support"] else unscored)
        for name in names[:MOST_CLASSES]
    ]
    return {"classes": rows, "n_classes": len(names)}


def _telling_terms(run: Published, kind: str) -> dict[str, list[str]]:
    """For each class, or each direction of a number, the features that go with it the most."""
    if not run.settings.features.counted:
        return {}
    features, strength = run.table("features"), pl.col("correlation")
    if run.settings.features.words:
        features = features.filter(group="words")
    if kind == "number":
        direction = pl.when(strength > 0).then(pl.lit("higher")).otherwise(pl.lit("lower"))
        features = features.with_columns(direction.alias("class"), strength.abs())
    wanted = TERMS * (3 if kind == "number" else 1)
    top = pl.col("term", "correlation").top_k_by(
        [strength, "term"], 4 * wanted, reverse=[False, True]
    )
    best = features.filter(strength > 0).group_by("class").agg(top)
    table = best.explode("term", "correlation").sort(strength, "term", descending=[True, False])
    lists = table.group_by("class").agg("term").collect()
    return {name: _distinct(terms)[:wanted] for name, terms in lists.iter_rows()}


def _distinct(terms: list[str]) -> list[str]:
    """Drops an n-gram that only adds a word to a stronger term, or takes one from it."""
    kept: list[str] = []
    for term in terms:
        if not any(f" {term} " in f" {other} " or f" {other} " in f" {term} " for other in kept):
            kept.append(term)
    return kept


def _confusion(cells: list[dict[str, Any]], per_class: dict[str, Any]) -> dict[str, Any]:
    largest = sorted(per_class, key=lambda name: -per_class[name]["support"])
    names = sorted(largest if len(largest) <= MATRIX_CLASSES else largest[: MATRIX_CLASSES // 2])
    count = {(cell["label"], cell["predicted"]): cell["count"] for cell in cells}
    rows = [
        {
            "name": label,
            "support": per_class[label]["support"],
            "counts": [count.get((label, name), 0) for name in names],
        }
        for label in names
    ]
    confused = [cell for cell in cells if cell["label"] != cell["predicted"]]
    confused.sort(key=lambda cell: -cell["count"])
    return {"matrix": rows, "confusions": confused[:CONFUSIONS]}


def coverage_curve(tested: pl.LazyFrame) -> list[dict[str, float]]:
    """The accuracy on the documents at or above each of some levels of confidence."""
    levels = tested.group_by("confidence").agg(size=pl.len(), right=(~wrong).sum())
    table = levels.sort("confidence", descending=True).collect()
    kept, right = table["size"].to_numpy().cumsum(), table["right"].to_numpy().cumsum()
    return [
        {
            "share": float(kept[at] / kept[-1]),
            "accuracy": float(right[at] / kept[at]),
            "confidence": table["confidence"][int(at)],
        }
        for at in np.unique(kept.searchsorted(np.linspace(0.05, 1, 96) * kept[-1]))
    ]


def _scatter(tested: pl.LazyFrame, count: int) -> list[tuple[float, ...]]:
    sample = tested.gather_every(count // SCATTER_POINTS + 1)
    return sample.select(pl.col("label", "predicted").round_sig_figs(4)).collect().rows()
