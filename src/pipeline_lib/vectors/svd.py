"""The truncated SVD of weighted contexts: exact for a small matrix, else randomized."""

import itertools

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.core.progress import progress
from pipeline_lib.settings.vectors import Factoring
from pipeline_lib.vectors.association import weigh_contexts
from pipeline_lib.vectors.contexts import Band, Contexts
from pipeline_lib.vectors.lanes import (
    WIDTH,
    aligned_zeros,
    lanes_kernel,
    load,
    pack,
    prefetch,
    spread_from,
    store,
    unpack,
)
from pipeline_lib.vectors.trained import Trained, reachable_dim

EXACT_TERMS = 1000
SPARE_COLUMNS = 12
# The product takes this many dense columns at a time, so that frequent contexts stay in the cache.
PANEL = 4 * WIDTH
ROWS_PER_PIECE = 1 << 11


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
    """Subspace iteration (Halko, Martinsson and Tropp 2011), with a shift.

    PPMI's singular values fall slowly. Iterating with AA' - s, where s is half the least square in
    the subspace, parts the wanted ones from the rest twice as fast as AA' does.

    The sparse product waits for memory, so it reads its basis rounded to 16 bits. That moves the
    subspace far less than stopping after a few iterations does. All sums are float32.
    """
    panels, contexts = -(-(dim + SPARE_COLUMNS) // PANEL), turned[-1].rows.stop
    left = aligned_zeros(matrix[-1].rows.stop, panels * PANEL)
    right = aligned_zeros(contexts, panels * PANEL)
    basis = aligned_zeros(panels * contexts, PANEL // 2).reshape(panels, contexts, -1)
    np.random.default_rng(seed).random(dtype=np.float32, out=right)
    right -= 0.5
    _pack(right, basis, 0)
    to_left, values = _project(matrix, basis, left)
    for remaining in progress(range(iterations)[::-1], iterations):
        _rotate(left, to_left, basis)
        right.fill(0)
        to_right, values = _project(turned, basis, right)
        _rotate(right, to_right, basis)
        # The last product is not shifted, so that it gives the matrix's own singular values.
        if remaining:
            _rotate(left, to_right * np.float32(-(values[-1] ** 2) / 2))
        else:
            left.fill(0)
        to_left, values = _project(matrix, basis, left)
    _rotate(left, to_left)
    return np.ascontiguousarray(left[:, :dim]), values[:dim]


def _project(matrix: list[Band], basis: Array, out: Array) -> tuple[Array, Array]:
    """Adds `matrix @ basis` to `out`.

    Returns the matrix that turns the sum into its left singular vectors, and its singular values.
    """

    def multiply(task: tuple[int, Band]) -> None:
        panel, band = task
        _multiply(band.offsets, band.columns, band.values, basis[panel], panel, out[band.rows])

    list(thread_map(multiply, itertools.product(range(len(basis)), matrix)))
    pieces = (out[at : at + ROWS_PER_PIECE] for at in range(0, len(out), ROWS_PER_PIECE))
    gram = np.zeros((out.shape[1],) * 2)
    for part in thread_map(lambda piece: piece.T @ piece, pieces):
        gram += part
    squares, rotation = np.linalg.eigh(gram)
    # Rounding can leave the smallest squares at or below zero. Later passes mend those columns.
    values = np.sqrt(np.maximum(np.abs(squares), squares[-1] * 1e-12))[::-1]
    return (rotation[:, ::-1] / values).astype(np.float32), values


def _rotate(dense: Array, rotation: Array, basis: Array | None = None) -> None:
    """Multiplies `dense` by `rotation` in place, and makes it the basis if one is given."""

    def rotate(first: int) -> None:
        piece = dense[first : first + ROWS_PER_PIECE]
        piece[:] = piece @ rotation
        if basis is not None:
            _pack(piece, basis, first)

    list(thread_map(rotate, range(0, len(dense), ROWS_PER_PIECE)))


@lanes_kernel
def _pack(dense: Array, basis: Array, first: int) -> None:
    """Rounds rows into the basis, from its row `first` on."""
    panels, rows, half = basis.shape
    for row in range(len(dense)):
        for panel in range(panels):
            source, target = (row * panels + panel) * PANEL, (panel * rows + first + row) * half
            for at in range(0, half, WIDTH):
                low = source + 2 * at
                store(basis, target + at, pack(load(dense, low), load(dense, low + WIDTH)))


@lanes_kernel
def _multiply(
    offsets: Array, columns: Array, values: Array, basis: Array, panel: int, out: Array
) -> None:
    """Adds a band times one panel of the basis to `out`."""
    last = len(columns) - 1
    for row in range(len(offsets) - 1):
        start = row * out.shape[1] + panel * PANEL
        a, b = load(out, start), load(out, start + WIDTH)
        c, d = load(out, start + 2 * WIDTH), load(out, start + 3 * WIDTH)
        for cell in range(offsets[row], offsets[row + 1]):
            coming = columns[np.uint64(min(cell + 32, last))] * 2 * WIDTH
            prefetch(basis, coming)
            prefetch(basis, coming + WIDTH)
            value = spread_from(values, cell)
            at = columns[np.uint64(cell)] * 2 * WIDTH
            first, second = unpack(load(basis, at))
            third, fourth = unpack(load(basis, at + WIDTH))
            a, b = a + value * first, b + value * second
            c, d = c + value * third, d + value * fourth
        store(out, start, a)
        store(out, start + WIDTH, b)
        store(out, start + 2 * WIDTH, c)
        store(out, start + 3 * WIDTH, d)
