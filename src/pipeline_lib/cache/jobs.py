"""A job fills one cache entry."""

import dataclasses
import gc
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline_lib.cache.entries import LOG, remove, seal
from pipeline_lib.errors import UserError


@dataclass(frozen=True)
class Job:
    stage: str
    key: str
    title: str
    """What the job does, in words for the terminal."""
    folder: Path
    settings: dict[str, Any]
    """All that shapes the output beside the parents. The key covers it."""
    parents: dict[str, tuple[Path, ...]]
    """The entries that the job reads, by role."""
    context: dict[str, Any]
    """What the job needs but the key leaves out, such as where a file lies today."""
    corpus_bytes: int
    """The size of the text behind the job, for estimates of memory."""

    def parent(self, role: str) -> Path:
        (folder,) = self.parents[role]
        return folder


def plain(value: Any) -> Any:
    """Settings as JSON's types."""
    if dataclasses.is_dataclass(value):
        return {
            field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)
        }
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


@contextmanager
def running(job: Job, threads: int) -> Iterator[Job]:
    """Empties the job's entry, and seals it if the body succeeds.

    Import numeric libraries inside the body: they read their thread limits when they load.
    """
    _tune_process(threads)
    terminal = os.environ.get("LEXMILL_TERMINAL")
    if terminal != "silent":
        sys.stderr.write(f"{job.title}\n")
        os.environ["LEXMILL_TITLE"] = job.title
    started = time.perf_counter()
    job.folder.mkdir(parents=True, exist_ok=True)
    for leftover in job.folder.iterdir():
        remove(leftover)
    try:
        yield job
    except UserError as error:
        (job.folder / LOG).write_text(f"Error: {error}\n", encoding="utf-8")
        # Where the workflow shapes the terminal, it ends the run with the log's message.
        sys.exit(1 if terminal else f"Error: {error}")
    seconds = round(time.perf_counter() - started, 3)
    (job.folder / LOG).write_text(f"{job.title}: {seconds} s\n", encoding="utf-8")
    facts = {"title": job.title, "seconds": seconds, "peak_mb": _peak_mb(), "threads": threads}
    seal(job.folder, facts | {"settings": plain(job.settings)})
    gc.freeze()


def _tune_process(threads: int) -> None:
    for name in ("LEXMILL_THREADS", "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[name] = str(threads)
    # A threaded BLAS sums in an order that follows its thread count, and results must not.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
    # Collecting garbage among the libraries' objects, on import and at exit, doubles a short job.
    gc.set_threshold(1_000_000)


def _peak_mb() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> (20 if sys.platform == "darwin" else 10)
