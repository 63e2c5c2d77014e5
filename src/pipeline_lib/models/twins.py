"""Merges identical columns before a solver sees them.

Most n-grams are rare, and those of one passage occur in the same documents. An L2 penalty gives k
such twins equal weights, so a single column times sqrt(k) poses exactly the same problem.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pipeline_lib.core.arrays import Array


@dataclass(frozen=True)
class Twins:
    firsts: Array
    """A column of each set of twins, the most frequent first, which suits the processor's cache."""
    sizes: Array
    """The number of columns in each set."""
    set_of: Array
    """Each column's set."""

    def merge(self, rows: csr_array) -> csr_array:
        merged = rows[:, self.firsts]
        merged.data *= np.sqrt(self.sizes).take(merged.indices)
        return merged

    def share_out(self, weights: Array) -> Array:
        """Weights of merged columns, sets by classes, as weights of the original ones."""
        shares = np.divide(weights, np.sqrt(self.sizes, dtype=np.float32)[:, None], order="C")
        return np.asarray(shares.take(self.set_of, axis=0))


def find_twins(rows: csr_array) -> Twins:
    """Columns are told apart by their products with two random vectors."""
    probes = np.random.default_rng(0).standard_normal((rows.shape[0], 2))
    prints = rows.T @ probes
    order = np.argsort(prints[:, 0])
    starts = np.ones(len(order), bool)
    starts[1:] = (np.diff(prints[order], axis=0) != 0).any(axis=1)
    edges = np.flatnonzero(starts)
    firsts, sizes = order[edges], np.diff(edges, append=len(order))
    frequencies = np.bincount(rows.indices, minlength=rows.shape[1])[firsts]
    ranking = np.argsort(-frequencies, kind="stable")
    set_of = np.empty(len(order), np.intp)
    set_of[order] = np.argsort(ranking).repeat(sizes)
    return Twins(firsts[ranking], sizes[ranking], set_of)
