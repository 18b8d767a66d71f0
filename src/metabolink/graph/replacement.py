"""Replaces one set of relationships with another, which readers take up at one moment."""

from typing import Any

from metabolink.graph.bulk import DELETED_LINKS_PER_BATCH
from metabolink.graph.jobs import Job, run_jobs
from metabolink.graph.writer import Statement, TransactionTooLargeError, Writer


def replace_links(writer: Writer, old: list[Statement], new: list[Job], switch: Statement) -> None:
    """Each of `old` is a MATCH that binds `r` to old links only. `switch` points readers to `new`.

    It is one transaction if the server has the memory. If not, both sets exist side by side for a
    while, and what a kill leaves of either is among the next call's old links.
    """
    removals = [(f"{match} DELETE r", values) for match, values in old]
    try:
        writer.swap([*removals, *(batch for job in new for batch in job.statements), switch])
    except TransactionTooLargeError:
        run_jobs(writer, "Writing in smaller steps, as the server has little memory", new, lanes=1)
        writer.swap([switch])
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
