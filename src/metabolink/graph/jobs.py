"""Runs batches of statements side by side, each batch as a transaction."""

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from metabolink.graph.writer import LANES, Statement, Writer
from metabolink.progress import progress


@dataclass
class Job:
    rows: int
    statements: Iterator[Statement]


def run_jobs(writer: Writer, description: str, jobs: list[Job], lanes: int = LANES) -> None:
    """Threads start at opposite ends, to meet few of the same nodes.

    With one lane they take turns, so that one prepares a batch while the other's is written.
    """
    waiting = deque(job for job in jobs if job.rows)
    if not waiting:
        return
    total = sum(job.rows for job in waiting)
    threads = max(lanes, 2)
    turn = threading.Lock()
    in_lane = [threading.Lock() for _ in range(lanes)]

    def next_batch(thread: int) -> Statement | None:
        end = -1 if thread % 2 else 0
        with turn:
            while waiting:
                if statement := next(waiting[end].statements, None):
                    return statement
                del waiting[end]
        return None

    def work(thread: int) -> None:
        lane = thread % lanes
        while statement := next_batch(thread):
            with in_lane[lane]:
                writer.transact([statement], lane)
            rows = statement[1]["rows"]
            advance(rows if isinstance(rows, int) else len(rows))

    with progress(description, total) as advance, ThreadPoolExecutor(threads) as pool:
        try:
            for finished in as_completed([pool.submit(work, thread) for thread in range(threads)]):
                finished.result()
        finally:
            with turn:  # after an error or Ctrl-C, the threads end with their present batch
                waiting.clear()
