"""A Neo4j of the user's own, run from one folder on the bundled Java."""

import re
import secrets
import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import psutil
from filelock import FileLock

from metabolink.errors import DatabaseError
from metabolink.graph import server_settings as settings
from metabolink.graph.connection import Address, answers
from metabolink.graph.jars import SERVER_PINS, jar_folder
from metabolink.graph.server_settings import HOST
from metabolink.progress import note, progress

START_SECONDS = 300
STOP_SECONDS = 120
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

    def start(self) -> Running:
        """The server of this folder, once it answers. It is started if need be."""
        with self._exclusive():
            # A second try covers a server that was just stopping, and a port taken meanwhile.
            for _ in range(3):
                if running := self.running():
                    if self._wait(running):
                        return running
                    continue
                jars = jar_folder(self.pins)
                with progress("Starting Neo4j"):
                    running = self._launch(jars)
                    started = self._wait(running)
                if started:
                    option = "" if self.name == "default" else f" --db {shlex.quote(self.name)}"
                    note(f"Neo4j stays up for your next command. Stop: metabolink db stop{option}")
                    return running
                if "already in use" not in self._log.read_text(errors="replace"):
                    break
        raise self._failure()

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        if not (self.home / MARKER).exists():
            return False
        with self._exclusive():
            running = self.running()
            if running is None:
                return False
            running.process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while running.alive():
                if time.monotonic() > deadline:
                    running.process.kill()
                time.sleep(0.05)
            return True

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

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        marker = self.home / MARKER
        if not marker.exists():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any(self.home.iterdir()) and not marker.exists():
                raise DatabaseError(
                    f"{self.home} holds other files. Give --db an empty or a new folder."
                )
            self.home.chmod(0o700)
            marker.touch()
        with FileLock(self.home / "start.lock"):
            yield

    def _recorded(self) -> list[int]:
        """The last start's pid and ports, as far as they can be read."""
        with suppress(OSError, ValueError):
            return [abs(int(word)) for word in self._pid_file.read_text().split()]
        return []

    def _launch(self, jars: Path) -> Running:
        bolt, http = free_ports(self._recorded()[1:3])
        self.browser_archive.parent.mkdir(exist_ok=True)
        settings.write_settings(self.home, self.settings(bolt, http))
        if not self.password_file.exists():
            self._set_password(jars)
        command = settings.java_command(
            jars,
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

    def _set_password(self, jars: Path) -> None:
        if (self.home / "data" / "databases" / "system").exists():
            raise DatabaseError(f"{self.password_file} is missing. Put it back from a copy.")
        draft = self.home / "password.new"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_hex(16))
        # The @file form keeps the password out of the process list.
        arguments = (settings.ADMIN_CLASS, "dbms", "set-initial-password", f"@{draft.name}")
        with self._log.open("wb") as log:
            result = subprocess.run(
                settings.java_command(jars, "-XX:TieredStopAtLevel=1", *arguments),
                cwd=self.home,
                env=settings.java_environment(self.home),
                stdout=log,
                stderr=log,
            )
        if result.returncode:
            raise self._failure()
        draft.rename(self.password_file)

    def _wait(self, running: Running) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while running.alive():
            if answers(self.address(running)):
                return True
            if time.monotonic() > deadline:
                raise self._failure()
            time.sleep(0.1)
        return False

    def _failure(self) -> DatabaseError:
        causes = re.findall(r"(?:Caused by:|ERROR) +(.*)", self._log.read_text(errors="replace"))
        cause = f": {causes[-1][:200]}" if causes else ""
        return DatabaseError(f"Neo4j did not start{cause}\nCheck free space, and see {self._log}")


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
