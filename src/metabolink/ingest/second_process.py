"""A second process for readers and linking steps: in plain Python, threads only take turns.

It reports nothing: whatever it fails to do, the caller does again, and so gets the error.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import TypeVar

from metabolink.formats.stream import MB
from metabolink.progress import progress

Result = TypeVar("Result")

WORTH_STARTING = 8 * MB  # of input; less is dealt with in the time that Python takes to start
PIPE_BYTES = 1 << 20  # after each read from it, the thread has to wait for the interpreter


class SecondProcess:
    def __init__(self, process: subprocess.Popen[bytes] | None) -> None:
        self._process, self._busy = process, Lock()

    def call(
        self, description: str, function: Callable[..., Result], *arguments: object
    ) -> Result | None:
        """None if it is busy, or fails."""
        if not (self._process and self._busy.acquire(blocking=False)):
            return None
        requests, answers = self._process.stdin, self._process.stdout
        assert requests
        assert answers
        try:
            with progress(description):
                pickle.dump((function, arguments), requests)
                requests.flush()
                result: Result = pickle.load(answers)
        except (OSError, EOFError, ValueError, pickle.PickleError):
            return None  # it stays busy
        self._busy.release()
        return result


@contextmanager
def second_process(input_bytes: int) -> Iterator[SecondProcess]:
    process = _started() if input_bytes >= WORTH_STARTING else None
    try:
        yield SecondProcess(process)
    finally:
        if process:
            with suppress(OSError), process:  # which closes its pipes, and waits for it
                process.kill()


def _started() -> subprocess.Popen[bytes] | None:
    with suppress(OSError):
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=PIPE_BYTES,
        )
    return None


def _serve() -> None:
    """It ends at the first error, which is also how it ends if its parent is killed."""
    gc.set_threshold(100_000)  # as the command line does
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
