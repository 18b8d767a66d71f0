"""A connection to one Neo4j database: reading, the format check, and errors in plain words."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, cast

import neo4j
from neo4j import exceptions

from metabolink.errors import DatabaseError

FORMAT_VERSION = 2
RETRY_SECONDS = 5
CLUSTER_RETRY_SECONDS = 90  # electing a new leader can take over 20
UNANSWERED_COMMITS = 10  # of one transaction, before giving up

Result = TypeVar("Result")

_SWAP_COUNT = "MATCH (c:_Control {id: 'swaps'}) RETURN c.count"

# The driver would otherwise print each retry to stderr.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Address:
    uri: str
    user: str
    password: str = field(repr=False)
    database: str | None

    def driver(self) -> neo4j.Driver:
        may_be_cluster = self.uri.startswith("neo4j")  # bolt:// names a single server
        return neo4j.GraphDatabase.driver(
            self.uri,
            auth=(self.user, self.password) if self.password else None,
            connection_timeout=10,
            max_transaction_retry_time=CLUSTER_RETRY_SECONDS if may_be_cluster else RETRY_SECONDS,
            initial_retry_delay=0.1,
            retry_delay_multiplier=1.4,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )


def health(address: Address) -> Literal["answers", "starting", "failed"]:
    """The port opens seconds before the database answers, and stays open if the database fails."""
    try:
        with address.driver() as driver:
            with suppress(exceptions.Neo4jError), driver.session(database=address.database) as data:
                data.run("RETURN 1").consume()
                return "answers"
            with driver.session(database="system") as system:
                problems = system.run("SHOW DATABASES YIELD statusMessage").value()
    except exceptions.AuthError as error:
        raise _in_plain_words(error, address) from None
    except (exceptions.GqlError, OSError):
        return "starting"
    return "failed" if any(problems) else "starting"


class Graph:
    def __init__(self, address: Address, read_only: bool = False) -> None:
        self.address = address
        self._read_only = read_only
        self._driver = address.driver()
        self._kept: dict[Hashable, tuple[frozenset[str], Any]] = {}
        self._turns: dict[Hashable, threading.Lock] = {}
        try:
            self._check_format()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        if self._read_only and access != neo4j.READ_ACCESS:
            raise DatabaseError("This connection only reads.")
        try:
            with self._driver.session(
                database=self.address.database,
                default_access_mode=access,
                fetch_size=-1,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session:
                yield session
        except exceptions.GqlError as error:
            raise _in_plain_words(error, self.address) from error

    def read(
        self, query: str, parameters: Mapping[str, Any] | None = None, /, **named: Any
    ) -> list[neo4j.Record]:
        """Records are tuples that also take a column's name as index."""
        values = {**(parameters or {}), **named}
        return self.repeatable(lambda tx: list(tx.run(query, values)), neo4j.READ_ACCESS)

    def repeatable(
        self, work: Callable[[neo4j.ManagedTransaction], Result], access: str = neo4j.WRITE_ACCESS
    ) -> Result:
        """One transaction, for work that does no harm if it runs twice."""
        with self.session(access) as session:
            execute = session.execute_read if access == neo4j.READ_ACCESS else session.execute_write
            # The driver retries everything but a commit that got no answer.
            for _ in range(UNANSWERED_COMMITS - 1):
                with suppress(exceptions.IncompleteCommit):
                    return execute(work)
            return execute(work)

    def consistent_read(self, reading: Callable[[], Result]) -> Result:
        """Repeat `reading` until no swap (see Writer.swap) has overlapped it.

        Neo4j lets a running query see part of another transaction's commit. But our next
        transaction waits for every commit that this one may have seen, through its bookmark. So
        the count afterwards shows any such swap, and no lock is needed.
        """
        while True:
            before = self.swap_count()
            try:
                result = reading()
            except Exception:  # half a commit can break a reader in any way
                self.swap_count()  # a failed transaction leaves no bookmark
                if self.swap_count() == before:
                    raise
            else:
                if self.swap_count() == before:
                    return result

    def until_next_commit(self, key: Hashable, reading: Callable[[], Result]) -> Result:
        """The result of `reading`, kept until anyone writes to the database. Do not change it.

        A transaction's bookmark names the last commit, so it shows even one changed property.
        """
        with self.session(neo4j.READ_ACCESS) as session:
            session.execute_read(lambda tx: tx.run(_SWAP_COUNT).consume())
            bookmark = session.last_bookmarks().raw_values
        with self._turns.setdefault(key, threading.Lock()):  # a second asker waits for the first
            kept = self._kept.get(key)
            if not (kept and bookmark and kept[0] == bookmark):
                kept = self._kept[key] = bookmark, reading()
        return cast(Result, kept[1])

    def swap_count(self) -> int | None:
        """It rises with each load, correction and training."""
        counts = self.read(_SWAP_COUNT)
        return counts[0][0] if counts else None

    def _check_format(self) -> None:
        # Not through `read`, whose retries would delay the news of a wrong address.
        with self.session(neo4j.READ_ACCESS) as session:
            occupied = session.run("MATCH (n) RETURN count(n)").value()[0]
            versions = session.run("MATCH (c:_Control {id: 'format'}) RETURN c.version").value()
        if occupied and not versions:
            raise DatabaseError(
                f"The database at {self.address.uri} holds data that metabolink did not create. "
                "Use an empty one."
            )
        if versions and versions[0] > FORMAT_VERSION:
            raise DatabaseError(
                f"This graph has format {versions[0]}, and this metabolink reads up to "
                f"{FORMAT_VERSION}. Upgrade metabolink."
            )


def _in_plain_words(error: exceptions.GqlError, address: Address) -> DatabaseError:
    if isinstance(error, exceptions.AuthError):
        return DatabaseError(
            f"Neo4j at {address.uri} refused the login of '{address.user}'. "
            "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    if isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired):
        return DatabaseError(
            f"No connection to Neo4j at {address.uri}: it is unreachable, or has stopped.\n"
            "Once it is back, run the same command again; nothing is lost or doubled."
        )
    message = str(getattr(error, "message", None) or error).splitlines()[0]
    if isinstance(error, exceptions.DatabaseError | exceptions.TransientError):
        message += "\nCheck the server's free space and memory, and run the same command again."
    return DatabaseError(f"Neo4j: {message}")
