"""The graph of jobs. A key covers a job's settings, its parents' keys and the code."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from pipeline_lib.cache.jobs import Job
from pipeline_lib.cache.stamps import Seen
from pipeline_lib.plan.fingerprints import FileHashes

Parents = Mapping[str, Job | Sequence[Job]]


@dataclass(frozen=True)
class Outcome:
    """Where a run's results will lie."""

    job: Job
    subfolder: str
    """The run's folder inside the job's entry. It holds `metrics.json`."""
    sources: Parents
    """The upstream jobs, by role, that publishing and the report read."""


class Graph:
    """Adding the same job twice gives one job, so experiments share work by construction."""

    def __init__(self, cache: Path, code: str) -> None:
        self.cache = cache
        self.code = code
        self.jobs: dict[str, Job] = {}
        self.hashes = FileHashes(cache / "hashes.json")
        self.memo: dict[Any, Any] = {}
        """For planning steps that are costly and that many runs share."""

    def add(
        self,
        stage: str,
        title: str,
        settings: dict[str, Any],
        parents: Parents | None = None,
        context: dict[str, Any] | None = None,
        corpus_bytes: int | None = None,
        watched: dict[str, Seen] | None = None,
    ) -> Job:
        """A job under its key. `corpus_bytes` defaults to that of the largest role of parents."""
        roles = as_tuples(parents or {})
        keys = {role: [job.key for job in jobs] for role, jobs in roles.items()}
        identity = json.dumps([self.code, stage, settings, keys], default=_fields)
        key = xxhash.xxh3_128_hexdigest(identity.encode())[:20]
        if corpus_bytes is None:
            corpus_bytes = max(sum(job.corpus_bytes for job in jobs) for jobs in roles.values())
        folders = {role: tuple(job.folder for job in jobs) for role, jobs in roles.items()}
        folder = self.cache / stage / key
        files = self.hashes.named_in(identity) | (watched or {})
        job = Job(stage, key, title, folder, settings, folders, context or {}, corpus_bytes, files)
        return self.jobs.setdefault(key, job)


def as_tuples(parents: Parents) -> dict[str, tuple[Job, ...]]:
    return {
        role: (jobs,) if isinstance(jobs, Job) else tuple(jobs) for role, jobs in parents.items()
    }


def _fields(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value)
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
