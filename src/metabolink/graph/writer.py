"""The one writer of a database. Each of its transactions is applied exactly once."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import neo4j
from neo4j import exceptions

from metabolink.errors import DatabaseError
from metabolink.graph.connection import FORMAT_VERSION, Graph
from metabolink.progress import announce

LANES = 2  # transactions that may run side by side
WAIT_SECONDS = 60  # for another writer
PROBE_SECONDS = 2
MOST_FAILED_COMMITS = 2  # of one transaction, before it counts as too large

Statement = tuple[str, dict[str, Any]]
FENCES = [f"fence-{lane}" for lane in range(LANES)]
COUNT_SWAP: Statement = (
    "MATCH (c:_Control {id: 'swaps'}) SET c.count = coalesce(c.count, 0) + 1",
    {},
)

_CREATE_CONTROLS = """
FOREACH (id IN $ids | MERGE (:_Control {id: id}))
MERGE (c:_Control {id: 'format'}) ON CREATE SET c.version = $version
"""
# The first SET takes the lock, so that what is read next is settled.
_PASS_FENCE = """
MATCH (f:_Control {id: $fence}) SET f.held = true
WITH f, f.writer AS writer, f.last AS last SET f.last = $transaction
RETURN writer, last
"""


class TransactionTooLargeError(DatabaseError):
    """The server has too little memory for this transaction. None of it was applied."""

    def __init__(self) -> None:
        super().__init__(
            "The server could not commit a transaction of this size. Check its free space, and "
            "raise its dbms.memory.transaction.total.max and db.memory.transaction.max."
        )


class Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._id = uuid.uuid4().hex
        # A killed writer frees the lock while its last commit may still be landing. That commit
        # holds a fence, so claiming the fences waits for it.
        claim = "MATCH (f:_Control) WHERE f.id IN $fences SET f.writer = $writer"
        graph.repeatable(lambda tx: tx.run(claim, fences=FENCES, writer=self._id).consume())

    def write(self, query: str, /, **parameters: Any) -> None:
        self.transact([(query, parameters)])

    def transact(self, statements: Iterable[Statement], lane: int = 0) -> None:
        """Run the statements in one transaction, and all of them again if the connection drops."""
        transaction, failed_commits = uuid.uuid4().hex, 0

        def work(tx: neo4j.ManagedTransaction) -> None:
            nonlocal failed_commits
            passed = tx.run(_PASS_FENCE, fence=FENCES[lane], transaction=transaction)
            writer, last = passed.single(strict=True)
            if writer != self._id:
                raise DatabaseError("Another writer took over. Run the same command again.")
            if last == transaction:  # it was committed, and only the answer was lost
                return
            # The driver retries a lack of memory at the same size. When that comes in the commit,
            # it does not tell us the cause.
            if failed_commits >= MOST_FAILED_COMMITS:
                raise TransactionTooLargeError
            try:
                for query, parameters in statements:
                    tx.run(query, parameters).consume()
            except exceptions.Neo4jError as error:
                if _lacks_memory(error):
                    raise TransactionTooLargeError from error
                raise
            failed_commits += 1  # read only if the driver comes back

        try:
            self.graph.repeatable(work)
        except DatabaseError as error:
            if _lacks_memory(error.__cause__):
                raise TransactionTooLargeError from error
            raise

    def swap(self, statements: Sequence[Statement]) -> None:
        """A transaction that readers in `Graph.consistent_read` see whole or not at all."""
        self.transact([*statements, COUNT_SWAP])


def _lacks_memory(error: BaseException | None) -> bool:
    return "Memory" in str(getattr(error, "code", ""))


def ensure_schema(graph: Graph, definitions: dict[str, str]) -> None:
    """Create those of the named constraints and indexes that are missing."""
    present = {name for (name,) in graph.read("SHOW INDEXES YIELD name")}
    missing = [statement for name, statement in definitions.items() if name not in present]
    if missing:
        graph.repeatable(lambda tx: [tx.run(one).consume() for one in missing])


def unique_ids(*labels: str) -> dict[str, str]:
    return {
        f"{label}_id": f"CREATE CONSTRAINT {label}_id IF NOT EXISTS "
        f"FOR (n:{label}) REQUIRE n.id IS UNIQUE"
        for label in labels
    }


@contextmanager
def writing(graph: Graph) -> Iterator[Writer]:
    """Hold the database's write lock, which the server frees if this process dies."""
    if not graph.read("MATCH (c:_Control {id: 'lock'}) RETURN 1"):
        _create_controls(graph)
    with graph.session() as session:
        lock = _acquire(session)
        try:
            yield Writer(graph)
        finally:
            with suppress(exceptions.GqlError):
                lock.close()


def _create_controls(graph: Graph) -> None:
    # Two first writers may race here; the loser finds the constraint in place.
    with suppress(DatabaseError):
        ensure_schema(graph, unique_ids("_Control"))
    ensure_schema(graph, unique_ids("_Control"))
    values: dict[str, Any] = {"ids": ["lock", "swaps", *FENCES], "version": FORMAT_VERSION}
    graph.repeatable(lambda tx: tx.run(_CREATE_CONTROLS, values).consume())


def _acquire(session: neo4j.Session) -> neo4j.Transaction:
    take = "MATCH (c:_Control {id: 'lock'}) SET c.held = true"
    deadline = time.monotonic() + WAIT_SECONDS
    told = False
    # The lock's own transaction cannot have a time limit, so a short one tries first.
    while not _is_free(session, take):
        if time.monotonic() > deadline:
            raise DatabaseError(
                "Another command is still writing to this database. Try again when it has finished."
            )
        if not told:
            announce("Waiting for another command that is writing to this database ...")
            told = True
    lock = session.begin_transaction(timeout=0)
    lock.run(take).consume()
    return lock


def _is_free(session: neo4j.Session, take: str) -> bool:
    try:
        with session.begin_transaction(timeout=PROBE_SECONDS) as probe:
            probe.run(take).consume()
            probe.rollback()
    except exceptions.Neo4jError as error:
        if "TimedOut" in str(error.code) or "LockClientStopped" in str(error.code):
            return False
        raise
    return True
