"""A Neo4j of the user's own, run from one folder on the bundled Java."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from metabolink.errors import LOAD_FIRST, DatabaseError, NotReadyError
from metabolink.graph import processes
from metabolink.graph import server_settings as settings
from metabolink.graph.connection import Address, health
from metabolink.graph.database_folder import DatabaseFolder
from metabolink.graph.jars import SERVER_PINS, jar_folder
from metabolink.graph.java import FOR_LITTLE_DATA, java_command, java_environment
from metabolink.graph.processes import STOP_SECONDS, Running, free_ports
from metabolink.graph.server_settings import HOST
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.wording import call

START_SECONDS = 300
POLL_SECONDS = 0.02
PORTS_FLAG = "-Dmetabolink.ports="


class LocalServer(DatabaseFolder):
    pins = SERVER_PINS
    main_class = settings.MAIN_CLASS

    def __init__(self, home: Path, name: str) -> None:
        super().__init__(home)
        self.name = name  # as the user gave it
        self._pid_file = self.home / "server.pid"
        self._log = self.home / "server.log"
        self._home_option = f"--home-dir={self.home}"
        self.restore_lock = self.home / "restore.lock"
        self._stop_hint = call("stop") if name == "default" else call("stop", db=name)

    def start(self, stop_hint: bool = True, create: bool = False) -> Running:
        """The server of this folder, once it answers. It is started if need be.

        A database is made only with `create`, since a name that has none is most often misspelt.
        """
        if not create:
            self._require_database()
        self.prepare()
        with self.exclusive():
            self._remove_leftovers()
            if not self.is_new():
                return self._start(stop_hint)
            with self._all_or_nothing(self._end_processes):
                return self._start(stop_hint)

    def started(self) -> Running:
        """As `start`, for a caller that leaves a stopped server stopped."""
        self._require_database()
        if not self.running():
            raise NotReadyError(f"The database is stopped. Start it with: {call('start')}")
        return self.start()

    def _require_database(self) -> None:
        if self.is_prepared():
            with self.exclusive():  # another command may be making it
                if not self.is_new():
                    return
        self.refuse_unfit_folder()
        others = sorted(
            folder.name
            for folder in self.home.parent.glob("*")
            if folder != self.home and _is_database(folder)
        )
        beside = f" Beside it: {', '.join(others)}." if others else ""
        raise NotReadyError(f"There is no database '{self.name}'.{beside}\n{LOAD_FIRST}")

    @contextmanager
    def making(self, small: bool = False) -> Iterator[Callable[[], Address] | None]:
        """Make a new database while others wait. Yields None if the database exists.

        Otherwise it yields the function that starts the server, before which the importer may
        fill its files. A `small` database needs no importer, so its start begins at once.
        """
        self.prepare()
        with self.exclusive():
            if not self.is_new():
                yield None
                return
            with self._all_or_nothing(self._end_processes):
                launched = self._launch(*FOR_LITTLE_DATA) if small else None
                yield lambda: self.address(self._start(True, launched))

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        if not self.is_prepared():
            return False
        with self.stopped() as was_running:
            self.trial().stop()
            self._remove_leftovers()
            return was_running

    @contextmanager
    def stopped(self) -> Iterator[bool]:
        """Stop the server, and keep other commands from starting it meanwhile."""
        with self.exclusive():
            yield self._end_processes()

    def trial(self) -> LocalServer:
        """A server inside this one's folder, where a backup is tried before it is taken on."""
        return type(self)(self.home / "trial", self.name)

    def discard_trial(self) -> None:
        trial = self.trial()
        trial.stop()
        shutil.rmtree(trial.home, ignore_errors=True)

    def take_on_trial(self) -> None:
        """While stopped: make the trial's data this server's. The one rename decides it."""
        self._settle_incoming()
        self.trial().data.rename(self._incoming)
        self._settle_incoming()

    def admin(self, *arguments: str) -> None:
        """Run neo4j-admin. The server has to be stopped."""
        if not (self.home / "conf").exists():
            settings.write_settings(self.home, self.settings(*free_ports([])))
        command = java_command(jar_folder(self.pins), settings.ADMIN_CLASS)
        log_file = self.home / f"admin-{arguments[0]}.log"
        with log_file.open("wb") as log:
            result = subprocess.run(
                [*command, *arguments],
                cwd=self.home,
                env=java_environment(self.home),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if result.returncode:
            raise _failure(f"neo4j-admin {' '.join(arguments[:2])} failed", log_file)

    def running(self) -> Running | None:
        if process := processes.find(self.main_class, self._is_own, self._recorded()[:1]):
            with suppress(psutil.Error, StopIteration):  # it has just ended
                ports = next(word for word in process.cmdline() if word.startswith(PORTS_FLAG))
                return Running(process, *map(int, ports.removeprefix(PORTS_FLAG).split(",")))
        return None

    def address(self, running: Running) -> Address:
        password = self.password_file.read_text().strip()
        return Address(f"bolt://{HOST}:{running.bolt}", "neo4j", password, "neo4j")

    def settings(self, bolt: int, http: int) -> dict[str, str]:
        return settings.neo4j_settings(bolt, http, self.browser_archive.exists())

    def _is_own(self, process: psutil.Process) -> bool:
        """By its working folder, which follows a rename. A move to another disk deletes that."""
        folder = Path(process.cwd())
        return folder == self.home or (
            not folder.exists() and self._recorded()[:1] == [process.pid]
        )

    def _has_moved(self, running: Running) -> bool:
        with suppress(psutil.Error):
            return self._home_option not in running.process.cmdline()
        return False

    def _remove_leftovers(self) -> None:
        """Remove the copies of the data that a killed backup or restore leaves."""
        if self.dump.exists():
            self._end_admin()
            self.dump.unlink(missing_ok=True)
        with suppress(OSError):
            draft = Path(os.fsdecode(self.draft_pointer.read_bytes()))
            self.draft_pointer.unlink()
            if draft.match(".*.part.*"):
                draft.unlink()
        if self.trial().home.exists():
            with suppress(Timeout), FileLock(self.restore_lock, timeout=0):
                self.discard_trial()

    def _end_admin(self) -> None:
        while admin := processes.find(settings.ADMIN_CLASS, self._is_own, []):
            processes.end(admin, patience=0)

    def _end_processes(self) -> bool:
        """End the server, and any neo4j-admin of a killed command. Was there a server?"""
        self._end_admin()
        if running := self.running():
            # A server that stops in good order writes to the folder's old path.
            processes.end(running.process, 0 if self._has_moved(running) else STOP_SECONDS)
        return running is not None

    def _start(self, stop_hint: bool, launched: Running | None = None) -> Running:
        # Further tries cover a server that had failed or was stopping, and a port just taken.
        for _ in range(3):
            if not launched and (running := self.running()) and not self._has_moved(running):
                if self._wait(running):
                    return running
                continue
            jar_folder(self.pins)
            with progress("Starting Neo4j"):
                running, launched = launched or self._launch(), None
                started = self._wait(running)
            if started:
                if stop_hint:
                    note(f"Neo4j stays up for your next command. To stop it: {self._stop_hint}")
                return running
            if "already in use" not in self._log.read_text(errors="replace"):
                break
        raise _failure("Neo4j did not start", self._log)

    def _recorded(self) -> list[int]:
        """The last start's pid and ports, as far as they can be read."""
        with suppress(OSError, ValueError):
            return [abs(int(word)) for word in self._pid_file.read_text().split()]
        return []

    def _launch(self, *java_options: str) -> Running:
        self._end_processes()
        bolt, http = free_ports(self._recorded()[1:3])
        self.browser_archive.parent.mkdir(exist_ok=True)
        settings.write_settings(self.home, self.settings(bolt, http))
        self._settle_incoming()
        self._set_first_password()
        command = java_command(
            jar_folder(self.pins),
            *java_options,
            f"{PORTS_FLAG}{bolt},{http}",
            self.main_class,
            self._home_option,
            f"--config-dir={self.home / 'conf'}",
            "--console-mode",
        )
        with self._log.open("wb") as log:
            process = psutil.Popen(
                command,
                cwd=self.home,
                env=java_environment(self.home),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **processes.detached(),
            )
        self._pid_file.write_text(f"{process.pid} {bolt} {http}\n")
        return Running(process, bolt, http)

    def _wait(self, running: Running) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while running.alive():
            state = health(self.address(running))
            if state == "answers":
                return True
            if state == "failed":  # after a full disk, say: only a new start recovers
                processes.end(running.process)
            if time.monotonic() > deadline:
                raise _failure("Neo4j does not answer", self._log)
            time.sleep(POLL_SECONDS)
        return False


def _is_database(folder: Path) -> bool:
    with suppress(OSError):
        return DatabaseFolder(folder).is_prepared() and not DatabaseFolder(folder).is_new()
    return False


def _failure(what: str, log: Path) -> DatabaseError:
    causes = re.findall(r"(?:Caused by:|ERROR) +(.*)", log.read_text(errors="replace"))
    cause = f": {causes[-1][:200]}" if causes else "."
    return DatabaseError(f"{what}{cause}\nCheck free space, and see {log}")
