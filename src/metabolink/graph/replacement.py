"""Replaces one set of relationships with another, which readers take up at one moment."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import tee
from typing import Any

from metabolink.graph.bulk import DELETED_LINKS_PER_BATCH
from metabolink.graph.jobs import Job, run_jobs
from metabolink.graph.writer import COUNT_SWAP, Statement, TransactionTooLargeError, Writer

Switch = Callable[[], Statement]  # called once all new jobs have been taken


class _Replacement:
    """Its statements are made as they are sent, and again if the transaction is retried."""

    def __init__(self, old: list[Statement], new: Iterable[Job], switch: Switch) -> None:
        self._old, self._switch = old, switch
        [self._new] = tee(new, 1)

    def jobs(self) -> Iterator[Job]:
        return copy(self._new)

    def __iter__(self) -> Iterator[Statement]:
        yield from ((f"{match} DELETE r", values) for match, values in self._old)
        for job in self.jobs():
            yield from job.statements
        yield from (self._switch(), COUNT_SWAP)


def replace_links(writer: Writer, old: list[Statement], new: Iterable[Job], switch: Switch) -> None:
    """Each of `old` is a MATCH that binds `r` to old links only. `switch` points readers to `new`.

    It is one transaction if the server has the memory. If not, both sets exist side by side for a
    while, and what a kill leaves of either is among the next call's old links.
    """
    replacement = _Replacement(old, new, switch)
    try:
        writer.transact(replacement)
    except TransactionTooLargeError:
        description = "Writing in smaller steps, as the server has little memory"
        run_jobs(writer, description, list(replacement.jobs()), lanes=1)
        writer.swap([switch()])
        for match, values in old:
            _delete_in_batches(writer, match, values)


def _delete_in_batches(writer: Writer, match: str, values: dict[str, Any]) -> None:
    limit = DELETED_LINKS_PER_BATCH
    while writer.graph.read(f"{match} RETURN 1 LIMIT 1", values):
        try:
            writer.write(f"{match} WITH r LIMIT $limit DELETE r", limit=limit, **values)
        except TransactionTooLargeError:
            if limit == 1:
                raise
            limit //= 2
