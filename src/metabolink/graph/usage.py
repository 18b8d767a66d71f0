"""Which commands are using a local database, so that none has its server restarted under it.

Each holds a lock file of its own, which the system frees if the command dies.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


class Usage:
    """Acquire a lock, or list the holders, only while the database's folder is held exclusively."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def own_lock(self) -> BaseFileLock:
        """This thread's lock. It counts how often it was acquired."""
        self._folder.mkdir(exist_ok=True)
        name = f"{os.getpid()}-{threading.get_ident()}.lock"
        return FileLock(self._folder / name, is_singleton=True)

    def processes(self) -> list[str]:
        """The ids of the processes that hold a lock. Free locks are removed."""
        holders = []
        for file in self._folder.glob("*.lock"):
            try:
                with FileLock(file, timeout=0):
                    pass
            except Timeout:
                holders.append(file.stem.partition("-")[0])
            else:
                with suppress(OSError):
                    file.unlink()
        return sorted(set(holders))
