"""The solvers hold their matrix and dense weights in memory. This says beforehand what fits."""

import os
from pathlib import Path

from pipeline_lib.core.counts import Dataset
from pipeline_lib.errors import UserError
from pipeline_lib.features.selection import Selection
from pipeline_lib.settings.models import NaiveBayes, Nbsvm
from pipeline_lib.settings.recipes import Recipe

# A value and its index, twice while blocks are joined, and liblinear's own copy.
BYTES_PER_VALUE = 40
# float32 as it is learned and saved, and float64 for scoring.
BYTES_PER_WEIGHT = 16
MOST_VALUES = 2**31 - 1
"""liblinear counts in 32 bits."""


def fits_at_once(dataset: Dataset, selection: Selection, recipe: Recipe) -> int:
    """How many of a recipe's fits the memory holds side by side; an error if not even one."""
    split, model, dimensions = dataset.split, recipe.model, dataset.dimensions
    documents, classes = split.facts["n_train"], max(len(split.classes), 1)
    features = len(selection.columns) + dimensions
    values = int(selection.df.sum(dtype=int)) + documents * (dimensions + 2)
    weights = features * classes * (2 if isinstance(model, Nbsvm) else 1)
    if isinstance(model, NaiveBayes):
        # It streams, and its weights are sparse unless each label has a model of its own.
        values, weights = 0, weights if split.kind == "multi" else 0
    dim = min(recipe.reduce.dim, documents, features) if recipe.reduce else 0
    needs = {
        f"The training matrix has {values:,} values. Shrink it with `select` (a `score` and a "
        "lower `keep`), a higher `min_df` or a lower `max_n`, or use Naive Bayes, which streams.":
            values * BYTES_PER_VALUE,
        f"There is a weight for each of {features:,} features and {classes:,} classes. Limit them "
        "with `select: {score: df, max_weights: 30000000}`, or a lower `select.keep`.":
            weights * BYTES_PER_WEIGHT,
        f"There are {dim:,} components of {features:,} features and {documents:,} documents. "
        "Lower `reduce.dim`, or `select.keep`.":
            dim * (features * BYTES_PER_WEIGHT + documents * BYTES_PER_VALUE),
    }  # fmt: skip
    needed, limit = sum(needs.values()), memory_limit()
    if values > MOST_VALUES:
        raise UserError(f"{model.method} takes at most {MOST_VALUES:,} values. {next(iter(needs))}")
    if needed > limit:
        raise UserError(
            f"Training {model.method} would need about {needed / 1e9:,.1f} GB of memory, and there "
            f"are {limit / 1e9:,.1f} GB. {max(needs, key=needs.__getitem__)}"
        )
    return limit // max(needed, 1)


def memory_limit() -> int:
    """In bytes: the machine's memory, or less where a container or a cluster's job limits it."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else []:
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in (group, *group.parents):
            for name in (f"{folder}/memory.max", f"memory/{folder}/memory.limit_in_bytes"):
                file = Path("/sys/fs/cgroup", name)
                if os.access(file, os.R_OK) and (text := file.read_text().strip()).isdigit():
                    limits.append(int(text))
    return min(limits)
