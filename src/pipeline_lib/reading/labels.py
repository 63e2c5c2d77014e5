"""The corpus's labels as numbers, checked for the mistakes that a label column often holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_lib.core.arrays import Array, Strings, offsets_of, positions_in
from pipeline_lib.core.split import Kind
from pipeline_lib.errors import UserError, list_some

NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$"
VALUE_BINS = 10
# Below this many documents, a label each is more likely a toy than a mistake.
MANY_DOCUMENTS = 50


@dataclass(frozen=True)
class Labels:
    kind: Kind
    names: Strings
    """The distinct labels, sorted."""
    codes: Array
    """Every document's labels in turn, as places in `names`."""
    sizes: Array
    """How many labels each document has."""

    @cached_property
    def offsets(self) -> Array:
        return offsets_of(self.sizes)

    @cached_property
    def values(self) -> Array:
        """The number that each name stands for."""
        return np.asarray(self.names.cast(pa.float64()))

    def tally(self, documents: Array) -> Array:
        """How many of the documents that a mask marks have each label."""
        return np.bincount(self.codes[documents.repeat(self.sizes)], minlength=len(self.names))

    def strata(self, documents: Array) -> Array:
        """For each marked document its class; of several, the rarest; for a number, its decile."""
        codes = self.codes[documents.repeat(self.sizes)]
        if self.kind == "number":
            values = self.values[codes]
            bins = min(VALUE_BINS, len(values) // VALUE_BINS + 1)
            return np.sort(values).searchsorted(values) * bins // max(len(values), 1)
        if self.kind == "single":
            return codes
        by_rarity = np.argsort(self.tally(documents), kind="stable")
        starts = offsets_of(self.sizes[documents])[:-1]
        return by_rarity[np.minimum.reduceat(np.argsort(by_rarity)[codes], starts)]


def number_labels(lists: pa.ChunkedArray, kind: Kind, id_of: Callable[[int], str]) -> Labels:
    """`id_of` names a document by its number, for a message."""
    flat = pc.list_flatten(lists)
    if len(lists) == 0:
        raise UserError("The corpus holds no documents. Check `corpus.path`.")
    if len(flat) == 0:
        raise UserError(
            "No document has a label. Check `corpus.label`, take labels from the files' names with "
            "`corpus.label_from: file`, or use `task: embed` or `collocations`."
        )
    names = flat.unique().sort()
    if kind == "single" and len(flat) >= MANY_DOCUMENTS and len(names) > 0.8 * len(flat):
        raise UserError(
            f"The label column has {len(names):,} different values in {len(flat):,} rows, so it "
            "hardly holds classes. Check `corpus.label`; for numbers use `task: regress`."
        )
    sizes = np.asarray(pc.list_value_length(lists), np.int32)
    labels = Labels(kind, names, positions_in(flat, names), sizes)
    if kind == "number":
        bad = sizes > 1
        numeric = np.asarray(pc.match_substring_regex(names, NUMBER))
        bad[np.arange(len(sizes)).repeat(sizes)[~numeric[labels.codes]]] = True
        if bad.any():
            first = int(bad.argmax())
            raise UserError(
                f"`task: regress` needs one number as each label, such as 3.5, but {id_of(first)} "
                f"has {list_some(lists[first].as_py())} ({bad.sum():,} such documents)."
            )
    return labels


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
