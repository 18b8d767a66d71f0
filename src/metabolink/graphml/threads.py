"""Work on all cores. NumPy and SciPy free the interpreter while they compute, so threads will do.

No result may depend on how the work is shared out: give each task its own random numbers.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, TypeVar

MOST_THREADS = 8  # each holds the features of one part of the pairs

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
DEFAULT_THREADS = min(_cores or 1, MOST_THREADS)
_threads = ContextVar("threads", default=DEFAULT_THREADS)
_pool = cache(ThreadPoolExecutor)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    token = _threads.set(min(count, MOST_THREADS))
    try:
        yield
    finally:
        _threads.reset(token)


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return together(*(partial(work, item) for item in items))


def together(*tasks: Callable[[], Any]) -> list[Any]:
    """The tasks' results, in order. A task may itself call this."""
    if _threads.get() == 1 or len(tasks) <= 1:
        return [task() for task in tasks]
    pool = _pool(_threads.get())
    futures = [pool.submit(copy_context().run, task) for task in tasks]
    try:
        # The caller runs what no thread has started. If it only waited, all threads might.
        own = {n: task() for n, task in enumerate(tasks) if futures[n].cancel()}
        return [own[n] if n in own else future.result() for n, future in enumerate(futures)]
    finally:
        for future in futures:
            future.cancel()
