"""Compares a plan with the cache, at the start of a run: which jobs are due."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from pipeline_lib.cache.entries import MANIFEST, is_whole, remove
from pipeline_lib.cache.failures import full_disk, is_nearly_full, writing_to
from pipeline_lib.cache.jobs import Job
from pipeline_lib.cache.locks import if_idle, issue_ticket, join_run, take_over
from pipeline_lib.cache.publishing import finish_publishing, is_published
from pipeline_lib.errors import UserError
from pipeline_lib.plan.project import Plan, ancestors


@dataclass(frozen=True)
class Due:
    jobs: dict[str, Job]
    extra: tuple[Path, ...] = ()
    """Damaged entries. The target waits for them, whether or not another due job reads them."""


def begin_run(plan: Plan, share: bool) -> Due:
    """Takes the cache over and readies it. With `share`, stores the plan for `load_shared`."""
    with writing_to(plan.results):
        take_over(plan.results / "cache")
        finish_publishing(plan.results)
        due = _find_due(plan, unseal=True)
        if due.jobs and is_nearly_full(plan.results / "cache"):
            raise UserError(full_disk(plan.results))
        issue_ticket(plan.results / "cache", pickle.dumps(plan) if share else b"")
    return due


def preview_run(plan: Plan) -> Due:
    """For a dry run, which neither waits for a live run nor touches its files."""
    with if_idle(plan.results / "cache") as idle:
        return _find_due(plan, unseal=idle)


def load_shared(results: Path) -> Plan | None:
    """On a cluster's node, the run's plan: making it anew would be slow, and might differ."""
    ticket = join_run(results / "cache")
    stored = ticket.read_bytes() if ticket else None
    return pickle.loads(stored) if stored else None


def _find_due(plan: Plan, unseal: bool) -> Due:
    """Snakemake sees only manifests, so `unseal` takes them from the entries that are not whole."""
    lacking = {key: job for key, job in plan.jobs.items() if not is_whole(job.folder)}
    needed = ancestors(plan.jobs, [plan.target])
    # An entry that was deleted as a whole is made again only when a job needs it.
    damaged = [
        job
        for key, job in lacking.items()
        if key in needed and job is not plan.target and job.folder.exists()
    ]
    if damaged or not is_published(plan.results, plan.target.key):
        lacking[plan.target.key] = plan.target
    if unseal:
        for job in lacking.values():
            remove(job.folder / MANIFEST)
    return Due(ancestors(lacking, [plan.target, *damaged]), tuple(job.folder for job in damaged))
