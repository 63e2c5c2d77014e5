"""Kernels over non-negative 64-bit keys. A key of -1 stands for nothing and is passed over."""

from typing import Any

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.kernel import inlined, kernel


@inlined
def _slot(key: int, bits: int) -> int:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(64 - bits))  # type: ignore[return-value]


@inlined
def _bits_for(count: int) -> int:
    """A table of 2**bits slots is at most half full."""
    bits = 4
    while 1 << bits < 2 * count:
        bits += 1
    return bits


@kernel
def gather(table: Array, ids: Array) -> Array:
    """`table[ids]` without NumPy's copy of the ids. An id of -1 takes the table's last entry."""
    found = np.empty(len(ids), table.dtype)
    for i in range(len(ids)):
        found[i] = table[ids[i]]
    return found


@kernel
def pair_keys(left: Array, right: Array, breaks: Array, limit: int) -> Array:
    """At each place i, `left[i - 1]` and `right[i]` in one key, unless a break reaches `limit`."""
    keys = np.empty(len(right), np.int64)
    keys[:1] = -1
    for i in range(1, len(right)):
        valid = (left[i - 1] >= 0) & (right[i] >= 0) & (breaks[i] < limit)
        keys[i] = np.int64(left[i - 1]) << 32 | right[i] if valid else -1
    return keys


@kernel
def build_table(keys: Array, first: int) -> Array:
    """A hash table that numbers distinct keys from `first` on."""
    bits = _bits_for(len(keys))
    table = np.full((1 << bits, 2), -1, np.int64)
    for i in range(len(keys)):
        slot = _slot(keys[i], bits)
        while table[slot, 0] >= 0:
            slot = (slot + 1) & (len(table) - 1)
        table[slot, 0] = keys[i]
        table[slot, 1] = first + i
    return table


@kernel
def find_keys(table: Array, keys: Array) -> Array:
    """The number of each key in a `build_table`, or -1."""
    bits = _bits_for(len(table) // 2)
    found = np.empty(len(keys), np.int32)
    for start in range(0, len(keys), 256):
        stop = min(start + 256, len(keys))
        # Touch the slots first. With no branch between them, the cache misses overlap.
        for i in range(start, stop):
            found[i] = table[_slot(keys[i], bits), 1]
        for i in range(start, stop):
            slot = _slot(keys[i], bits)
            while table[slot, 0] != keys[i] and table[slot, 0] >= 0:
                slot = (slot + 1) & (len(table) - 1)
            found[i] = table[slot, 1]
    return found


@kernel
def bag(keys: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """Each piece's distinct keys, in order of first appearance: offsets, keys and counts."""
    longest = 0
    for piece in range(len(offsets) - 1):
        longest = max(longest, offsets[piece + 1] - offsets[piece])
    # Slots hold places in the output, so those of earlier pieces are stale without being cleared.
    table = np.zeros(4 << _bits_for(longest), np.uint32)
    starts = np.zeros(len(offsets), np.int32)
    valid = np.empty(longest + 1, keys.dtype)
    # Place 0 is never used, so that the table can start as zeros.
    distinct = np.empty(len(keys) + 1, keys.dtype)
    counts = np.empty(len(keys) + 1, np.int32)
    size = 1
    # Whether a key is valid, or new, is a coin toss, so both are arithmetic and not branches.
    for piece in range(len(offsets) - 1):
        held = 0
        for key in keys[offsets[piece] : offsets[piece + 1]]:
            valid[held] = key
            held += key >= 0
        bits, first = _bits_for(held) + 2, size
        for key in valid[:held]:
            slot: Any = np.uint64(_slot(key, bits))
            while np.int64(distinct[table[slot]] ^ key) * (table[slot] >= first):
                slot = slot + np.uint64(1) & np.uint64((1 << bits) - 1)
            known = np.int64(table[slot] >= first)
            place = np.uint64(size + known * (table[slot] - size))
            table[slot], distinct[place] = place, key
            counts[place] = counts[place] * known + 1
            size += 1 - known  # type: ignore[assignment]
        starts[piece + 1] = size - 1
    return starts, distinct[1:size], counts[1:size]


@kernel
def merge_runs(a: Array, a_counts: Array, b: Array, b_counts: Array) -> tuple[Array, Array]:
    """Merges two sorted runs of distinct keys, adding the counts of those in both."""
    keys = np.empty(len(a) + len(b), np.int64)
    counts = np.empty(len(keys), np.int64)
    i = j = size = 0
    while i < len(a) and j < len(b):
        from_a, from_b = a[i] <= b[j], b[j] <= a[i]
        keys[size] = min(a[i], b[j])
        counts[size] = a_counts[i] * from_a + b_counts[j] * from_b
        i += from_a
        j += from_b
        size += 1
    for i in range(i, len(a)):  # noqa: B020
        keys[size], counts[size] = a[i], a_counts[i]
        size += 1
    for j in range(j, len(b)):  # noqa: B020
        keys[size], counts[size] = b[j], b_counts[j]
        size += 1
    return keys[:size], counts[:size]
