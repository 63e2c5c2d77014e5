"""Divides documents into a training set, its folds and a test set.

Identical texts move together. Beyond that the draw depends on the rows' order, labels and the seed,
never on what a text says.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pipeline_lib.core.split import TEST, UNLABELLED, UNLABELLED_TEST, Kind
from pipeline_lib.errors import UserError, list_some
from pipeline_lib.settings.corpus import Split

SIDES = {"train": False, "training": False, "test": True, "testing": True}
VALUE_BINS = 10
SMALL_CLASS = 5
# Below this many documents, a label each is more likely a toy than a mistake.
MANY_DOCUMENTS = 50

labelled = pl.col("labels").list.len() > 0
training = pl.col("fold") >= 0


def write_split(entries: Sequence[Path], settings: Split, numeric: bool, entry: Path) -> None:
    accounts = [json.loads((source / "reading.json").read_bytes()) for source in entries]
    for account in accounts:
        if account["label_problem"]:
            raise UserError(account["label_problem"])
    several = any(account["multi_label"] for account in accounts)
    kind: Kind = "number" if numeric else "multi" if several else "single"
    columns = ["id", "labels", "side", "digest"]
    paths = [source / "documents.parquet" for source in entries]
    documents = pl.scan_parquet(paths, glob=False).select(columns).collect()
    if not numeric and accounts[0].get("label_case") == "check":
        names = documents["labels"].explode().drop_nulls().unique(maintain_order=True)
        if problem := case_problem(names):
            raise UserError(problem)
    table, facts = split_documents(documents, settings, kind)
    table.write_parquet(entry / "split.parquet", compression="lz4", statistics=False)
    facts["notes"] = [note for account in accounts for note in account["notes"]] + _notes(facts)
    facts["notes"] += _repeated_ids(documents["id"])
    (entry / "split.json").write_text(json.dumps(facts))


def case_problem(labels: Iterable[str]) -> str | None:
    """A message about distinct labels that differ only in case."""
    spellings: dict[str, list[str]] = {}
    for label in labels:
        spellings.setdefault(label.lower(), []).append(label)
    if not (alike := [label for group in spellings.values() if len(group) > 1 for label in group]):
        return None
    return (
        f"The labels {list_some(alike)} differ only in case. Set `corpus.label_case: merge` to "
        "lower-case all labels, or `corpus.label_case: keep` if they are different classes."
    )


def _repeated_ids(ids: pl.Series) -> list[str]:
    # Comparing hashes first spares a table of millions of strings.
    if ids.hash().n_unique() == len(ids):
        return []
    again = ids.filter(~ids.is_first_distinct())
    shown = list_some(again.unique(maintain_order=True), 3)
    return [
        f"Documents with the id of an earlier one: {len(again):,} ({shown}). "
        "All are kept; leave out `corpus.id` for ids that name the file and row."
    ]


def split_documents(
    documents: pl.DataFrame, settings: Split, kind: Kind
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Each document's id, labels, fold and target, and the facts about the split."""
    documents = documents.with_row_index("row")
    _check_labels(documents, kind)
    documents = documents.with_columns(test=_given_sides(documents, settings))
    if documents["test"].is_null().all():
        drawn = _draw_test(_groups(documents.filter(labelled), kind, settings.seed), settings.test)
        documents = documents.with_columns(test=pl.col("digest").is_in(drawn.implode()))
    groups = _groups(documents.filter(labelled & ~pl.col("test")), kind, settings.seed + 1)
    folds = min(settings.folds, len(groups)) if len(groups) > 1 else 0
    dealt = groups.select("digest", fold=pl.int_range(pl.len()) % max(folds, 1))
    near_test = pl.col("test") | pl.col("digest").is_in(pl.col("digest").filter("test").implode())
    documents = documents.join(dealt, on="digest", how="left", maintain_order="left").with_columns(
        pl.when(labelled & pl.col("test")).then(TEST)
        .when(labelled).then("fold")
        .when(near_test).then(UNLABELLED_TEST)
        .otherwise(UNLABELLED).cast(pl.Int8).alias("fold")
    )  # fmt: skip
    facts: dict[str, Any] = {"kind": kind, "folds": folds} | _describe(documents, kind)
    if kind == "number":
        target = pl.col("labels").cast(pl.List(pl.Float64))
    else:
        names = pl.Enum(facts["classes"] + facts["unseen_classes"])
        target = pl.col("labels").cast(pl.List(names)).to_physical().cast(pl.List(pl.Int32))
    return documents.select("id", "labels", "fold", target=target), facts


def _check_labels(documents: pl.DataFrame, kind: Kind) -> None:
    rows = documents.filter(labelled)
    if documents.is_empty():
        raise UserError("The corpus holds no documents. Check `corpus.path`.")
    if rows.is_empty():
        raise UserError(
            "No document has a label. Check `corpus.label`, take labels from the files' names with "
            "`corpus.label_from: file`, or use `task: embed` or `collocations`."
        )
    if kind == "number":
        value = pl.col("labels").list.first().cast(pl.Float64, strict=False)
        bad = rows.filter(~value.is_finite().fill_null(False) | (pl.col("labels").list.len() > 1))
        if len(bad):
            raise UserError(
                f"`task: regress` needs one number as each label, such as 3.5, but {bad['id'][0]} "
                f"has {list_some(bad['labels'][0])} ({len(bad):,} such documents)."
            )
    elif kind == "single" and len(rows) >= MANY_DOCUMENTS:
        distinct = rows["labels"].list.first().n_unique()
        if distinct > 0.8 * len(rows):
            raise UserError(
                f"The label column has {distinct:,} different values in {len(rows):,} rows, so it "
                "hardly holds classes. Check `corpus.label`; for numbers use `task: regress`."
            )


