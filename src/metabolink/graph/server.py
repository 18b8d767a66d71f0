"""A Neo4j of the user's own, run from one folder on the bundled Java."""

from __future__ import annotations

import re
import secrets
import shlex
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import psutil
from filelock import FileLock

from metabolink.errors import DatabaseError
from metabolink.files import replacing
from metabolink.graph import server_settings as settings
from metabolink.graph.connection import Address, health
from metabolink.graph.jars import SERVER_PINS, jar_folder
from metabolink.graph.server_settings import HOST
from metabolink.progress import note, progress

START_SECONDS = 300
STOP_SECONDS = 30
PORTS_FLAG = "-Dmetabolink.ports="
MARKER = "metabolink.lock"


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    bolt: int
    http: int

    def alive(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        return False

    def end(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
            while self.alive():
                if time.monotonic() > deadline:
                    self.process.kill()
                time.sleep(0.05)


class LocalServer:
    pins = SERVER_PINS
    main_class = settings.MAIN_CLASS

    def __init__(self, home: Path, name: str) -> None:
        self.home = home.expanduser().resolve()
        self.name = name  # as the user gives it to --db
        self.password_file = self.home / "password"
        self.browser_archive = self.home / "web" / "neo4j-browser.zip"
        self._pid_file = self.home / "server.pid"
        self._log = self.home / "server.log"
        self._unproven = self.home / "data" / "never-answered"
        self._incoming = self.home / "data.restored"
        option = "" if name == "default" else f" --db {shlex.quote(name)}"
        self._stop_hint = f"metabolink db stop{option}"

    def start(self, announce: bool = True) -> Running:
        """The server of this folder, once it answers. It is started if need be."""
        self.prepare()
        with self._exclusive():
            # Further tries cover a server that had failed or was stopping, and a port just taken.
            for _ in range(3):
                if running := self.running():
                    if self._wait(running):
                        return running
                    continue
                jar_folder(self.pins)
                with progress("Starting Neo4j"):
                    running = self._launch()
                    started = self._wait(running)
                if started:
                    if announce:
                        note(f"Neo4j stays up for your next command. To stop it: {self._stop_hint}")
                    return running
                if "already in use" not in self._log.read_text(errors="replace"):
                    break
        raise self._failure("Neo4j did not start")

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        if not (self.home / MARKER).exists():
            return False
        with self.stopped() as was_running:
            self.trial().stop()
            return was_running

    @contextmanager
    def stopped(self) -> Iterator[bool]:
        """Stop the server, and keep other commands from starting it meanwhile."""
        with self._exclusive():
            running = self.running()
            if running:
                running.end()
            yield running is not None

    def trial(self) -> LocalServer:
        """A server inside this one's folder, where a backup is tried before it is taken on."""
        return type(self)(self.home / "trial", self.name)

    def has_data(self) -> bool:
        return (self.home / "data" / "databases").exists() or self._incoming.exists()

    def take_on_trial(self) -> None:
        """While stopped: make the trial's data this server's. The one rename decides it."""
        self._settle_incoming()
        (self.trial().home / "data").rename(self._incoming)
        self._settle_incoming()

    def admin(self, *arguments: str) -> None:
        """Run neo4j-admin. The server has to be stopped."""
        if not (self.home / "conf").exists():
            settings.write_settings(self.home, self.settings(*free_ports([])))
        options = ("-XX:TieredStopAtLevel=1", settings.ADMIN_CLASS)
        with self._log.open("wb") as log:
            result = subprocess.run(
                settings.java_command(jar_folder(self.pins), *options, *arguments),
                cwd=self.home,
                env=settings.java_environment(self.home),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if result.returncode:
            raise self._failure(f"neo4j-admin {' '.join(arguments[:2])} failed")

    def running(self) -> Running | None:
        """Find the server by its command line: a recorded pid may since have been reused."""
        signature = {self.main_class, f"--home-dir={self.home}"}
        for pid in chain(self._recorded()[:1], psutil.pids()):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                words = process.cmdline()
                if signature <= set(words) and process.username() == psutil.Process().username():
                    ports = next(word for word in words if word.startswith(PORTS_FLAG))
                    return Running(process, *map(int, ports.removeprefix(PORTS_FLAG).split(",")))
        return None

    def address(self, running: Running) -> Address:
        password = self.password_file.read_text().strip()
        return Address(f"bolt://{HOST}:{running.bolt}", "neo4j", password, "neo4j")

    def settings(self, bolt: int, http: int) -> dict[str, str]:
        return settings.neo4j_settings(bolt, http)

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
        with self._exclusive():
            if self.password_file.exists():
                return
            if self.has_data():
                raise DatabaseError(f"{self.password_file} is missing. Put it back from a copy.")
            with replacing(self.password_file) as draft:
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_hex(16))

    def _exclusive(self) -> AbstractContextManager[object]:
        return FileLock(self.home / "start.lock")

    def _recorded(self) -> list[int]:
        """The last start's pid and ports, as far as they can be read."""
        with suppress(OSError, ValueError):
            return [abs(int(word)) for word in self._pid_file.read_text().split()]
        return []

    def _launch(self) -> Running:
        bolt, http = free_ports(self._recorded()[1:3])
        self.browser_archive.parent.mkdir(exist_ok=True)
        settings.write_settings(self.home, self.settings(bolt, http))
        self._settle_incoming()
        if self._unproven.exists():  # a first start was cut off, and left a half-made store
            shutil.rmtree(self._unproven.parent)
        if not self.has_data():
            self._unproven.parent.mkdir(exist_ok=True)
            self._unproven.touch()
        if not (self.home / "data" / "databases" / "system").exists():
            # The @file form keeps the password out of the process list.
            self.admin("dbms", "set-initial-password", f"@{self.password_file.name}")
        command = settings.java_command(
            jar_folder(self.pins),
            f"{PORTS_FLAG}{bolt},{http}",
            self.main_class,
            f"--home-dir={self.home}",
            f"--config-dir={self.home / 'conf'}",
            "--console-mode",
        )
        with self._log.open("wb") as log:
            process = psutil.Popen(
                command,
                cwd=self.home,
                env=settings.java_environment(self.home),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C in the terminal must not reach it
            )
        self._pid_file.write_text(f"{process.pid} {bolt} {http}\n")
        return Running(process, bolt, http)

    def _settle_incoming(self) -> None:
        if self._incoming.exists():
            shutil.rmtree(self.home / "data", ignore_errors=True)
            self._incoming.rename(self.home / "data")

    def _wait(self, running: Running) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while running.alive():
            state = health(self.address(running))
            if state == "answers":
                self._unproven.unlink(missing_ok=True)
                return True
            if state == "failed":  # after a full disk, say: only a new start recovers
                running.end()
            if time.monotonic() > deadline:
                raise self._failure("Neo4j does not answer")
            time.sleep(0.1)
        return False

    def _failure(self, what: str) -> DatabaseError:
        causes = re.findall(r"(?:Caused by:|ERROR) +(.*)", self._log.read_text(errors="replace"))
        cause = f": {causes[-1][:200]}" if causes else "."
        return DatabaseError(f"{what}{cause}\nCheck free space, and see {self._log}")


def free_ports(preferred: list[int]) -> tuple[int, int]:
    """Two free ports; the last start's if possible, so that bookmarks keep working."""
    ports: list[int] = []
    with ExitStack() as held:
        for wanted in chain(preferred, (0, 0)):
            with suppress(OSError, OverflowError):
                ports.append(
                    held.enter_context(socket.create_server((HOST, wanted))).getsockname()[1]
                )
    return ports[0], ports[1]
