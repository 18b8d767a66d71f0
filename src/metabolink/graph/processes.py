"""The Java processes of a local database: finding them, ending them, and ports for them."""

import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import psutil

from metabolink.graph.server_settings import HOST

STOP_SECONDS = 30
CREATE_NO_WINDOW = 0x08000000  # subprocess has this name only on Windows


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    bolt: int
    http: int

    def alive(self) -> bool:
        return alive(self.process)


def detached() -> dict[str, Any]:
    """Popen's options for a process that neither Ctrl-C nor closing the terminal reaches."""
    if sys.platform == "win32":  # a hidden console of its own
        return {"creationflags": CREATE_NO_WINDOW}
    return {"start_new_session": True}


def find(
    word: str, belongs: Callable[[psutil.Process], bool], likely: list[int]
) -> psutil.Process | None:
    """This user's process with this word in its command line; a pid alone may be reused."""
    for pid in chain(likely, psutil.pids()):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if word not in process.cmdline():
                continue
            if process.username() == psutil.Process().username() and belongs(process):
                return process
    return None


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def end(process: psutil.Process, patience: float = STOP_SECONDS) -> None:
    """Ask it to stop, and kill it after `patience` seconds. On Windows, asking is a kill too."""
    deadline = time.monotonic() + patience
    with suppress(psutil.NoSuchProcess):
        if patience:
            process.terminate()
        while alive(process):
            if time.monotonic() >= deadline:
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
