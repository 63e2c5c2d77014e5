"""Words for failures that lie with the machine: a full disk, too little memory, a kill."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline_lib.errors import UserError

STARTED = "Started: "
"""How a job's log begins until the job ends. A log that stays so is a killed job's."""
SPARE_BYTES = 1 << 20
# Arrow and polars pass the system's words on, but not always its number.
FULL = tuple(os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT))
LESS_MEMORY = (
    "Finished steps are kept. Run fewer jobs at once (`--cores 1`), or ask for less: "
    "a higher `min_df`, a lower `max_n`, or `select.keep`."
)


def is_nearly_full(folder: Path) -> bool:
    usage = shutil.disk_usage(folder)
    return usage.free < SPARE_BYTES <= usage.total


def full_disk(folder: Path) -> str:
    return (
        f"The disk that holds {folder.absolute()} is full. Free some space (`lexmill clean` "
        "removes unused cache entries) and run the same command again; finished steps are kept."
    )


def killed(title: str) -> str:
    return f'"{title}" was killed, which most often means that memory ran out. {LESS_MEMORY}'


def explain(error: BaseException, title: str, results: Path) -> str | None:
    """What to tell the user about an exception; None for a fault in the code."""
    if _says_full(error):
        return full_disk(results)
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return f'"{title}" ran out of memory. {LESS_MEMORY}'
    if type(error).__name__ == "BrokenProcessPool":
        return killed(title)
    return full_disk(results) if results.exists() and is_nearly_full(results) else None


def message_in(path: Path) -> str | None:
    """What the log of a job that is no longer running has to tell the user."""
    try:
        log = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    if log.startswith(STARTED):
        return f"Error: {killed(log.removeprefix(STARTED).strip())}"
    return log.strip() if log.startswith("Error: ") else None


@contextmanager
def writing_to(results: Path) -> Iterator[None]:
    """Turns the system's refusal to write into a message."""
    try:
        yield
    except OSError as error:
        if _says_full(error):
            raise UserError(full_disk(results)) from None
        raise UserError(f"Cannot write {error.filename or results}: {error.strerror}.") from None


def _says_full(error: BaseException | None) -> bool:
    while error:
        if not isinstance(error, UserError) and any(words in str(error) for words in FULL):
            return True
        error = error.__context__
    return False
