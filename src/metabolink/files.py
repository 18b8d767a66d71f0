"""Writing a file so that it appears whole or not at all, and never over one of the user's."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from metabolink.errors import InputError
from metabolink.folders import data_folder
from metabolink.wording import option


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft with the same extension, which takes the place of `path` on success."""
    _check_place(path)
    draft = path.with_name(f".{os.getpid()}.part.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class OutputFile:
    """Where a user asked for a result. Make it before the work, so that a refusal comes early.

    Without `replace`, it overwrites only an empty file, or a result that metabolink wrote to this
    path and that nobody has changed since.
    """

    path: Path
    replace: bool = False

    def __post_init__(self) -> None:
        self._check()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """As `replacing`."""
        with replacing(self.path) as draft:
            yield draft
            checksum = _checksum(draft)
            self._check()  # the user may have saved the file meanwhile
        with suppress(OSError):  # without a receipt, the next write merely needs `replace`
            self._receipt.parent.mkdir(parents=True, exist_ok=True)
            self._receipt.write_text(checksum)

    @property
    def _receipt(self) -> Path:
        """Holds the checksum of what was last written to this path."""
        name = hashlib.sha256(os.fsencode(self.path.resolve())).hexdigest()
        return data_folder() / ".written" / name

    def _check(self) -> None:
        _check_place(self.path)
        if self.replace or not self.path.exists() or not self.path.stat().st_size:
            return
        if not self._receipt.exists():
            problem = "exists"
        elif self._receipt.read_text() != _checksum(self.path):
            problem = "has changed since metabolink wrote it"
        else:
            return
        raise InputError(
            f"{self.path} {problem}. Give another name, or add {option('replace', True)}."
        )


def _check_place(path: Path) -> None:
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: give a file's name in a folder that exists.")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
