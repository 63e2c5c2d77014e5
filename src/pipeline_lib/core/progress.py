"""Tells how far a long stage has come. Silent outside a job, and for a stage that ends soon.

Jobs share one terminal, so progress comes as whole lines, which also read well in a log.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SHORTEST_PAUSE, LONGEST_PAUSE = 4.0, 60.0


class Progress:
    """Counts work towards `total`, in any unit. `step` names one of a job's several passes.

    Where the total cannot be known it is None, and the unit is the document.
    """

    def __init__(
        self, total: float | None, step: str = "", clock: Callable[[], float] = time.monotonic
    ) -> None:
        title = os.environ.get("LEXMILL_TITLE", "")
        self._name = f"{title}, {step}" if title and step else title
        self._total, self._done, self._clock = total, 0.0, clock
        self._started = clock()
        self._due = SHORTEST_PAUSE

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        elapsed = self._clock() - self._started
        if not self._name or elapsed < self._due or not self._done:
            return
        self._due = elapsed + min(max(SHORTEST_PAUSE, elapsed / 3), LONGEST_PAUSE)
        if self._total is None:
            sys.stderr.write(f"  {self._name}: {self._done:,.0f} documents so far\n")
        elif self._done < self._total:
            share = self._done / self._total
            left = _duration(elapsed / share - elapsed)
            sys.stderr.write(f"  {self._name}: {int(100 * share)}%, about {left} left\n")


def progress(
    items: Iterable[T],
    total: float | None,
    step: str = "",
    size: Callable[[T], float] = lambda _: 1,
) -> Iterator[T]:
    """Yields `items`, whose sizes add up to `total`."""
    meter = Progress(total, step)
    for item in items:
        amount = size(item)
        yield item
        meter.advance(amount)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
