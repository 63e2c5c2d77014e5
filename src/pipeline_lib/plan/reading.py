"""Plans reading: divides the corpus's files among jobs, with boundaries that stay put."""

import dataclasses
import itertools
import json
import math
import os
from collections.abc import Sequence

import xxhash

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.settings.corpus import Column, Corpus
from pipeline_lib.settings.formats import printable
from pipeline_lib.settings.run import Settings

SHARD_BYTES = 128 << 20
# Opening a file costs about as much as reading this many bytes.
FILE_BYTES = 2 << 10


def plan_documents(graph: Graph, settings: Settings) -> tuple[Job, ...]:
    """The jobs that read the corpus. Their entries, in order, are the document table."""
    shared = ("documents", settings.corpus, settings.split.column)
    if shared not in graph.memo:
        graph.memo[shared] = _plan_documents(graph, settings.corpus, settings.split.column)
    jobs: tuple[Job, ...] = graph.memo[shared]
    return jobs


def count_parts(documents: tuple[Job, ...], shards: int | None) -> list[int]:
    """Into how many shards each entry of documents is cut, since one file may be huge."""
    if shards is None:
        return [math.ceil(job.corpus_bytes / SHARD_BYTES) or 1 for job in documents]
    parts = [1] * len(documents)
    for _ in range(shards - len(documents)):
        parts[max(range(len(parts)), key=lambda i: documents[i].corpus_bytes / parts[i])] += 1
    return parts


def _plan_documents(graph: Graph, corpus: Corpus, split_column: Column | None) -> tuple[Job, ...]:
    files, skipped = list_corpus(corpus)
    # A download is known by its checksum. Its size is left out, so that fetching it changes no key.
    looks = (
        (("", file.url.sha256.lower()), 0) if file.url else graph.hashes.look_at(file.path)
        for file in files
    )
    seen, sizes = zip(*looks, strict=True)
    edges = _cut([file.name for file in files], sizes, corpus.shards)
    # Where the files lie, their language and the number of shards do not change what is read.
    how = dataclasses.replace(corpus, path=(), test=None, language="en", shards=None)
    jobs = []
    for number, (start, stop) in enumerate(itertools.pairwise(edges), start=1):
        own = list(zip(files[start:stop], seen[start:stop], strict=True))
        content = json.dumps([(file[1:-1], digest) for file, (_, digest) in own])
        settings = {
            "corpus": how,
            "split_column": split_column,
            "content": xxhash.xxh3_128_hexdigest(content.encode()),
            "skipped": (len(skipped), printable(skipped[0])) if skipped and not start else (0, ""),
        }
        title = "Reading the corpus" + part_of(number, len(edges) - 1)
        context, size = {"files": files[start:stop]}, sum(sizes[start:stop])
        watched = {file.path: state for file, state in own if not file.url}
        jobs.append(graph.add("documents", title, settings, {}, context, size, watched))
    return tuple(jobs)


def _cut(names: list[str], sizes: Sequence[int], groups: int | None) -> list[int]:
    """The edges of the runs of files that are read together.

    Each file draws a lot from its own name and size, and a low lot starts a group. So a new file
    changes only the group that it falls in. Where the number of `groups` is set, the lowest lots
    win, and a new file may also take the place of one edge.
    """
    costs = [size + FILE_BYTES for size in sizes]
    if groups == 1 or (groups is None and sum(costs) <= SHARD_BYTES):
        return [0, len(names)]
    lots = [
        xxhash.xxh3_64_intdigest(os.fsencode(name)) / 2**64 / cost
        for name, cost in zip(names, costs, strict=True)
    ]
    places = range(1, len(names))
    if groups:
        inner = sorted(sorted(places, key=lots.__getitem__)[: groups - 1])
    else:
        # A large file stands alone, so that a new neighbour does not have it read again.
        large = [cost >= SHARD_BYTES // 2 for cost in costs]
        inner = [at for at in places if lots[at] < 1 / SHARD_BYTES or large[at] or large[at - 1]]
    return [0, *inner, len(names)]


def part_of(number: int, total: int) -> str:
    return f" ({number} of {total})" if total > 1 else ""
