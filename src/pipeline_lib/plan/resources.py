"""The threads and memory that a job asks for. Both follow the size of the text behind it."""

import math
import os
from collections.abc import Collection
from dataclasses import dataclass, replace

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.project import ancestors
from pipeline_lib.settings.models import NaiveBayes

NODE_THREADS = 8
"""The most for one job on a cluster, whose nodes the plan cannot see."""
BASE_MB = 600
"""Python, the libraries and one block."""
THREAD_MB = 150


@dataclass(frozen=True)
class Need:
    text_per_thread: float
    """The megabytes of text that keep a thread busy for longer than a job takes to start."""
    vocabulary: float
    """Megabytes of memory for each square root of a megabyte of text, as words grow."""
    matrix: float = 0
    """Megabytes of memory for each megabyte of text."""


STREAMING = Need(16, 40)
NGRAMS = Need(8, 100, 1)
SOLVING = Need(1, 60, 12)
"""Also for a stage that `NEEDS` does not name."""
SOLVING_CHARS = Need(0.25, 60, 80)
NEEDS = {
    "documents": STREAMING,
    "split": Need(math.inf, 0, 2),
    "tokens": STREAMING,
    "terms": STREAMING,
    "tags": Need(0.05, 60),
    "candidates": NGRAMS,
    "phrases": NGRAMS,
    "collocations": NGRAMS,
    "merged": STREAMING,
    "contexts": Need(8, 100, 4),
    "word2vec": Need(1, 150),
    "pretrained": Need(16, 0, 2),
    "vectors": Need(8, 150),
    "feature_vectors": Need(16, 150),
    "means": Need(16, 40, 1),
    "select": NGRAMS,
    "results": NGRAMS,
    "report": NGRAMS,
    "publish": Need(math.inf, 0),
}
SHARDED = ("documents", "tokens", "tags")


def measured(job: Job, jobs: dict[str, Job]) -> Job:
    """The job with the size of its text as read. A plan sees only compressed files or addresses."""
    sources = [source for source in ancestors(jobs, [job]).values() if source.stage == "documents"]
    try:
        size = sum(os.path.getsize(source.folder / "documents.parquet") for source in sources)
    except OSError:
        return job
    return replace(job, corpus_bytes=max(job.corpus_bytes, size // job.settings.get("parts", 1)))


def local_threads(job: Job, due: Collection[Job], cores: int) -> int:
    """Small jobs run side by side, shards divide the cores by size, and a large job gets all."""
    siblings = [other for other in due if other.stage == job.stage and other.key != job.key]
    if job.stage in SHARDED:
        # As planned, so that all are measured alike.
        sizes = {other.key: other.corpus_bytes + 1 for other in (job, *due)}
        share = round(cores * sizes[job.key] / sum(sizes[other.key] for other in (job, *siblings)))
    else:
        # Few steps keep a large machine busy alone.
        share = max(NODE_THREADS, cores // (1 + len(siblings)))
    return max(1, min(_useful_threads(job), share, cores))


def cluster_threads(job: Job) -> int:
    return min(_useful_threads(job), NODE_THREADS)


def memory_mb(job: Job, threads: int) -> int:
    """A generous estimate of the job's peak."""
    need, text = _need(job), job.corpus_bytes / 1e6
    own = need.vocabulary * math.sqrt(text) + need.matrix * text
    return round(BASE_MB + THREAD_MB * threads + own)


def uses_solver(job: Job) -> bool:
    return job.stage == "train" and not isinstance(job.settings["recipes"][0].model, NaiveBayes)


def _useful_threads(job: Job) -> int:
    text = job.corpus_bytes / 1e6 * (len(job.settings["recipes"]) if job.stage == "train" else 1)
    return max(1, math.ceil(text / _need(job).text_per_thread))


def _need(job: Job) -> Need:
    if job.stage == "counts":
        return STREAMING if job.settings["max_n"] == 1 else NGRAMS
    if job.stage == "train" and not uses_solver(job):
        return NGRAMS
    if job.stage == "train" and "chars" in job.parents:
        return SOLVING_CHARS
    return NEEDS.get(job.stage, SOLVING)
