"""Fetches a pinned list of Maven artifacts into the cache, checking each one's SHA-256."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock

from metabolink.errors import DownloadError
from metabolink.graph.folders import cache_folder
from metabolink.progress import progress

NEO4J_VERSION = "2026.08.1"
SERVER_PINS = Path(__file__).with_name("pins") / f"neo4j-{NEO4J_VERSION}.txt"
BROWSER_PINS = SERVER_PINS.with_name("neo4j-browser-5.24.0.txt")
ATTEMPTS = 3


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
    from jgo.maven import MavenContext

    staging = Path(f"{folder}.part")
    (staging / "checked").mkdir(parents=True, exist_ok=True)
    repository = os.environ.get("METABOLINK_MAVEN")
    maven = MavenContext(
        repo_cache=staging / "maven",
        remote_repos={"mirror": repository} if repository else None,
        timeout=60,
    )
    lines = pins.read_text().splitlines()
    with progress(f"Fetching {pins.stem} (once)", len(lines)) as advance:
        pool = ThreadPoolExecutor(12)
        try:
            for _ in pool.map(lambda line: _fetch(maven, line, staging / "checked"), lines):
                advance(1)
        finally:
            pool.shutdown(cancel_futures=True)
    (staging / "checked").rename(folder)
    shutil.rmtree(staging)


def _fetch(maven: Any, pin: str, folder: Path) -> None:
    coordinate, digest = pin.split()
    group, name, version, classifier = coordinate.split(":")
    artifact = maven.project(group, name).at_version(version).artifact(classifier=classifier)
    target = folder / f"{group}.{artifact.filename}"
    if target.exists():
        return
    for _ in range(ATTEMPTS):
        artifact.cached_path.unlink(missing_ok=True)
        try:
            fetched = artifact.resolve()
        except (OSError, RuntimeError, ValueError) as error:
            problem = getattr(error, "strerror", None) or type(error).__name__
            continue
        if hashlib.sha256(fetched.read_bytes()).hexdigest() == digest:
            fetched.rename(target)
            return
        problem = "its checksum is not the pinned one"
    raise DownloadError(
        f"Could not fetch {artifact.filename}: {problem}.\n"
        "Check the network and free space and run the command again, or use --db neo4j://HOST."
    )
