"""The truncated SVD of weighted contexts: exact for a small matrix, else randomized."""

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.settings.vectors import Factoring
from pipeline_lib.vectors.association import weigh_contexts
from pipeline_lib.vectors.contexts import Band, Contexts
from pipeline_lib.vectors.lanes import (
    WIDTH,
    aligned_zeros,
    lanes_kernel,
    load,
    prefetch,
    spread,
    store,
)
from pipeline_lib.vectors.trained import Trained, reachable_dim

EXACT_TERMS = 1000
SPARE_COLUMNS = 12
# The product takes this many dense columns at a time, so that frequent contexts stay in the cache.
PANEL = 4 * WIDTH
ROWS_PER_PIECE = 1 << 12


def factorize(contexts: Contexts, factoring: Factoring) -> Trained:
    """The rows of U, and the singular values."""
    size = len(contexts.terms)
    dim, notes = reachable_dim(factoring.dim, size)
    matrix, turned = weigh_contexts(contexts, factoring)
    if not any(len(band.values) for band in matrix):
        notes += ("All vectors are zero: no term occurs near another more often than by chance.",)
        left, values = np.zeros((size, dim), np.float32), np.zeros(dim)
    elif size <= max(EXACT_TERMS, 2 * dim):
        left, values = exact_svd(matrix, contexts.width, dim)
    else:
        left, values = randomized_svd(matrix, turned, dim, factoring.iterations, factoring.seed)
    # A singular vector's sign is arbitrary, so fix it.
    left *= np.where(left.max(axis=0) >= -left.min(axis=0), np.float32(1), np.float32(-1))
    embedding = Embedding(contexts.terms, left)
    return Trained(embedding, contexts.notes + notes, singular_values=tuple(values.tolist()))


def exact_svd(matrix: list[Band], width: int, dim: int) -> tuple[Array, Array]:
    dense = np.zeros((matrix[-1].rows.stop, width))
    for band in matrix:
        rows = np.repeat(np.arange(band.first, band.rows.stop), np.diff(band.offsets))
        dense[rows, band.columns] = band.values
    squares, left = np.linalg.eigh(dense @ dense.T)
    values = np.sqrt(np.maximum(squares[::-1][:dim], 0))
    return np.ascontiguousarray(left[:, ::-1][:, :dim], np.float32), values


def randomized_svd(
    matrix: list[Band], turned: list[Band], dim: int, iterations: int, seed: int
) -> tuple[Array, Array]:
    """Subspace iteration (Halko, Martinsson and Tropp 2011) in float32."""
    columns = -(-(dim + SPARE_COLUMNS) // PANEL) * PANEL
    left = aligned_zeros(matrix[-1].rows.stop, columns)
    right = aligned_zeros(turned[-1].rows.stop, columns)
    np.random.default_rng(seed).random(dtype=np.float32, out=right)
    right -= 0.5
    values = _project(matrix, right, left)
    for _ in range(iterations):
        _project(turned, left, right)
        values = _project(matrix, right, left)
    return np.ascontiguousarray(left[:, :dim]), values[:dim]


def _project(matrix: list[Band], basis: Array, out: Array) -> Array:
    """Fills `out` with the left singular vectors of `matrix @ basis`; returns their values."""

    def multiply(task: tuple[int, Band]) -> None:
        start, band = task
        _multiply(band.offsets, band.columns, band.values, basis, start, out[band.rows])

    tasks = ((start, band) for start in range(0, out.shape[1], PANEL) for band in matrix)
    list(thread_map(multiply, tasks))
    pieces = [out[at : at + ROWS_PER_PIECE] for at in range(0, len(out), ROWS_PER_PIECE)]
    gram = np.zeros((out.shape[1],) * 2)
    for part in thread_map(lambda piece: piece.T @ piece, pieces):
        gram += part
    squares, rotation = np.linalg.eigh(gram)
    # Rounding can leave the smallest squares at or below zero. Later passes mend those columns.
    values: Array = np.sqrt(np.maximum(np.abs(squares), squares[-1] * 1e-12))[::-1]
    rotation = (rotation[:, ::-1] / values).astype(np.float32)
    list(thread_map(lambda piece: np.copyto(piece, piece @ rotation), pieces))
    return values


@lanes_kernel
def _multiply(
    offsets: Array, columns: Array, values: Array, dense: Array, start: int, out: Array
) -> None:
    """One panel of a band times a dense matrix."""
    stride = dense.shape[1]
    last = len(columns) - 1
    for row in range(len(offsets) - 1):
        a = b = c = d = spread(0)
        for cell in range(offsets[row], offsets[row + 1]):
            coming = columns[np.uint64(min(cell + 24, last))] * stride + start
            for lane in range(0, PANEL, WIDTH):
                prefetch(dense, coming + lane)
            value = spread(values[np.uint64(cell)])
            at = columns[np.uint64(cell)] * stride + start
            a = a + value * load(dense, at)
            b = b + value * load(dense, at + WIDTH)
            c = c + value * load(dense, at + 2 * WIDTH)
            d = d + value * load(dense, at + 3 * WIDTH)
        at = row * stride + start
        store(out, at, a)
        store(out, at + WIDTH, b)
        store(out, at + 2 * WIDTH, c)
        store(out, at + 3 * WIDTH, d)
