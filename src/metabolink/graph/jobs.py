"""Runs batches of rows side by side, each batch as a transaction."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

import pyarrow as pa

from metabolink.graph.writer import LANES, Statement, TransactionTooLargeError, Writer
from metabolink.progress import progress


@dataclass
class Job:
    rows: pa.Table
    batch_rows: int  # lowered if the server has too little memory for that many
    statement: Callable[[pa.Table], Statement]  # writes one batch

    def batches(self, rows: pa.Table) -> Iterator[pa.Table]:
        while len(rows):
            batch = rows.slice(0, self.batch_rows)
            rows = rows.slice(len(batch))
            yield batch

    @property
    def statements(self) -> Iterator[Statement]:
        """The whole job, for a caller that runs it in a transaction of its own."""
        return map(self.statement, self.batches(self.rows))


def run_jobs(writer: Writer, description: str, jobs: list[Job], lanes: int = LANES) -> None:
    """Threads start at opposite ends, to meet few of the same nodes.

    With one lane they take turns, so that one prepares a batch while the other's is written.
    """
    waiting = deque((job, job.batches(job.rows)) for job in jobs if len(job.rows))
    if not waiting:
        return
    total = sum(len(job.rows) for job in jobs)
    threads = max(lanes, 2)
    turn = threading.Lock()
    in_lane = [threading.Lock() for _ in range(lanes)]

    def next_batch(thread: int) -> tuple[Job, pa.Table] | None:
        end = -1 if thread % 2 else 0
        with turn:
            while waiting:
                job, batches = waiting[end]
                if (batch := next(batches, None)) is not None:
                    return job, batch
                del waiting[end]
        return None

    def write(job: Job, batch: pa.Table, lane: int) -> None:
        statement = job.statement(batch)
        try:
            with in_lane[lane]:
                writer.transact([statement], lane)
        except TransactionTooLargeError:
            if len(batch) == 1:
                raise
            job.batch_rows = min(job.batch_rows, len(batch) // 2)
            for part in job.batches(batch):
                write(job, part, lane)
        else:
            advance(len(batch))

    def work(thread: int) -> None:
        while upcoming := next_batch(thread):
            write(*upcoming, lane=thread % lanes)

    with progress(description, total) as advance, ThreadPoolExecutor(threads) as pool:
        try:
            for finished in as_completed([pool.submit(work, thread) for thread in range(threads)]):
                finished.result()
        finally:
            with turn:  # after an error or Ctrl-C, the threads end with their present batch
                waiting.clear()
