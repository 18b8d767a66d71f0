"""Fetches a pinned list of Maven artifacts into the cache, checking each one's SHA-256."""

from __future__ import annotations

import hashlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from metabolink.folders import cache_folder
from metabolink.progress import progress

if TYPE_CHECKING:
    from metabolink.graph.maven import Repository

NEO4J_VERSION = "2026.08.1"
SERVER_PINS = Path(__file__).with_name("pins") / f"neo4j-{NEO4J_VERSION}.txt"
BROWSER_PINS = SERVER_PINS.with_name("neo4j-browser-5.24.0.txt")
CONNECTIONS = 8


def jar_folder(pins: Path) -> Path:
    """The folder of the jars that `pins` lists as `group:artifact:version:classifier digest`.

    The folder gets its name only once it is complete, and a cut-off fetch keeps what it had.
    """
    folder = cache_folder().absolute() / pins.stem
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            _fetch_all(pins, folder)
    return folder


def _fetch_all(pins: Path, folder: Path) -> None:
    from metabolink.graph.maven import Repository  # its imports would slow every command

    staging = Path(f"{folder}.fetching")
    staging.mkdir(exist_ok=True)
    lines = pins.read_text().splitlines()
    with progress(f"Fetching {pins.stem} (once)", len(lines)) as advance, Repository() as maven:
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            for fetch in as_completed([pool.submit(_fetch, maven, pin, staging) for pin in lines]):
                fetch.result()
                advance(1)
        finally:
            maven.give_up()
            pool.shutdown(cancel_futures=True)
    staging.rename(folder)


def _fetch(maven: Repository, pin: str, folder: Path) -> None:
    coordinate, digest = pin.split()
    group, name, version, classifier = coordinate.split(":")
    file_name = "-".join(filter(None, [name, version, classifier])) + ".jar"
    target = folder / f"{group}.{file_name}"
    if target.exists() and hashlib.sha256(target.read_bytes()).hexdigest() == digest:
        return
    path = f"{group.replace('.', '/')}/{name}/{version}/{file_name}"
    target.write_bytes(maven.checked_file(path, digest))
