"""A second process that reads files. Most readers are plain Python, so threads only take turns.

It reports nothing: whatever it fails to read, the caller reads again, and so gets the error.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from metabolink.formats.stream import MB
from metabolink.ingest.plan import Load
from metabolink.ingest.sources import read
from metabolink.progress import progress
from metabolink.store.tables import Tables

WORTH_STARTING = 8 * MB  # of files; less is read in the time that Python takes to start
LARGEST_FILE = 32 * MB  # a larger one needs a progress bar


class SecondReader:
    def __init__(self, process: subprocess.Popen[bytes] | None) -> None:
        self._process, self._busy = process, Lock()

    def read(self, load: Load) -> Tables | None:
        """None if it is busy, does not take this file, or fails."""
        if not (self._process and _size_if_suited(load) and self._busy.acquire(blocking=False)):
            return None
        requests, answers = self._process.stdin, self._process.stdout
        assert requests
        assert answers
        try:
            with progress(f"Reading {load.path.name}"):
                pickle.dump((load.path, load.kind, load.options), requests)
                requests.flush()
                content: Tables = pickle.load(answers)
        except (OSError, EOFError, ValueError, pickle.PickleError):
            return None  # it stays busy
        self._busy.release()
        return content


@contextmanager
def second_reader(loads: list[Load]) -> Iterator[SecondReader]:
    if sum(map(_size_if_suited, loads)) < WORTH_STARTING:
        yield SecondReader(None)
        return
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    try:
        yield SecondReader(process)
    finally:
        with suppress(OSError), process:  # which closes its pipes, and waits for it
            process.kill()


def _size_if_suited(load: Load) -> int:
    size = load.path.stat().st_size if isinstance(load.path, Path) else 0
    return size if size <= LARGEST_FILE else 0


def _serve() -> None:
    """It ends at the first error, which is also how it ends if its parent is killed."""
    gc.set_threshold(100_000)  # as the command line does
    while True:
        pickle.dump(read(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
