"""One file over HTTP: resumed where it broke off, and not sent again if it has not changed."""

from __future__ import annotations

import json
import time
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3

from metabolink import __version__
from metabolink.errors import DownloadError
from metabolink.progress import progress

TIMEOUT_SECONDS = 60
ATTEMPTS = 4  # in a row that get no further
_LONGEST_PAUSE_SECONDS = 60
_WORTH_RETRYING = frozenset({408, 425, 429, 500, 502, 503, 504})
_NETWORK_FAULTS = (requests.RequestException, urllib3.exceptions.HTTPError)


class BlockedError(DownloadError):
    """The site admits people and not programs. That is its choice, so it is never retried."""

    def __init__(self, sign: str) -> None:
        super().__init__(f"the site does not let programs download it ({sign})")


class _TryAgainError(Exception):
    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


def partial_file(target: Path) -> Path:
    return target.with_name(target.name + ".part")


def _record_file(path: Path) -> Path:
    """What the server said of this file. Hidden, so that `ingest` passes over it."""
    return path.with_name(f".{path.name}.json")


def _stored_record(path: Path) -> dict[str, str]:
    try:
        record: dict[str, str] = json.loads(_record_file(path).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return record


def _record(path: Path, address: str) -> dict[str, str]:
    record = _stored_record(path)
    return record if path.exists() and record.get("address") == public(address) else {}


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def fetched_from(target: Path) -> str | None:
    """The address that this file came from. None if the user saved it, or changed it."""
    record = _stored_record(target)
    return record.get("address") if record.get("stamp") == _stamp(target) else None


def mark_good(file: Path) -> None:
    """Remember that a file which the user saved has been read through."""
    _record_file(file).write_text(json.dumps({"stamp": _stamp(file)}))


def is_marked_good(file: Path) -> bool:
    return _stored_record(file).get("stamp") == _stamp(file)


def public(address: str) -> str:
    """The address without any user name and password."""
    scheme, separator, rest = address.partition("://")
    host, slash, path = rest.partition("/")
    return scheme + separator + host.rpartition("@")[2] + slash + path


def keep_partial(target: Path, address: str) -> None:
    """Make the finished partial file the real one."""
    record = _record(partial_file(target), address)
    partial_file(target).replace(target)
    _record_file(target).write_text(json.dumps(record | {"stamp": _stamp(target)}))
    discard_partial(target)


def discard_partial(target: Path) -> None:
    partial_file(target).unlink(missing_ok=True)
    _record_file(partial_file(target)).unlink(missing_ok=True)


def fetch_partial(address: str, target: Path, pause: float) -> bool:
    """Fill `partial_file(target)`, or return False if `target` is still current."""
    partial, failures, furthest = partial_file(target), 0, 0
    while True:
        try:
            return _request(address, target)
        except _TryAgainError as error:
            reason, wait = str(error), error.wait
        except _NETWORK_FAULTS as error:
            # The library's own message repeats the address, which may hold a password.
            reason, wait = f"the connection failed ({type(error).__name__})", 0
        size = partial.stat().st_size if partial.exists() else 0
        failures = 1 if size > furthest else failures + 1
        furthest = max(furthest, size)
        if failures >= ATTEMPTS:
            raise DownloadError(reason)
        time.sleep(min(max(wait, pause * 2 ** (failures - 1)), _LONGEST_PAUSE_SECONDS))


def _headers(address: str, target: Path) -> dict[str, str]:
    # GO's server refuses Python's default agent. Byte ranges need the file as it is stored.
    headers = {"User-Agent": f"metabolink/{__version__}", "Accept-Encoding": "identity"}
    begun, kept = _record(partial_file(target), address), _record(target, address)
    etag = begun.get("etag", "")
    if edition := (etag if etag.startswith('"') else begun.get("modified")):
        headers |= {"Range": f"bytes={partial_file(target).stat().st_size}-", "If-Range": edition}
    elif kept and kept.get("stamp") == _stamp(target):
        headers |= {"If-None-Match": kept["etag"], "If-Modified-Since": kept["modified"]}
    return {name: value for name, value in headers.items() if value}


def _refuse_if_blocked(response: requests.Response) -> None:
    status, said = response.status_code, response.headers
    if said.get("cf-mitigated") == "challenge":
        raise BlockedError(f"it answered {status} with a Cloudflare challenge")
    if status == 403:
        raise BlockedError("it answered 403")


def _request(address: str, target: Path) -> bool:
    partial, headers = partial_file(target), _headers(address, target)
    with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        status, said = response.status_code, response.headers
        _refuse_if_blocked(response)
        if status == 304 and target.exists():
            return False
        start = partial.stat().st_size if status == 206 and "Range" in headers else 0
        is_misplaced = not said.get("Content-Range", "").startswith(f"bytes {start}-")
        if status == 416 or (status == 206 and is_misplaced):
            discard_partial(target)
            raise _TryAgainError("the server could not resume the file")
        if status not in (200, 206):
            reason, wait = f"the server answered {status}", said.get("Retry-After", "")
            if status in _WORTH_RETRYING:
                raise _TryAgainError(reason, int(wait) if wait.isdecimal() else 0)
            raise DownloadError(reason)

        length = said.get("Content-Length", "")
        total = start + int(length) if length.isdecimal() else None
        with (
            partial.open("ab" if start else "wb") as saved,
            progress(
                f"Downloading {target.name} from {urlsplit(address).hostname}", total
            ) as advance,
        ):
            if not start:
                edition = {"etag": said.get("ETag", ""), "modified": said.get("Last-Modified", "")}
                _record_file(partial).write_text(json.dumps(edition | {"address": public(address)}))
            advance(start)
            while block := response.raw.read(1 << 16, decode_content=False):
                saved.write(block)
                advance(len(block))
    whole = said.get("Content-Range", "").rpartition("/")[2]
    if status == 206 and whole.isdecimal() and partial.stat().st_size < int(whole):
        raise _TryAgainError("the server sent only a part of the file", 0)
    return True
