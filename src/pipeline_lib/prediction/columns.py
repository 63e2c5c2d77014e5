"""Verdicts as the columns that users read."""

import pyarrow as pa

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.models.decisions import Decision, Verdicts


def verdict_columns(verdicts: Verdicts, decision: Decision) -> dict[str, pa.Array]:
    """`predicted` is a label, a list of labels or a number. A number has no `confidence`."""
    labels = verdicts.labels
    if decision.kind == "number":
        values = pa.array(labels.toarray()[:, 0])
        return {"predicted": values, "confidence": pa.nulls(len(values), pa.float64())}
    predicted = as_strings(decision.classes).take(labels.indices)
    if decision.kind == "multi":
        predicted = pa.LargeListArray.from_arrays(labels.indptr.astype("int64"), predicted)
    return {"predicted": predicted, "confidence": pa.array(verdicts.confidence)}
