"""Exact counts of more distinct keys than memory holds: sorted runs, spilled, merged by range."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.keys import merge_runs
from pipeline_lib.core.parallel import thread_map

T = TypeVar("T")
Run = tuple[Array, Array]

KEYS_IN_MEMORY = 1 << 25
KEYS_PER_RANGE = 1 << 20
SAMPLE_STEP = 1 << 10


def count_keys(
    keys_of: Callable[[T], Array], blocks: Iterable[T], minimum: int, scratch: Path | None = None
) -> Run:
    """The sorted keys that the blocks give at least `minimum` times, and their counts."""
    with tempfile.TemporaryFile(dir=scratch) as spill:
        readers, samples, held = [], [np.empty(0, np.int64)], 0
        for run in thread_map(lambda block: _run_of(keys_of(block)), blocks):
            sample = run[0][::SAMPLE_STEP].copy()
            held += len(run[0])
            readers.append(_held(run) if held <= KEYS_IN_MEMORY else _spilled(run, sample, spill))
            samples.append(sample)
        inner = np.sort(np.concatenate(samples))[:: max(1, KEYS_PER_RANGE // SAMPLE_STEP)]
        edges = [0, *inner[1:].tolist(), np.iinfo(np.int64).max]

        def merge_range(number: int) -> Run:
            keys, counts = _merge([read(edges[number], edges[number + 1]) for read in readers])
            frequent = counts >= minimum
            return keys[frequent], counts[frequent]

        keys, counts = zip(*thread_map(merge_range, range(len(edges) - 1)), strict=True)
    return np.concatenate(keys), np.concatenate(counts)


def _run_of(keys: Array) -> Run:
    keys = np.sort(keys)
    keys = keys[keys.searchsorted(0) :]
    starts = np.flatnonzero(np.concatenate([np.ones(len(keys[:1]), bool), keys[1:] != keys[:-1]]))
    return keys[starts], np.diff(starts, append=len(keys))


def _held(run: Run) -> Callable[[int, int], Run]:
    def read(low: int, high: int) -> Run:
        start, stop = run[0].searchsorted([low, high])
        return run[0][start:stop], run[1][start:stop]

    return read


def _spilled(run: Run, sample: Array, spill: IO[bytes]) -> Callable[[int, int], Run]:
    origin, size = spill.tell(), len(run[0])
    spill.writelines(array.data for array in run)
    spill.flush()

    def read(low: int, high: int) -> Run:
        before, after = sample.searchsorted([low, high])
        start, stop = max(before - 1, 0) * SAMPLE_STEP, min(after * SAMPLE_STEP, size)
        keys, counts = (
            np.frombuffer(bytearray(os.pread(spill.fileno(), 8 * (stop - start), at)), np.int64)
            for at in (origin + 8 * start, origin + 8 * (size + start))
        )
        return _held((keys, counts))(low, high)

    return read


def _merge(runs: list[Run]) -> Run:
    if len(runs) <= 1:
        return runs[0] if runs else (np.empty(0, np.int64), np.empty(0, np.int64))
    return merge_runs(*_merge(runs[: len(runs) // 2]), *_merge(runs[len(runs) // 2 :]))
