"""One fit: a training set with its own features and weights, and its held-out documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.counts import Batch, Dataset
from pipeline_lib.core.linear import Linear
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.split import TEST
from pipeline_lib.core.sums import sum_by_group
from pipeline_lib.features.selection import Selection
from pipeline_lib.features.weighting import Weighting
from pipeline_lib.models.decisions import condense
from pipeline_lib.models.naive_bayes import ClassSums, fit_naive_bayes, fit_naive_bayes_per_label
from pipeline_lib.settings.models import Lasso, NaiveBayes, Ridge
from pipeline_lib.settings.recipes import Recipe

SCORES_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Fit:
    dataset: Dataset
    held_out: int
    selection: Selection
    recipe: Recipe
    """Gives the weights. Recipes that differ only in their model share a fit."""
    again: bool
    """Whether other fits will read the dataset too."""

    @cached_property
    def training(self) -> Array:
        split = self.dataset.split
        return np.asarray(split.training & (split.fold != self.held_out))

    @cached_property
    def held(self) -> Array:
        """The final fit labels every document outside training, unlabelled ones too."""
        split = self.dataset.split
        return np.asarray(~split.training if self.held_out == TEST else split.fold == self.held_out)

    @cached_property
    def weighting(self) -> Weighting:
        lengths = self.dataset.lengths[self.training]
        df = tuple(group.df for group in self._groups)
        mean_length = float(lengths.mean()) or 1.0
        return Weighting(
            self.recipe.weights, df, len(lengths), mean_length, self.recipe.vector_scale
        )

    def learn(self, recipe: Recipe) -> tuple[Linear, list[str]]:
        """The recipe's model, and notes on settings that had to be lowered."""
        kind, settings = self.dataset.split.kind, recipe.model
        if isinstance(settings, NaiveBayes):
            fit = fit_naive_bayes if kind == "single" else fit_naive_bayes_per_label
            return fit(self._class_sums, settings), []
        # scikit-learn takes longer to import than Naive Bayes takes to train.
        from pipeline_lib.models import solvers

        rows = vstack([rows for _, rows in self.rows(self.training)], format="csr")
        targets = self._targets[np.flatnonzero(self.training)]
        projection = None
        if recipe.reduce:
            from pipeline_lib.models.reduction import fit_projection

            projection = fit_projection(rows, recipe.reduce)
            rows = projection.apply(rows)
        if isinstance(settings, Ridge | Lasso):
            model = solvers.fit_regressor(rows, targets.toarray()[:, 0], settings)
        else:
            model = solvers.fit_classifier(rows, targets, settings, exclusive=kind == "single")
        if not (projection and recipe.reduce):
            return model, []
        asked, got = recipe.reduce.dim, rows.shape[1]
        notes = [f"`reduce.dim` was lowered from {asked:,} to the {got:,} on offer."]
        return projection.absorb(model), notes if got < asked else []

    def score(self, models: Sequence[Linear]) -> tuple[list[Array], Array]:
        """Each model's condensed scores for the held-out documents, and which have no feature."""
        kind, classes = self.dataset.split.kind, len(models[0].bias)
        parts = [[condense(np.empty((0, classes)), kind)] for _ in models]
        empty = [np.empty(0, bool)]
        step = SCORES_AT_ONCE // classes + 1
        for _, rows in self.rows(self.held):
            empty.append(np.diff(rows.indptr) == 0)
            for start in range(0, rows.shape[0], step):
                some = rows if rows.shape[0] <= step else rows[start : start + step]
                for model, scores in zip(models, parts, strict=True):
                    scores.append(condense(model.scores(some), kind))
        return [np.concatenate(scores) for scores in parts], np.concatenate(empty)

    def rows(self, chosen: Array) -> Iterator[tuple[Array, csr_array]]:
        """Streams the weighted features of the documents that a mask marks, with their numbers."""

        def weigh(item: tuple[Array, Batch]) -> tuple[Array, csr_array]:
            documents, batch = item
            counts = tuple(
                matrix if len(group.columns) == matrix.shape[1] else matrix[:, group.columns]
                for matrix, group in zip(batch.counts, self._groups, strict=True)
            )
            return documents, self.weighting.apply(replace(batch, counts=counts))

        return thread_map(weigh, self.dataset.batches(chosen, self.again))

    @cached_property
    def _groups(self) -> list[Selection]:
        return self.selection.by_group(self.dataset.widths)

    @cached_property
    def _targets(self) -> csr_array:
        split = self.dataset.split
        return split.targets[:, : max(len(split.classes), 1)]

    @cached_property
    def _class_sums(self) -> ClassSums:
        members = self._targets
        if self.dataset.split.kind == "multi":
            members = hstack([members, csr_array(np.ones((members.shape[0], 1)))], format="csr")
        blocks = ((members[documents], rows) for documents, rows in self.rows(self.training))
        shape = (members.shape[1], len(self.selection.columns))
        sums = sum_by_group(blocks, shape, np.float64, int(self.selection.df.sum(dtype=np.int64)))
        return ClassSums(sums, self.training @ members)
