"""A job's process: its end when the run is gone or interrupted, and its memory."""

import os
import resource
import signal
import sys
import threading
import time
from pathlib import Path

POLL_SECONDS = 0.5


def end_on_interrupt() -> None:
    """There is nothing to tidy, and Python's handler would wait for a solver to return."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def end_with_run(ticket: Path) -> None:
    """Ends this process, and each that it forks, once its parent or its run's ticket is gone."""
    current = os.getppid()

    def watch(parent: int) -> None:
        while os.getppid() == parent and ticket.exists():
            time.sleep(POLL_SECONDS)
        os._exit(1)

    def start() -> None:
        nonlocal current
        # A fork learns its parent from before the fork: by now that one may be dead.
        parent, current = current, os.getpid()
        threading.Thread(target=watch, args=(parent,), daemon=True).start()

    start()
    os.register_at_fork(after_in_child=start)


class PeakMemory:
    """The most memory that a job held, with an estimate of what its forked workers added."""

    def __init__(self, workers: int) -> None:
        self._workers, self._shared = workers, 0
        os.register_at_fork(before=self._note_fork)

    def _note_fork(self) -> None:
        self._shared = max(self._shared, _own_kb("RssAnon"))

    def megabytes(self) -> int:
        added = max(0, _usage_kb(resource.RUSAGE_CHILDREN) - self._shared) if self._shared else 0
        return (
            max(_own_kb("VmHWM"), _own_kb("RssFile") + self._shared + self._workers * added) >> 10
        )


def _own_kb(field: str) -> int:
    # Linux's `ru_maxrss` starts from the high-water mark of the process that started this one.
    if sys.platform == "linux":
        status = Path("/proc/self/status").read_text(errors="replace")
        if value := status.partition(f"\n{field}:")[2]:
            return int(value.split()[0])
    return _usage_kb(resource.RUSAGE_SELF) if field == "VmHWM" else 0


def _usage_kb(who: int) -> int:
    return resource.getrusage(who).ru_maxrss >> (10 if sys.platform == "darwin" else 0)
