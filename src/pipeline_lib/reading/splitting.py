"""The split stage: each document's place and labels, and the facts that bear on the scores."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import Array, positions_in
from pipeline_lib.core.documents import read_documents
from pipeline_lib.core.split import TEST, Kind
from pipeline_lib.errors import UserError, list_some
from pipeline_lib.reading.folds import among, deal
from pipeline_lib.reading.labels import Labels, case_problem, number_labels
from pipeline_lib.settings.corpus import Split

SIDES = {"train": False, "training": False, "test": True, "testing": True}
SMALL_CLASS = 5

Columns = Callable[[str], pa.ChunkedArray]
"""Reads one whole column of the document table. One at a time keeps memory low."""


def write_split(entries: Sequence[Path], settings: Split, numeric: bool, entry: Path) -> None:
    accounts = [json.loads((source / "reading.json").read_bytes()) for source in entries]
    for account in accounts:
        if account["label_problem"]:
            raise UserError(account["label_problem"])
    several = any(account["multi_label"] for account in accounts)
    kind: Kind = "number" if numeric else "multi" if several else "single"

    def column(name: str) -> pa.ChunkedArray:
        return read_documents(entries, name)[0]

    fold, targets, facts = split_documents(column, settings, kind)
    names = facts["classes"] + facts["unseen_classes"]
    if accounts[0]["label_case"] == "check" and (problem := case_problem(names)):
        raise UserError(problem)
    _write_table(entries, fold, targets, entry / "split.parquet")
    facts["notes"] = [note for account in accounts for note in account["notes"]] + _notes(facts)
    if accounts[0]["own_ids"]:
        facts["notes"] += _repeated_ids(column("id"))
    (entry / "split.json").write_text(json.dumps(facts))


def split_documents(
    column: Columns, settings: Split, kind: Kind
) -> tuple[Array, pa.LargeListArray, dict[str, Any]]:
    """Each document's fold and targets, and the facts about the split."""
    labels = number_labels(column("labels"), kind, lambda row: str(column("id")[row]))
    test = _given_sides(column, labels.sizes > 0, settings)
    texts = np.unique(column("digest").to_numpy(), return_inverse=True)[1].astype(np.int32)
    fold, folds = deal(labels, texts, test, settings)
    facts: dict[str, Any] = {"kind": kind, "folds": folds} | _describe(labels, texts, fold)
    if kind == "number":
        target_of = labels.values
    else:
        classes = pa.array(facts["classes"] + facts["unseen_classes"], pa.large_string())
        target_of = positions_in(labels.names, classes)
    return fold, pa.LargeListArray.from_arrays(labels.offsets, target_of[labels.codes]), facts


def _write_table(entries: Sequence[Path], fold: Array, targets: pa.Array, path: Path) -> None:
    writer, first = None, 0
    for source in entries:
        with pq.ParquetFile(source / "documents.parquet") as file:
            for batch in file.iter_batches(1 << 18, columns=["id", "labels"]):
                rows = slice(first, first := first + len(batch))
                table = batch.append_column("fold", pa.array(fold[rows])).append_column(
                    "target", targets[rows]
                )
                writer = writer or pq.ParquetWriter(
                    path, table.schema, use_dictionary=["fold"], write_statistics=False
                )
                writer.write_batch(table)
    assert writer is not None
    writer.close()


def _given_sides(column: Columns, labelled: Array, settings: Split) -> Array | None:
    """Whether each document is marked for testing; None where the corpus does not say."""
    sides = column("side")
    if settings.column is None and sides.null_count == len(sides):
        return None
    spellings = sides.unique()
    written = [side or "" for side in spellings.to_pylist()]
    places = positions_in(sides, spellings)
    marks = np.array([SIDES.get(side.strip().lower(), -1) for side in written], np.int8)[places]
    if (unknown := labelled & (marks < 0)).any():
        first = column("id")[int(unknown.argmax())]
        if settings.column is None:
            raise UserError(f"{first} lies outside the corpus's train and test folders.")
        found = list_some(written[place] for place in np.unique(places[unknown]))
        raise UserError(
            f"`split.column` must hold train or test, but it holds {found} (first at {first})."
        )
    return np.asarray(marks == 1)


def _describe(labels: Labels, texts: Array, fold: Array) -> dict[str, Any]:
    train, test = fold >= 0, fold == TEST
    if not train.any():
        raise UserError("No labelled document is left for training. Check `split`.")
    names = [] if labels.kind == "number" else labels.names.to_pylist()
    sizes, test_sizes = (
        {name: int(size) for name, size in zip(names, labels.tally(side), strict=False) if size}
        for side in (train, test)
    )
    if names and len(sizes) < 2:
        raise UserError(
            f"Every training document has the one class {list_some(sizes)}, and a classifier needs "
            "at least two. Check `corpus.label`."
        )
    copies = np.bincount(texts[train | test], minlength=len(texts))
    return {
        "classes": list(sizes),
        "unseen_classes": [name for name in test_sizes if name not in sizes],
        "train_sizes": sizes,
        "test_sizes": test_sizes,
        "documents": len(fold),
        "n_train": int(train.sum()),
        "n_test": int(test.sum()),
        "n_unlabelled": int((fold < TEST).sum()),
        "duplicates": int(copies.sum() - np.count_nonzero(copies)),
        "leaked_duplicates": int((test & among(texts, texts[train])).sum()),
        "conflicting_texts": _count_conflicts(labels, texts, copies),
    }


def _count_conflicts(labels: Labels, texts: Array, copies: Array) -> int:
    """The texts that have some label in one copy but not in another."""
    owners = texts.repeat(labels.sizes)
    repeated = copies[owners] > 1
    pairs = owners[repeated].astype(np.int64) << 32 | labels.codes[repeated]
    pairs, times = np.unique(pairs, return_counts=True)
    return int(np.count_nonzero(np.bincount(pairs[times != copies[pairs >> 32]] >> 32)))


def _repeated_ids(ids: pa.ChunkedArray) -> list[str]:
    counts = pc.value_counts(ids)
    if len(counts) == len(ids):
        return []
    again = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    return [
        f"Documents with the id of an earlier one: {len(ids) - len(counts):,} "
        f"({list_some(again.to_pylist(), 3)}). "
        "All are kept; leave out `corpus.id` for ids that name the file and row."
    ]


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
