"""Divides a corpus's files into runs whose edges stay put when a file is added."""

import bisect
import itertools
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import xxhash

from pipeline_lib.cache.entries import read_json, write_json
from pipeline_lib.cache.jobs import Job

SHARD_BYTES = 128 << 20
# Opening a file costs about as much as reading this many bytes.
FILE_BYTES = 2 << 10


def cut_by_size(names: list[str], sizes: Sequence[int]) -> list[int]:
    """Each file draws a lot from its own name and size, and a low lot starts a run."""
    costs = [size + FILE_BYTES for size in sizes]
    if sum(costs) <= SHARD_BYTES:
        return [0, len(names)]
    # A large file stands alone, so that a new neighbour does not have it read again.
    large = [cost >= SHARD_BYTES // 2 for cost in costs]
    lots = [xxhash.xxh3_64_intdigest(os.fsencode(name)) % SHARD_BYTES for name in names]
    places = range(1, len(names))
    return [0, *(i for i in places if lots[i] < costs[i] or large[i] or large[i - 1]), len(names)]


def cut_into(names: list[str], sizes: Sequence[int], runs: int, memo: Path) -> list[int]:
    """So many even runs, or one for each file.

    Even edges would all move with each new file, so those in `memo` serve until they are far off.
    """
    runs = min(runs, len(names))
    totals = [0, *itertools.accumulate(size + FILE_BYTES for size in sizes)]
    even = [0]
    for left in range(runs, 1, -1):
        goal = totals[even[-1]] + (totals[-1] - totals[even[-1]]) / left
        edge = bisect.bisect_right(totals, goal) - 1
        even.append(min(max(edge, even[-1] + 1), len(names) - left + 1))
    even.append(len(names))

    def largest(edges: list[int]) -> int:
        return max(totals[stop] - totals[start] for start, stop in itertools.pairwise(edges))

    with suppress(OSError, ValueError, TypeError):
        earlier = sorted({0, *map(names.index, read_json(memo)), len(names)})
        if len(earlier) == len(even) and largest(earlier) <= 2 * largest(even):
            return earlier
    if runs > 1:
        with suppress(OSError):
            memo.parent.mkdir(parents=True, exist_ok=True)
            write_json(memo, [names[edge] for edge in even[1:-1]])
    return even


def count_parts(documents: tuple[Job, ...], shards: int | None) -> list[int]:
    """Into how many shards each entry of documents is cut, since one file may be huge."""
    if shards is None:
        return [math.ceil(job.corpus_bytes / SHARD_BYTES) or 1 for job in documents]
    parts = [1] * len(documents)
    for _ in range(shards - len(documents)):
        parts[max(range(len(parts)), key=lambda i: documents[i].corpus_bytes / parts[i])] += 1
    return parts


def part_of(number: int, total: int) -> str:
    return f" ({number} of {total})" if total > 1 else ""
