"""Sums of sparse rows by group, over a stream. Counts add up, so no stage needs all rows."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array, offsets_of

DENSE_BYTES = 1 << 29


def sum_by_group(
    blocks: Iterable[tuple[csr_array, csr_array]], shape: tuple[int, int], dtype: type, cells: int
) -> csr_array:
    """The sum of `members.T @ rows` over blocks of (members, rows), as groups by columns.

    `cells` is about how many values the rows hold. A dense sum is quicker unless mostly empty.
    """
    size = shape[0] * shape[1]
    if size <= 4 * cells and size * np.dtype(dtype).itemsize <= DENSE_BYTES:
        return _sum_dense(blocks, np.zeros(shape, dtype))
    # Adding sums of like size, as a binary counter carries, keeps the work near n log n.
    stack: list[csr_array] = []
    for members, rows in blocks:
        stack.append(members.T.tocsr().astype(dtype) @ rows)
        while len(stack) > 1 and stack[-2].nnz <= 2 * stack[-1].nnz:
            stack.append(stack.pop() + stack.pop())
    return sum(reversed(stack[:-1]), stack[-1]) if stack else csr_array(shape, dtype=dtype)


def _sum_dense(blocks: Iterable[tuple[csr_array, csr_array]], sums: Array) -> csr_array:
    for members, rows in blocks:
        sizes = np.diff(members.indptr)
        if (sizes != 1).any():
            rows = rows[np.arange(len(sizes)).repeat(sizes)]
        lengths = np.diff(rows.indptr)
        places = (members.indices.astype(np.intp) * sums.shape[1]).repeat(lengths)
        places += rows.indices
        values = (
            rows.data if (members.data == 1).all() else rows.data * members.data.repeat(lengths)
        )
        np.add.at(sums.ravel(), places, values.astype(sums.dtype, copy=False))
    columns = [np.flatnonzero(row != 0).astype(np.int32) for row in sums]
    values = np.concatenate([row[filled] for row, filled in zip(sums, columns, strict=True)])
    starts = offsets_of(np.array([len(filled) for filled in columns])).astype(np.int32)
    return csr_array((values, np.concatenate(columns), starts), shape=sums.shape)