def _given_sides(documents: pl.DataFrame, settings: Split) -> pl.Series:
    """Whether each document is marked for testing; all null where the corpus does not say."""
    sides = documents["side"]
    if settings.column is None and sides.is_null().all():
        return sides.cast(pl.Null).cast(pl.Boolean)
    test = sides.str.strip_chars().str.to_lowercase().replace_strict(SIDES, default=None)
    if len(unknown := documents.filter(test.is_null() & labelled)):
        if settings.column is None:
            raise UserError(f"{unknown['id'][0]} lies outside the corpus's train and test folders.")
        raise UserError(
            f"`split.column` must hold train or test, but it holds "
            f"{list_some(unknown['side'].fill_null('').unique(maintain_order=True))} "
            f"(first at {unknown['id'][0]})."
        )
    return test.fill_null(False)


def _groups(documents: pl.DataFrame, kind: Kind, seed: int) -> pl.DataFrame:
    """A row per distinct text with its size: by stratum, and in random order within each."""
    groups = documents.select("digest", stratum=_strata(documents, kind))
    groups = groups.group_by("digest", maintain_order=True).agg(pl.first("stratum"), size=pl.len())
    lots = np.random.default_rng(seed).permutation(len(groups))
    return groups.with_columns(lot=lots).sort("stratum", "lot")


def _strata(documents: pl.DataFrame, kind: Kind) -> pl.Series:
    """The class; of several, the rarest; for a number, its decile."""
    first = documents["labels"].list.first()
    if kind == "single":
        return first.rank("dense")
    if kind == "number":
        bins = min(VALUE_BINS, len(documents) // VALUE_BINS + 1)
        return (first.cast(pl.Float64).rank("min").cast(pl.Int64) - 1) * bins // len(documents)
    pairs = documents.select("row", "labels").explode("labels")
    rarity = pairs.with_columns(size=pl.len().over("labels")).sort("row", "size", "labels")
    return rarity.unique("row", keep="first", maintain_order=True)["labels"].rank("dense")


def _draw_test(groups: pl.DataFrame, share: float) -> pl.Series:
    """The digests of the test set. The last text of each stratum always stays in training."""
    size = pl.col("size").cast(pl.Int64)
    # Rounding the running total, not each stratum, keeps the share right with many small classes.
    reached = (size.cum_sum() * share).round()
    bounds = groups.with_columns(
        end=reached, start=((size.cum_sum() - size) * share).round()
    ).with_columns(quota=(pl.last("end") - pl.first("start")).over("stratum"))
    # A text with more copies than the quota would fill the test set alone.
    fitting = bounds.filter(size <= pl.col("quota"), ~pl.col("stratum").is_last_distinct())
    return fitting.filter((size.cum_sum() - size / 2).over("stratum") < pl.col("quota"))["digest"]


def _describe(documents: pl.DataFrame, kind: Kind) -> dict[str, Any]:
    train, test = documents.filter(training), documents.filter(pl.col("fold") == TEST)
    if train.is_empty():
        raise UserError("No labelled document is left for training. Check `split`.")
    sizes, test_sizes = (
        {}
        if kind == "number"
        else dict(side["labels"].explode().value_counts().sort("labels").rows())
        for side in (train, test)
    )
    if kind != "number" and len(sizes) < 2:
        raise UserError(
            f"Every training document has the one class {list_some(sizes)}, and a classifier needs "
            "at least two. Check `corpus.label`."
        )
    repeated = documents.filter(labelled).filter(pl.col("digest").is_duplicated())
    variants = repeated.group_by("digest").agg(pl.col("labels").list.sort().n_unique())
    return {
        "classes": list(sizes),
        "unseen_classes": [name for name in test_sizes if name not in sizes],
        "train_sizes": sizes,
        "test_sizes": test_sizes,
        "documents": len(documents),
        "n_train": len(train),
        "n_test": len(test),
        "n_unlabelled": len(documents) - len(train) - len(test),
        "duplicates": len(repeated) - len(variants),
        "leaked_duplicates": test["digest"].is_in(train["digest"].implode()).sum(),
        "conflicting_texts": (variants["labels"] > 1).sum(),
    }


def _notes(facts: dict[str, Any]) -> list[str]:
    """What a reader of the scores should know."""
    small = [name for name, size in facts["train_sizes"].items() if size < SMALL_CLASS]
    notes = []
    if leaked := facts["leaked_duplicates"]:
        notes.append(
            f"Test documents that also occur in training, flattering the scores: {leaked:,}."
        )
    if conflicting := facts["conflicting_texts"]:
        notes.append(f"Texts that occur more than once with different labels: {conflicting:,}.")
    if small:
        notes.append(f"Classes with under {SMALL_CLASS} training documents: {list_some(small)}.")
    if unseen := facts["unseen_classes"]:
        notes.append(f"Classes that only the test set has: {list_some(unseen)}.")
    if not facts["n_test"]:
        notes.append("There are no test documents, so there are no test scores.")
    return notes
