"""The folder of a local database: its password, its lock and the state of its data."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from metabolink.errors import DatabaseError
from metabolink.files import replacing
from metabolink.progress import note

MARKER = "metabolink.lock"


class DatabaseFolder:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self.data = self.home / "data"
        self.password_file = self.home / "password"
        self.browser_archive = self.home / "web" / "neo4j-browser.zip"
        # While this exists, no command but its maker has reached the store.
        self._being_made = self.data / "never-answered"
        self._incoming = self.home / "data.restored"
        self._lock = FileLock(self.home / "start.lock")

    def prepare(self) -> None:
        """Make the folder and its password, which only their owner can read."""
        marker = self.home / MARKER
        if self.home.is_file():
            raise DatabaseError(f"{self.home} is a file. For a backup: metabolink db restore FILE")
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not marker.exists():
            if any(self.home.iterdir()) and not marker.exists():
                raise DatabaseError(
                    f"{self.home} holds other files. Give --db an empty or a new folder."
                )
            self.home.chmod(0o700)
            marker.touch()
        with self.exclusive():
            if self.password_file.exists():
                return
            if self.has_data():
                raise DatabaseError(f"{self.password_file} is missing. Put it back from a copy.")
            with replacing(self.password_file) as draft:
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_hex(16))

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
            note("Waiting for another command that is using this database ...")
            held = self._lock.acquire()
        with held:
            yield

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
            note("The making of this database was cut off, so it starts afresh.")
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

    def _settle_incoming(self) -> None:
        if self._incoming.exists():
            shutil.rmtree(self.data, ignore_errors=True)
            self._incoming.rename(self.data)
