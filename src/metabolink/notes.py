"""Notes: what a caller should know beside a result, such as "this run is stale"."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collections: ContextVar[tuple[list[str], ...]] = ContextVar("collections", default=())


def note(message: str) -> None:
    """Add to the notes of each call under way. Outside any, the note is logged."""
    if not _collections.get():
        logging.getLogger("metabolink").warning("%s", message)
    for notes in _collections.get():
        if message not in notes:
            notes.append(message)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    notes: list[str] = []
    token = _collections.set((*_collections.get(), notes))
    try:
        yield notes
    finally:
        _collections.reset(token)


@contextmanager
def unheard_notes() -> Iterator[None]:
    """Drops the notes of a step that would repeat them for every row of a table."""
    token = _collections.set(([],))
    try:
        yield
    finally:
        _collections.reset(token)
