"""The published folder of one supervised run."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pipeline_lib.cache.entries import link, read_json
from pipeline_lib.cache.jobs import plain
from pipeline_lib.core.arrays import Array, count_rows, read_table
from pipeline_lib.core.ngrams import Ngrams
from pipeline_lib.core.split import TEST
from pipeline_lib.prediction.manifest import write_manifest
from pipeline_lib.settings.recipes import PlannedRun

READING = (
    "text", "id", "sheet", "header", "separator", "quote", "check_rows", "encoding",
    "encoding_errors", "strip_html", "max_document_mb", "max_unpacked_gb",
)  # fmt: skip
"""The corpus's settings that a model keeps, to read new files by. None of them names a place."""


def export_supervised(planned: PlannedRun, metrics: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Writes the model, features, predictions and counts. Returns the body of `metrics.json`."""
    entries = {role: folders[0] for role, folders in planned.sources.items()}
    split = read_json(entries["split"] / "split.json")
    groups = {name: entries[name] for name in planned.run.settings.features.counted}
    selected = pl.DataFrame(read_table(entries["select"] / f"{metrics['filter']}-final.parquet"))
    features = _name_features(selected, groups, split["classes"])
    accounts = [read_json(source / "reading.json") for source in planned.sources["documents"]]
    formats = {end: kind for account in accounts for end, kind in account["formats"].items()}
    _write_model(planned, features, formats, entries, folder / "model")
    ranked = features.drop("column")
    if "score" in ranked.columns:
        ranked = ranked.sort("score", descending=True, maintain_order=True)
    ranked.write_parquet(folder / "features.parquet", compression="lz4")
    _write_predictions(planned.folder, entries["split"], split["kind"], folder)
    link(entries["split"] / "split.parquet", folder / "counts" / "documents.parquet")
    for name, entry in groups.items():
        prefix = "" if name == "words" else f"{name}_"
        for file in ("counts.parquet", "terms.parquet"):
            link(entry / file, folder / "counts" / f"{prefix}{file}")
    read = {
        key: sum(account[key] for account in accounts)
        for key, value in accounts[0].items()
        if type(value) is int
    }
    steps = read_json(entries["terms"] / "steps.json")
    corpus = read | {key: split[key] for key in split if key != "notes"}
    # The order is the one in which a person reads `metrics.json`.
    scores = {key: metrics[key] for key in ("notes", "test", "cv")}
    return scores | {"corpus": corpus, "steps": steps}


def _name_features(
    selected: pl.DataFrame, groups: dict[str, Path], classes: list[str]
) -> pl.DataFrame:
    """The kept features in the model's order, `column` being each one's place in its group."""
    parts = [pl.DataFrame(schema={"group": pl.String, "term": pl.String, **selected.schema})]
    first = 0
    for name, entry in groups.items():
        width = count_rows(entry / "terms.parquet")
        own = selected.with_columns(pl.col("column") - first)
        own = own.filter(pl.col("column").is_between(0, width - 1))
        terms = read_table(entry / "terms.parquet", "term")[0].take(own["column"].to_numpy())
        parts.append(own.select(pl.lit(name).alias("group"), pl.Series("term", terms), pl.all()))
        first += width
    features = pl.concat(parts)
    if "class" in features.columns:
        features = features.with_columns(pl.Series("class", classes).gather(features["class"]))
    return features


def _write_model(
    planned: PlannedRun,
    features: pl.DataFrame,
    formats: dict[str, str],
    entries: dict[str, Path],
    folder: Path,
) -> None:
    settings = planned.run.settings
    for name in ("weights.parquet", "biases.parquet"):
        link(planned.folder / name, folder / name)
    features.select("group", "term", "df").write_parquet(
        folder / "features.parquet", compression="lz4"
    )
    columns: dict[str, Array] = {
        name: features.filter(group=name)["column"].to_numpy() for name in settings.features.counted
    }
    if "words" in columns:
        Ngrams.load(entries["words"]).restrict(np.asarray(columns["words"])).save(folder)
    if settings.features.vectors:
        link(entries["vectors"] / "vectors.parquet", folder / "vectors.parquet")
    facts = {
        "model": plain(settings.model),
        "reading": {key: plain(getattr(settings.corpus, key)) for key in READING},
        "formats": dict(sorted(formats.items())),
        "scanning": plain(planned.scanning),
        "mapping": read_json(entries["terms"] / "mapping.json"),
        "groups": {name: len(kept) for name, kept in columns.items()},
        "chars": plain(settings.features.chars),
    }
    write_manifest(folder, facts | read_json(planned.folder / "fit.json"))


def _write_predictions(run: Path, split: Path, kind: str, folder: Path) -> None:
    label = pl.col("labels") if kind == "multi" else pl.col("labels").list.first()
    documents = pl.scan_parquet(split / "split.parquet", glob=False).filter(pl.col("fold") < 0)
    table = documents.select(
        "id", "fold", label=label.cast(pl.Float64) if kind == "number" else label
    )
    both = table.collect().hstack(pl.DataFrame(read_table(run / "verdicts.parquet")))
    for name, rows in {
        "predictions": pl.col("fold") == TEST,
        "unlabelled": pl.col("fold") < TEST,
    }.items():
        both.filter(rows).drop("fold").write_parquet(folder / f"{name}.parquet")
