"""The folder of a local database: its password, its lock and the state of its data."""

import hashlib
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from metabolink.errors import DatabaseError
from metabolink.files import replacing
from metabolink.graph.usage import Usage
from metabolink.progress import announce
from metabolink.wording import call, option

MARKER = "metabolink.lock"
POLL_SECONDS = 0.5
HASH_ROUNDS = 1024  # Neo4j's own number


class DatabaseFolder:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self.data = self.home / "data"
        self.password_file = self.home / "password"
        self.browser_archive = self.home / "web" / "neo4j-browser.zip"
        self.dump = self.home / "neo4j.dump"  # exists only during a backup or a restore
        self.draft_pointer = self.home / "backup-draft"  # names a backup while it is being written
        # While this exists, no command but its maker has reached the store.
        self._being_made = self.data / "never-answered"
        self._incoming = self.home / "data.restored"
        self._lock = FileLock(self.home / "start.lock")
        self._usage = Usage(self.home / "in-use")

    def prepare(self) -> None:
        """Make the folder and its password, which only their owner can read."""
        self.refuse_unfit_folder()
        if not self.is_prepared():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.home.chmod(0o700)
            (self.home / MARKER).touch()
        with self.exclusive():
            if self.password_file.exists():
                return
            if self.has_data():
                raise DatabaseError(f"{self.password_file} is missing. Put it back from a copy.")
            with replacing(self.password_file) as draft:
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_hex(16))

    def refuse_unfit_folder(self) -> None:
        if self.home.is_file():
            raise DatabaseError(f"{self.home} is a file. For a backup: {call('restore', 'FILE')}")
        # In this order, as another command may be preparing it just now.
        if any(self.home.glob("*")) and not self.is_prepared():
            raise DatabaseError(
                f"{self.home} holds other files. Give {option('db')} an empty or a new folder."
            )

    def is_prepared(self) -> bool:
        return (self.home / MARKER).exists()

    def has_data(self) -> bool:
        return any(self.data.glob("*")) or self._incoming.exists()

    def is_new(self) -> bool:
        """Whether the database has yet to be made, or its making was cut off."""
        return not self.has_data() or (self._being_made.exists() and not self._incoming.exists())

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keeps other commands from starting, stopping or connecting to the server."""
        try:
            held = self._lock.acquire(timeout=2)
        except Timeout:
            announce("Waiting for another command that is using this database ...")
            held = self._lock.acquire()
        with held:
            yield

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps other commands from restarting the server. Any number may hold it."""
        if not self.is_prepared():
            yield
            return
        with self.exclusive():
            self._usage.processes()  # tidies up after earlier commands
            held = self._usage.own_lock().acquire()
        with held:
            yield

    @contextmanager
    def idle(self) -> Iterator[None]:
        """As `exclusive`, once no other command has the database in use."""
        # Or two commands that both want a restart would wait for each other.
        self._usage.own_lock().release(force=True)
        told = False
        while True:
            with self.exclusive():
                if not (others := self._usage.processes()):
                    yield
                    return
            if not told:
                announce(
                    "This restarts the server, so it waits for another command that is using the "
                    f"database (process {', '.join(others)}) ..."
                )
                told = True
            time.sleep(POLL_SECONDS)

    @contextmanager
    def _all_or_nothing(self, end_processes: Callable[[], object]) -> Iterator[None]:
        """For making a new database. What a kill leaves of it is dropped by the next command."""

        def drop() -> None:
            end_processes()
            for entry in set(self.data.iterdir()) - {self._being_made}:
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()

        if self._being_made.exists():
            announce("The making of this database was cut off, so it starts afresh.")
        self.data.mkdir(exist_ok=True)
        self._being_made.touch()
        drop()
        try:
            yield
        except BaseException:
            drop()
            self._being_made.unlink()
            raise
        self._being_made.unlink()

    def _set_first_password(self) -> None:
        """Write the file that `neo4j-admin dbms set-initial-password` would, but without Java."""
        if (self.data / "databases" / "system").exists():
            return
        salt = secrets.token_bytes(32)
        digest = salt + self.password_file.read_text().strip().encode()
        for _ in range(HASH_ROUNDS):
            digest = hashlib.sha256(digest).digest()
        (self.data / "dbms").mkdir(parents=True, exist_ok=True)
        with replacing(self.data / "dbms" / "auth.ini") as draft:
            draft.write_text(f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{HASH_ROUNDS}:\n")

    def _settle_incoming(self) -> None:
        if self._incoming.exists():
            shutil.rmtree(self.data, ignore_errors=True)
            self._incoming.rename(self.data)
