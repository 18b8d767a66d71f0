"""Writing a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metabolink.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft with the same extension, which takes the place of `path` on success."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: give a file's name in a folder that exists.")
    draft = path.with_name(f".{os.getpid()}.part.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
