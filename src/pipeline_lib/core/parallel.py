"""Ordered maps over a job's cores. Results never depend on how many there are."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")

_inherited: Callable[[Any], Any]


def thread_count() -> int:
    """The cores given to this job; outside a job, all of them."""
    return int(os.environ.get("LEXMILL_THREADS") or os.cpu_count() or 1)


def thread_map(function: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """`map` on threads. It draws only a few items ahead, so a stream stays a stream."""
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[B]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def fork_map(
    function: Callable[[A], B], items: Sequence[A], most: int | None = None
) -> Iterator[B]:
    """`map` on forked processes, which inherit `function` and its data without a copy.

    For work that holds the GIL or, like liblinear, draws from one global random generator.
    """
    workers = min(thread_count(), len(items), most or len(items))
    if workers <= 1:
        yield from map(function, items)
        return
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, context, _inherit, (function,)) as pool:
        yield from pool.map(_call_inherited, items)


def _inherit(function: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = function
    os.environ["LEXMILL_THREADS"] = "1"


def _call_inherited(item: Any) -> Any:
    return _inherited(item)
