"""The terms that decided each document. A model is linear, so their shares add up exactly."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array

from pipeline_lib.core.arrays import Array, Strings, as_strings, look_up, positions_in, sum_pieces
from pipeline_lib.core.linear import Linear
from pipeline_lib.features.words import bag_matrix
from pipeline_lib.models.decisions import condense
from pipeline_lib.prediction.model import Analysis, Model


def deciding_terms(
    model: Model, texts: Sequence[str] | Strings, top: int
) -> list[list[tuple[str, float]]]:
    """For each text, up to `top` terms with their contributions, the weightiest first.

    A contribution is what the term adds to the predicted class's lead over the runner-up; with
    several labels, to the predicted labels' scores. Only positive ones are given. For a number it
    is what the term adds to the prediction, of either sign.
    """
    table = explain(model, model.analyse(as_strings(texts)), top)
    return [list(zip(terms, shares, strict=True)) for terms, shares in table.iter_rows()]


def explain(model: Model, analysis: Analysis, top: int) -> pl.DataFrame:
    """`deciding_terms` as two list columns, `terms` and `contributions`."""
    rows, counted = analysis.features, len(model.feature_names)
    pulls = _pulls(model, analysis)
    documents = np.arange(rows.shape[0]).repeat(np.diff(rows.indptr))
    own = rows.indices < counted
    cells = pl.DataFrame(
        {"document": documents[own], "term": rows.indices[own], "share": (pulls * rows.data)[own]}
    )
    names = pl.Series(model.feature_names)
    if model.vectors:
        by_dimension = coo_array(
            (pulls[~own], (documents[~own], rows.indices[~own] - counted)),
            shape=(rows.shape[0], rows.shape[1] - counted),
        )
        names = pl.concat([names, pl.Series(analysis.terms)])
        cells = pl.concat(
            [cells, _through_vectors(model, analysis, by_dimension.toarray()).cast(cells.schema)]
        )
        cells = cells.group_by("document", "term", maintain_order=True).sum()
    share = pl.col("share")
    weight = share.abs() if model.decision.kind == "number" else share
    ranked = pl.col("term", "share").top_k_by([weight, "term"], top, reverse=[False, True])
    best = cells.filter(weight > 0).group_by("document").agg(ranked).explode("term", "share")
    best = best.sort(weight, "term", descending=[True, False])
    lists = best.with_columns(term=names.gather(best["term"])).group_by("document").agg(pl.all())
    everyone = pl.DataFrame({"document": np.arange(rows.shape[0])})
    return everyone.join(lists, on="document", how="left", maintain_order="left").select(
        terms=pl.col("term").fill_null([]), contributions=share.fill_null([])
    )


def _pulls(model: Model, analysis: Analysis) -> Array:
    """For each stored feature value, what one unit of it adds to the document's decision."""
    rows, linear = analysis.features, model.linear
    sides = _sides(model, analysis.scores)
    if linear.ratio is not None:
        sides = sides.multiply(1 / linear.norms(rows)).tocsr()
    pulls, sizes = np.zeros(rows.nnz), np.diff(sides.indptr)
    documents = np.arange(rows.shape[0]).repeat(np.diff(rows.indptr))
    for rank in range(sizes.max(initial=0)):
        cells = np.flatnonzero(sizes[documents] > rank)
        side = sides.indptr[documents[cells]] + rank
        pulls[cells] += sides.data[side] * _weights(
            linear, rows.indices[cells], sides.indices[side]
        )
    return pulls


def _sides(model: Model, scores: Array) -> csr_array:
    """Documents by classes: 1 for a class whose score speaks for the decision, -1 against it."""
    kind = model.decision.kind
    if kind == "number":
        return csr_array(np.ones(scores.shape))
    chosen = model.decision.apply(condense(scores, kind)).labels
    if kind == "multi":
        return chosen
    runners_up = np.where(chosen.toarray() > 0, -np.inf, scores).argmax(axis=1)
    return chosen - csr_array((chosen.data, runners_up, chosen.indptr), shape=chosen.shape)


def _weights(linear: Linear, features: Array, classes: Array) -> Array:
    if len(features) == 0:
        return np.zeros(0)
    return np.asarray(linear.exact_weights[features, classes] + linear.floor[classes])


def _through_vectors(model: Model, analysis: Analysis, pulls: Array) -> pl.DataFrame:
    """Shares out a mean vector's contribution among the terms that it is the mean of."""
    assert model.vectors and model.weighting.vector_scale
    tokens, terms = analysis.tokens, analysis.terms
    row_of = positions_in(terms, model.vectors.terms)
    ids = np.where(look_up(row_of, tokens.ids) >= 0, tokens.ids, np.int32(-1))
    counts = bag_matrix(ids, tokens.offsets, len(terms))
    documents = np.arange(tokens.documents).repeat(np.diff(counts.indptr))
    shares = counts.data / sum_pieces(counts.data, counts.indptr)[documents]
    vectors, along = row_of[counts.indices], np.zeros(counts.nnz)
    for values, pull in zip(model.vectors.matrix.T, pulls.T, strict=True):
        along += values[vectors] * pull[documents]
    # A term that is also a counted word takes that word's number, so its two shares are added.
    words = positions_in(terms, model.feature_names[: model.word_count])
    numbers = np.where(words >= 0, words, len(model.feature_names) + np.arange(len(terms)))
    shares *= along * model.weighting.vector_scale
    return pl.DataFrame({"document": documents, "term": numbers[counts.indices], "share": shares})
