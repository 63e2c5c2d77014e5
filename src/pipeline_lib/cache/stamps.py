"""Tells whether a user's file still holds what a key says that it holds."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import xxhash

from pipeline_lib.errors import UserError

# A file changed twice within one tick of the file system's clock keeps its stamp.
SETTLED_NS = 2_000_000_000

Seen = tuple[str, str]
"""A file's stamp, empty if it was too fresh to trust, and the hash of its content."""


def stamp_of(status: os.stat_result) -> str:
    """Changes whenever the file does: no ordinary tool can set ctime back."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino} {status.st_ctime_ns}"


def look_at(path: str, earlier: Seen | None = None) -> tuple[Seen, os.stat_result]:
    """The file as it is now. It is read only if its stamp is not the earlier one."""
    now = time.time_ns()
    status = os.stat(path)
    stamp = stamp_of(status)
    if earlier and earlier[0] == stamp:
        return earlier, status
    settled = now - status.st_ctime_ns > SETTLED_NS
    return (stamp if settled else "", _hash_file(path)), status


@contextmanager
def watching(planned: Mapping[str, Seen]) -> Iterator[None]:
    """Raises unless the files hold the planned content from before the body until after it."""
    start = {path: _unchanged(path, seen) for path, seen in planned.items()}
    try:
        yield
    finally:
        # Also after an error, which half a file would explain. The stamps must agree as well as
        # the content, since a file may have been changed and changed back.
        for path, (seen, stamp) in start.items():
            if _unchanged(path, seen)[1] != stamp:
                raise _changed(path)


def _unchanged(path: str, earlier: Seen) -> tuple[Seen, str]:
    try:
        seen, status = look_at(path, earlier)
    except OSError:
        raise _changed(path) from None
    if seen[1] != earlier[1]:
        raise _changed(path)
    return seen, stamp_of(status)


def _changed(path: str) -> UserError:
    return UserError(
        f"{path} changed during the run, so what was read from it was not kept. "
        "Run the same command again once the file is complete."
    )


def _hash_file(path: str) -> str:
    digest = xxhash.xxh3_128()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            digest.update(chunk)
    return digest.hexdigest()
