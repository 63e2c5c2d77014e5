"""Keeps two runs out of one cache, with locks that the kernel frees when their holder dies.

run/lock      held by the run alone
run/jobs      shared by its jobs, which may outlive a killed run
run/<ticket>  there for as long as the run is the latest; a job stops when it goes
"""

import errno
import fcntl
import functools
import os
import signal
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TICKETS = "LEXMILL_RUN"
"""The environment variable that tells a job its run: a ticket for each cache that the run uses."""
NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


def take_over(cache: Path) -> None:
    """Waits until no other run or job uses the cache, and keeps it until this process ends."""
    _take_over(cache.absolute())


@functools.cache
def _take_over(cache: Path) -> None:
    folder = cache / "run"
    folder.mkdir(parents=True, exist_ok=True)
    waiting = f"Another run is using {cache.parent}. Waiting for it to end; Ctrl-C gives up."
    _lock(folder / "lock", fcntl.LOCK_EX, waiting)
    for ticket in folder.glob("*.ticket"):
        ticket.unlink()
    os.close(_lock(folder / "jobs", fcntl.LOCK_EX, "Waiting for an earlier run's jobs to stop."))


@contextmanager
def if_idle(cache: Path) -> Iterator[bool]:
    """Whether a cache is there and nothing uses it. If so, nothing will during the body."""
    held: list[int] = []
    try:
        for name in ("lock", "jobs"):
            held.append(_lock(cache / "run" / name, fcntl.LOCK_EX, None))
    except OSError:
        pass
    try:
        yield len(held) == 2
    finally:
        for descriptor in held:
            os.close(descriptor)


def issue_ticket(cache: Path, content: bytes) -> None:
    """Lets the processes that this one starts join its run."""
    name = f"{_prefix(cache)}{os.urandom(8).hex()}.ticket"
    (cache / "run" / name).write_bytes(content)
    os.environ[TICKETS] = f"{os.environ.get(TICKETS, '')},{name}"


def _prefix(cache: Path) -> str:
    return f"{zlib.crc32(bytes(cache)):08x}-"


def join_run(cache: Path) -> Path | None:
    """Makes the next run wait for this process and its forks. Exits if that run has begun."""
    for name in os.environ.get(TICKETS, "").split(","):
        if name.startswith(_prefix(cache)):
            ticket = cache.absolute() / "run" / name
            if ticket.exists():
                _lock(ticket.with_name("jobs"), fcntl.LOCK_SH, "Waiting for the cache.")
            if not ticket.exists():
                sys.exit("The run that started this job is over, or its cache was deleted.")
            return ticket
    return None


def _lock(path: Path, kind: int, waiting: str | None) -> int:
    """The descriptor that holds the lock. With nothing to say while `waiting`, it does not wait."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except OSError as error:
        if isinstance(error, BlockingIOError) and waiting:
            print(waiting, file=sys.stderr)
            # Snakemake's handler would put Ctrl-C off until the wait is over.
            handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
            fcntl.flock(descriptor, kind)
            signal.signal(signal.SIGINT, handler)
        # Some cluster file systems have no locks. There the tickets alone part the runs.
        elif error.errno not in NO_LOCKS:
            os.close(descriptor)
            raise
    return descriptor
