"""Plans reading: a job for each run of the corpus's files, keyed by their content."""

import dataclasses
import itertools
import json

import xxhash

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph
from pipeline_lib.plan.shards import cut_by_size, cut_into, part_of
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.settings.corpus import Column, Corpus
from pipeline_lib.settings.formats import printable
from pipeline_lib.settings.run import Settings


def plan_documents(graph: Graph, settings: Settings) -> tuple[Job, ...]:
    """The jobs that read the corpus. Their entries, in order, are the document table."""
    shared = ("documents", settings.corpus, settings.split.column)
    if shared not in graph.memo:
        graph.memo[shared] = _plan_documents(graph, settings.corpus, settings.split.column)
    jobs: tuple[Job, ...] = graph.memo[shared]
    return jobs


def _plan_documents(graph: Graph, corpus: Corpus, split_column: Column | None) -> tuple[Job, ...]:
    files, skipped = list_corpus(corpus)
    # A download is known by its checksum. Its size is left out, so that fetching it changes no key.
    looks = (
        (("", file.url.sha256.lower()), 0) if file.url else graph.hashes.look_at(file.path)
        for file in files
    )
    seen, sizes = zip(*looks, strict=True)
    names = [file.name for file in files]
    if corpus.shards:
        which = xxhash.xxh3_64_hexdigest(ascii((corpus.path, corpus.test, corpus.shards)).encode())
        edges = cut_into(names, sizes, corpus.shards, graph.cache / "edges" / f"{which}.json")
    else:
        edges = cut_by_size(names, sizes)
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
