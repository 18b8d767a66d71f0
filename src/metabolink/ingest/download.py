"""Fetch the publishers' files. A file gets its real name only once it has been read through."""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from metabolink.errors import DownloadError, InputError
from metabolink.ingest import readers, transfer
from metabolink.ingest.catalogue import CATALOGUE, Publication
from metabolink.progress import note

MIRROR_VARIABLE = "METABOLINK_MIRROR"


def download(
    sources: Sequence[str], folder: Path, *, mirror: str | None = None, pause: float = 1.0
) -> list[dict[str, str | None]]:
    """Fetch these sources, or the usual ones if none is named. One failure does not stop the rest.

    Returns a row for each: `source`, `file` (None if there is no good copy), `status`
    (downloaded, unchanged or failed) and `message`. A mirror is an address that serves the files
    of an earlier download under the same names. `pause` is the first wait before a retry.
    """
    chosen = _chosen(sources)
    mirror = mirror or os.environ.get(MIRROR_VARIABLE)
    if mirror and not mirror.startswith(("http://", "https://")):
        raise InputError(f"The mirror ({MIRROR_VARIABLE}) must start with http:// or https://.")
    for source in chosen:
        entry = CATALOGUE[source]
        note(f"{source}: {entry.title}, about {entry.megabytes:,g} MB. Terms: {entry.licence}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".download.lock", timeout=0):
            return [_download_one(source, folder, mirror, pause) for source in chosen]
    except Timeout:
        raise DownloadError(f"Another download is writing to {folder}. Wait for it.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another.") from None


def _chosen(sources: Sequence[str]) -> list[str]:
    for source in sources:
        if source.lower() not in CATALOGUE:
            raise InputError(f"There is no source {source!r}. Choose from {', '.join(CATALOGUE)}.")
    named = list(dict.fromkeys(source.lower() for source in sources))
    return named or [source for source, entry in CATALOGUE.items() if entry.by_default]


def addresses(entry: Publication, mirror: str | None, today: date) -> list[str]:
    """Where to try, in order. MeSH's next edition appears late in the year, on no fixed day."""
    if mirror:
        return [f"{mirror.rstrip('/')}/{entry.file_name}"]
    years = [today.year, today.year + 1 if today.month > 6 else today.year - 1]
    return list(dict.fromkeys(entry.address.format(year=year) for year in years))


def _download_one(
    source: str, folder: Path, mirror: str | None, pause: float
) -> dict[str, str | None]:
    entry = CATALOGUE[source]
    target, places = folder / entry.file_name, addresses(entry, mirror, date.today())
    faults = []
    for address in places:
        try:
            status = _fetch(source, address, target, None if mirror else entry.sha256, pause)
        except DownloadError as error:
            faults.append(str(error))
        except OSError as error:
            faults.append(f"the file could not be saved ({error.strerror})")
        else:
            return {"source": source, "file": str(target), "status": status, "message": None}
    message = (
        f"{faults[0][0].upper()}{faults[0][1:]}. Try again, or open {transfer.public(places[0])} "
        f"in a browser and save it as {target}."
    )
    if target.exists():
        message += " The earlier copy is kept."
    file = str(target) if target.exists() else None
    return {"source": source, "file": file, "status": "failed", "message": message}


def _fetch(source: str, address: str, target: Path, sha256: str | None, pause: float) -> str:
    if not transfer.fetch_partial(address, target, pause):
        return "unchanged"
    partial = transfer.partial_file(target)
    try:
        _check(partial, source, sha256)
    except InputError as error:
        transfer.discard_partial(target)
        fault = str(error).replace(str(partial), "what the server sent").partition(". ")[0]
        raise DownloadError(fault) from None
    is_same = target.exists() and filecmp.cmp(partial, target, shallow=False)
    transfer.keep_partial(target, address)
    return "unchanged" if is_same else "downloaded"


def _check(path: Path, source: str, sha256: str | None) -> None:
    if (kind := readers.recognise(path)) != source:
        raise InputError(f"{path} is not {source} but {kind}")
    if sha256:
        with path.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != sha256:
                raise InputError(f"{path} does not have the published checksum")
    readers.read(path, source)
