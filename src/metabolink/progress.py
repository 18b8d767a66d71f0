"""What is going on right now. It goes to stderr, so that stdout holds only results."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

Advance = Callable[[float], None]

_display_lock = threading.Lock()


def announce(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@cache
def _display() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar on a terminal, or one line in a log. Threads may each hold their own."""
    if not sys.stderr.isatty():
        announce(f"{description} ...")
        yield lambda amount: None
        return
    display = _display()
    with _display_lock:
        task = display.add_task(description, total=total)
        display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        with _display_lock:
            display.remove_task(task)
            if not display.tasks:
                display.stop()
