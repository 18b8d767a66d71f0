"""The Java processes of a local database: finding them, ending them, and ports for them."""

import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain

import psutil

from metabolink.graph.server_settings import HOST

STOP_SECONDS = 30


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    bolt: int
    http: int

    def alive(self) -> bool:
        return alive(self.process)


def find(signature: set[str], likely: list[int]) -> psutil.Process | None:
    """This user's process with these words in its command line; a pid alone may be reused."""
    for pid in chain(likely, psutil.pids()):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            words = set(process.cmdline())
            if signature <= words and process.username() == psutil.Process().username():
                return process
    return None


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def end(process: psutil.Process, patience: float = STOP_SECONDS) -> None:
    deadline = time.monotonic() + patience
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        while alive(process):
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.05)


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
