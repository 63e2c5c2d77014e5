"""Plans reading: divides the corpus's files among jobs, with boundaries that stay put."""

import dataclasses
import itertools
import math
import os

import xxhash

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph
from pipeline_lib.plan.sources import list_files
from pipeline_lib.settings.corpus import Column, Corpus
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
    files = list_files(corpus)
    digests, stamps, sizes = zip(*(graph.hashes.describe(file.path) for file in files), strict=True)
    costs = [size + FILE_BYTES for size in sizes]
    groups = corpus.shards or math.ceil(sum(costs) / SHARD_BYTES)
    edges = _cut([file.name for file in files], costs, groups)
    # Where the files lie, their language and the number of shards do not change what is read.
    how = dataclasses.replace(corpus, path=(), test=None, language="en", shards=None)
    jobs = []
    for number, (start, stop) in enumerate(itertools.pairwise(edges), start=1):
        content = repr([file[1:] for file in files[start:stop]]) + "".join(digests[start:stop])
        settings = {
            "corpus": how,
            "split_column": split_column,
            "content": xxhash.xxh3_128_hexdigest(content.encode()),
        }
        title = "Reading the corpus" + part_of(number, len(edges) - 1)
        context = {"files": files[start:stop], "stamps": stamps[start:stop]}
        jobs.append(graph.add("documents", title, settings, {}, context, sum(sizes[start:stop])))
    return tuple(jobs)


def _cut(names: list[str], costs: list[int], groups: int) -> list[int]:
    """The edges of `groups` runs of files.

    Each file draws a lot from its own name and size, and the lowest lots start a group. A new file
    therefore changes the group that it falls in, and takes the place of at most one edge.
    """
    if groups == 1:
        return [0, len(names)]
    lots = [
        xxhash.xxh3_64_intdigest(os.fsencode(name)) / cost
        for name, cost in zip(names, costs, strict=True)
    ]
    return [
        0,
        *sorted(sorted(range(1, len(names)), key=lots.__getitem__)[: groups - 1]),
        len(names),
    ]


def part_of(number: int, total: int) -> str:
    return f" ({number} of {total})" if total > 1 else ""
