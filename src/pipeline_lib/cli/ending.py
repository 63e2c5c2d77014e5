"""The last lines of a run: its results, or the mistakes that its jobs found."""

import os
from pathlib import Path

from pipeline_lib.cache.entries import LOG, MANIFEST
from pipeline_lib.cache.failures import full_disk, is_nearly_full, message_in
from pipeline_lib.plan.project import Plan

BARE = (
    "This config trains one quick baseline. For the recommended experiments, which usually score "
    "higher,\nrun `lexmill init CORPUS`, or `lexmill run --config corpus=CORPUS` with no config."
)


class Mistakes:
    """Reads the logs that jobs have written since this run began, in the folder `working`."""

    def __init__(self, plan: Plan, working: Path) -> None:
        logs = (working / job.folder / LOG for job in plan.jobs.values())
        self._working = working
        self._before = {log: _written(log) for log in logs}

    def found(self) -> list[str]:
        """Each message once, since every shard may meet the same mistake."""
        fresh = (log for log, before in self._before.items() if _written(log) not in (before, None))
        messages = list(dict.fromkeys(filter(None, map(message_in, fresh))))
        # Snakemake's own files may be the first that do not fit.
        if not messages and is_nearly_full(self._working):
            return [f"Error: {full_disk(self._working)}"]
        return messages


def closing_words(plan: Plan, working: Path, shell: Path) -> str:
    """What a finished run says to a user whose shell is in the folder `shell`."""
    results = working / plan.results
    if not (working / plan.target.folder / MANIFEST).exists():
        return ""
    lines = ["", (results / "summary.txt").read_text(encoding="utf-8")]
    if plan.config.bare:
        lines += [BARE, ""]
    where = results.relative_to(shell) if results.is_relative_to(shell) else results
    lines.append(
        f"Report: {where / 'report.html'}" if plan.config.project.report else f"Results: {where}"
    )
    return "\n".join(lines) + "\n"


def _written(path: Path) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
