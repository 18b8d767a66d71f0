"""Work on all cores. NumPy and SciPy free the interpreter while they compute, so threads will do.

No result may depend on how the work is shared out: give each task its own random numbers.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

MOST_THREADS = 8  # each holds the features of one part of the pairs

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
DEFAULT_THREADS = min(_cores or 1, MOST_THREADS)
_threads = ContextVar("threads", default=DEFAULT_THREADS)
_blas_is_limited = ContextVar("BLAS is limited", default=False)
_pool = cache(ThreadPoolExecutor)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    token = _threads.set(min(count, MOST_THREADS))
    try:
        yield
    finally:
        _threads.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """With more, the rounding would depend on the number of cores.

    The limit is the whole process's, so only the outermost call sets and lifts it.
    """
    with nullcontext() if _blas_is_limited.get() else threadpool_limits(1, "blas"):
        token = _blas_is_limited.set(True)
        try:
            yield
        finally:
            _blas_is_limited.reset(token)


@contextmanager
def second_thread() -> Iterator[Executor]:
    """It runs tasks in turn, with the caller's settings. Those not begun at the end never run."""

    def inherit(settings: list[tuple[ContextVar[Any], Any]]) -> None:
        for variable, value in settings:
            variable.set(value)

    executor = ThreadPoolExecutor(1, initializer=inherit, initargs=([*copy_context().items()],))
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return together(*(partial(work, item) for item in items))


def together(*tasks: Callable[[], Any]) -> list[Any]:
    """The tasks' results, in order. A task may itself call this."""
    if _threads.get() == 1 or len(tasks) <= 1:
        return [task() for task in tasks]
    pool = _pool(_threads.get())
    futures = {n: pool.submit(copy_context().run, task) for n, task in enumerate(tasks) if n}
    try:
        # The caller runs the first, and what no thread has started. If it only waited, all might.
        own = {n: task() for n, task in enumerate(tasks) if not n or futures[n].cancel()}
        return [own[n] if n in own else futures[n].result() for n in range(len(tasks))]
    finally:
        for future in futures.values():
            future.cancel()
