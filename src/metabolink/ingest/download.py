"""Fetch the publishers' files. A file gets its real name only once it has been read through."""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from metabolink.errors import DownloadError, InputError
from metabolink.ingest import transfer
from metabolink.ingest.source import Publication
from metabolink.ingest.sources import SOURCES, WebPageError, publications, read, recognise
from metabolink.progress import announce

MIRROR_VARIABLE = "METABOLINK_MIRROR"
LEAST_SHARE_KEPT = 0.8  # of the earlier file's rows; fewer is more often a fault than a new edition


Status = Literal["downloaded", "unchanged", "kept", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of one source."""

    source: str
    file: str | None  # None if there is no good copy
    status: Status
    message: str | None = None  # why it failed or was kept, or whose copy it is
    needs_replace: bool = False  # it failed only because the new file is much smaller


class _MuchSmallerError(DownloadError):
    pass


def download(
    sources: Sequence[str],
    folder: Path,
    *,
    replace: bool = False,
    mirror: str | None = None,
    pause: float = 1.0,
) -> list[dict[str, Any]]:
    """Fetch these sources, or the usual ones if none is named. One failure does not stop the rest.

    Returns the fields of an `Outcome` for each. With `replace`, a much smaller file may take a
    good one's place. A mirror is an address that serves the files of an earlier download under
    the same names; with one, no other address is asked. `pause` is the first wait before a retry.
    """
    chosen = _chosen(sources)
    mirror = mirror or os.environ.get(MIRROR_VARIABLE)
    if mirror and not mirror.startswith(("http://", "https://")):
        raise InputError(f"The mirror ({MIRROR_VARIABLE}) must start with http:// or https://.")
    for source in chosen:
        entry, terms = publications()[source], SOURCES[source].licence
        announce(f"{source}: {entry.title}, about {entry.megabytes:,g} MB. Terms: {terms}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".download.lock", timeout=0):
            downloads = (_Download(source, folder, mirror, replace, pause) for source in chosen)
            return [asdict(one.run()) for one in downloads]
    except Timeout:
        raise DownloadError(f"Another download is writing to {folder}. Wait for it.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another.") from None


def _chosen(sources: Sequence[str]) -> list[str]:
    for source in sources:
        if source.lower() not in publications():
            raise InputError(
                f"There is no source {source!r}. Choose from {', '.join(publications())}."
            )
    named = list(dict.fromkeys(source.lower() for source in sources))
    return named or [source for source, entry in publications().items() if entry.by_default]


def addresses(entry: Publication, mirror: str | None, today: date) -> list[str]:
    """Where to try, in order. MeSH's next edition appears late in the year, on no fixed day."""
    if mirror:
        return [f"{mirror.rstrip('/')}/{entry.file_name}"]
    years = [today.year, today.year + 1 if today.month > 6 else today.year - 1]
    return list(dict.fromkeys(entry.address.format(year=year) for year in years))


class _Download:
    """One source: from its publisher, else the file that is there, else from a public copy."""

    def __init__(
        self, source: str, folder: Path, mirror: str | None, replace: bool, pause: float
    ) -> None:
        self._source, self._replace, self._pause = source, replace, pause
        self._entry = publications()[source]
        self._target = folder / self._entry.file_name
        self._addresses = addresses(self._entry, mirror, date.today())
        self._copy = None if mirror else self._entry.copy
        self._sha256 = None if mirror else self._entry.sha256

    def run(self) -> Outcome:
        faults = []
        for address in self._addresses:
            try:
                return self._fetch(address)
            except _MuchSmallerError as error:
                message = f"{_sentence(error)} The earlier copy is kept."
                return Outcome(self._source, str(self._target), "failed", message, True)
            except DownloadError as error:
                faults.append(error)
        return self._without_publisher(faults[0])

    def _without_publisher(self, fault: DownloadError) -> Outcome:
        said = [_sentence(fault)]
        link, place = transfer.public(self._addresses[0]), self._target.absolute()
        by_hand = f"open {link} in a browser and save it as {place}"
        origin = transfer.fetched_from(self._target) if self._target.exists() else None
        if origin:
            is_copy = self._copy and origin == self._copy.address
            if not is_copy and not isinstance(fault, transfer.BlockedError):
                said.append(f"Try again, or {by_hand}. The earlier copy is kept.")
                return self._outcome(self._target, "failed", said)
            said.append(self._about_copy() if is_copy else "The earlier download is used.")
            return self._outcome(self._target, "kept", [*said, f"To update it, {by_hand}."])
        for file in self._saved_by_hand():
            try:
                self._check_saved(file)
            except InputError as error:
                said.append(f"{_first_sentence(error)}.")
            else:
                return self._outcome(file, "kept", [*said, f"Your own {file} is used."])
        if self._copy:
            try:
                fetched = self._fetch(self._copy.address)
            except DownloadError as error:
                said.append(f"{self._copy.owner}'s copy could not be had either: {error}.")
            else:
                return self._outcome(self._target, fetched.status, [*said, self._about_copy()])
        return self._outcome(None, "failed", [*said, f"Please {by_hand}, then run this again."])

    def _about_copy(self) -> str:
        assert self._copy
        return (
            f"{self._copy.owner}'s public copy is used ({self._copy.address}). It may be older "
            "than the publisher's, whose terms still apply."
        )

    def _outcome(self, file: Path | None, status: Status, said: list[str]) -> Outcome:
        return Outcome(self._source, str(file) if file else None, status, " ".join(said))

    def _saved_by_hand(self) -> list[Path]:
        """Newest first. A browser may have unpacked it, so any extension will do."""
        stem = self._target.name.partition(".")[0]
        files = [f for f in self._target.parent.glob(f"{stem}.*") if f.suffix != ".part"]
        return sorted(files, key=lambda file: -file.stat().st_mtime)

    def _check_saved(self, file: Path) -> None:
        """Read it through once, and again only if it changes."""
        if not transfer.is_marked_good(file):
            self._checked_rows(file)
            transfer.mark_good(file)

    def _fetch(self, address: str) -> Outcome:
        try:
            is_new = transfer.fetch_partial(address, self._target, self._pause)
            is_new = is_new and self._take_partial(address)
        except OSError as error:
            raise DownloadError(f"the file could not be saved ({error.strerror})") from None
        return Outcome(self._source, str(self._target), "downloaded" if is_new else "unchanged")

    def _take_partial(self, address: str) -> bool:
        """Check what was fetched, and give it the real name. Returns whether it is new."""
        target, partial = self._target, transfer.partial_file(self._target)
        try:
            is_same = target.exists() and filecmp.cmp(partial, target, shallow=False)
            self._refuse_if_much_smaller(partial, self._checked_rows(partial))
            transfer.keep_partial(target, address)
        except WebPageError:
            raise transfer.BlockedError("what it sent is a web page") from None
        except InputError as error:
            fault = _first_sentence(error).replace(str(partial), "what the server sent")
            raise DownloadError(fault) from None
        finally:
            transfer.discard_partial(target)
        return not is_same

    def _refuse_if_much_smaller(self, partial: Path, rows: int) -> None:
        """By rows, as bytes depend on how a file is packed."""
        target = self._target
        if self._replace or not target.exists() or partial.stat().st_size == target.stat().st_size:
            return
        with suppress(InputError):  # a damaged file is not worth keeping
            if rows < LEAST_SHARE_KEPT * (earlier := self._checked_rows(target)):
                raise _MuchSmallerError(
                    f"the new file is much smaller: it gives {rows:,} rows, and {target} gives "
                    f"{earlier:,}"
                )

    def _checked_rows(self, path: Path) -> int:
        """Read the file through. Returns the number of rows in all the tables that it gives."""
        if (kind := recognise(path)) != self._source:
            raise InputError(f"{path} is not {self._source} but {kind}")
        if self._sha256:
            with path.open("rb") as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != self._sha256:
                    raise InputError(f"{path} does not have the published checksum")
        return sum(map(len, read(path, self._source).tables.values()))


def _sentence(fault: DownloadError) -> str:
    return f"{str(fault)[0].upper()}{str(fault)[1:]}."


def _first_sentence(error: InputError) -> str:
    """A reader's message without its advice."""
    return str(error).partition(". ")[0].rstrip(".")
