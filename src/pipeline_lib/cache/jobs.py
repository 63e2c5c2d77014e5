"""A job fills one cache entry."""

import dataclasses
import gc
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline_lib.cache.entries import LOG, MANIFEST, remove, seal
from pipeline_lib.cache.failures import STARTED, explain
from pipeline_lib.cache.locks import join_run
from pipeline_lib.cache.process import PeakMemory, end_on_interrupt, end_with_run
from pipeline_lib.cache.stamps import Seen, watching
from pipeline_lib.startup import tune_process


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
    watched: dict[str, Seen] = field(default_factory=dict)
    """The user's files that the job reads, as they were when the key was made."""

    def parent(self, role: str) -> Path:
        (folder,) = self.parents[role]
        return folder


def plain(value: Any) -> Any:
    """Settings as JSON's types."""
    if dataclasses.is_dataclass(value):
        return {part.name: plain(getattr(value, part.name)) for part in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


@contextmanager
def running(job: Job, threads: int) -> Iterator[Job]:
    """Empties the job's entry, and seals it if the body succeeds.

    Import numeric libraries inside the body: in a new process they read their limits as they load.
    """
    cache = job.folder.parents[1]
    end_on_interrupt()
    tune_process(threads)
    if ticket := join_run(cache):
        end_with_run(ticket)
    terminal = os.environ.get("LEXMILL_TERMINAL")
    if terminal != "silent":
        sys.stderr.write(f"{job.title}\n")
        os.environ["LEXMILL_TITLE"] = job.title
    started, memory = time.perf_counter(), PeakMemory(threads)
    try:
        _reset(job.folder, f"{STARTED}{job.title}")
        with watching(job.watched):
            yield job
        seconds = round(time.perf_counter() - started, 3)
        (job.folder / LOG).write_text(f"{job.title}: {seconds} s\n", encoding="utf-8")
        facts = {"title": job.title, "seconds": seconds, "peak_mb": memory.megabytes()}
        seal(job.folder, facts | {"threads": threads, "settings": plain(job.settings)})
    except KeyboardInterrupt:
        os._exit(130)
    # A panic in polars is no `Exception`.
    except BaseException as error:
        message = explain(error, job.title, cache.parent)
        # Half an entry is of no use, and on a full disk Snakemake needs the room to end properly.
        with suppress(OSError):
            _reset(job.folder, f"Error: {message}" if message else traceback.format_exc())
            # Where the workflow shapes the terminal, it ends the run with the log's message.
            if message and terminal:
                sys.exit(1)
        if message:
            sys.exit(f"Error: {message}")
        raise
    gc.freeze()


def _reset(folder: Path, log: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for leftover in [folder / MANIFEST, *folder.iterdir()]:
        remove(leftover)
    (folder / LOG).write_text(f"{log}\n", encoding="utf-8", errors="backslashreplace")
