"""Numbers the distinct words of a stream of byte spans, in order of first appearance."""

from typing import Any

import numpy as np
import pyarrow as pa

from pipeline_lib.core.arrays import Array, Strings
from pipeline_lib.core.kernel import inlined, kernel

PADDING = 8
AHEAD = 256


class Vocabulary:
    """A hash table of words that grows from block to block."""

    def __init__(self, tokens: int = 1 << 21) -> None:
        """`tokens` is about how many are to come, which sets the table's first size."""
        self._size = 0
        self._slots = np.zeros((1 << max(tokens // 8, 512).bit_length(), 2), np.uint64)
        self._offsets = np.zeros(len(self._slots) // 2 + 1, np.int64)
        self._bytes = np.zeros(0, np.uint8)

    def add(self, data: Array, starts: Array, ends: Array) -> Array:
        """The id of each span of `data`, which must have PADDING bytes to spare at its end."""
        needed = self._offsets[self._size] + len(data)
        if len(self._bytes) < needed:
            self._bytes = _grown(self._bytes[: self._offsets[self._size]], 2 * needed)
        ids = np.empty(len(starts), np.int32)
        done = 0
        while True:
            words = self._slots, self._offsets, self._bytes, eights_of(self._bytes)
            done, self._size = _number(
                data, eights_of(data), starts, ends, ids, done, self._size, *words
            )
            if done == len(ids):
                return ids
            self._slots = _rehash(self._slots)
            self._offsets = _grown(self._offsets, len(self._slots) // 2 + 1)

    def words(self) -> Strings:
        offsets = self._offsets[: self._size + 1]
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self._bytes[: offsets[-1]])]
        return pa.Array.from_buffers(pa.large_string(), self._size, buffers)


def _grown(array: Array, size: int) -> Array:
    grown = np.zeros(size, array.dtype)
    grown[: len(array)] = array
    return grown


def eights_of(data: Array) -> Array:
    """The eight bytes from each place on, as one little-endian number."""
    return np.ndarray((len(data) - 7,), "<u8", data.data, strides=(1,))


@inlined
def _spread(key: np.uint64) -> np.uint64:
    mixed = key * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ mixed >> np.uint64(32)


@inlined
def _key(eights: Array, start: int, length: int) -> np.uint64:
    head: np.uint64 = eights[start] << np.uint64(64 - 8 * min(length, 8))
    tail: np.uint64 = eights[start + max(length - 8, 0)]
    for at in range(8, length - 8, 8):
        tail = _spread(tail) + eights[start + at]
    return head + _spread(tail) * np.uint64(length > 8)


@inlined
def _home(key: np.uint64, slots: Array) -> np.uint64:
    return _spread(key) * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(32) & np.uint64(len(slots) - 1)


@kernel
def _number(
    data: Array, eights: Array, starts: Array, ends: Array, ids: Array, done: int, size: int,
    slots: Array, offsets: Array, stored: Array, stored_eights: Array,
) -> tuple[int, int]:  # fmt: skip
    """Numbers spans from `done` on, until the table is half full. Returns `done` and `size`.

    A slot holds a key, and the word's length << 32 | its id. A word of up to eight bytes is its own
    key. A longer one is known by a hash, and then compared.
    """
    start: Any
    length: Any
    entry: Any
    mask = np.uint64(len(slots) - 1)
    keys = np.empty(AHEAD, np.uint64)
    for i in range(done, len(starts)):
        if (i - done) % AHEAD == 0:
            # Hash a few words and touch their slots first, so that the cache misses overlap.
            ahead = min(AHEAD, len(starts) - i)
            for j in range(ahead):
                keys[j] = _key(eights, starts[i + j], ends[i + j] - starts[i + j])
            for j in range(ahead):
                ids[i + j] = slots[_home(keys[j], slots), 1]
        start, length = np.int64(starts[i]), np.int64(ends[i] - starts[i])
        key = keys[(i - done) % AHEAD]
        slot = _home(key, slots)
        while True:
            entry = np.int64(slots[slot, 1])
            if slots[slot, 0] == key and entry >> 32 == length:
                differs = np.uint64(0)
                if length > 8:
                    known = offsets[entry & 0xFFFFFFFF]
                    for at in range(0, length, 8):
                        shift = min(at, length - 8)
                        differs |= eights[start + shift] ^ stored_eights[known + shift]
                if not differs:
                    break
            if entry == 0:
                if size == len(offsets) - 1:
                    return i, size
                entry = length << 32 | size
                slots[slot, 0], slots[slot, 1] = key, entry
                for at in range(length):
                    stored[offsets[size] + at] = data[start + at]
                offsets[size + 1] = offsets[size] + length
                size += 1
                break
            slot = slot + np.uint64(1) & mask
        ids[i] = entry & 0xFFFFFFFF
    return len(starts), size


@kernel
def _rehash(old: Array) -> Array:
    slots = np.zeros((2 * len(old), 2), np.uint64)
    for i in range(len(old)):
        if old[i, 1]:
            slot = _home(old[i, 0], slots)
            while slots[slot, 1]:
                slot = slot + np.uint64(1) & np.uint64(len(slots) - 1)
            slots[slot, 0], slots[slot, 1] = old[i, 0], old[i, 1]
    return slots
