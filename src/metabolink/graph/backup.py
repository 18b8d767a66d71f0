"""A local database as one file: a zip of Neo4j's own dump and a manifest."""

from __future__ import annotations

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from metabolink.errors import InputError
from metabolink.files import replacing
from metabolink.graph.connection import FORMAT_VERSION, Graph
from metabolink.graph.jars import NEO4J_VERSION
from metabolink.graph.server import LocalServer
from metabolink.progress import progress

MANIFEST = "manifest.json"
DUMP = "neo4j.dump"


def back_up(server: LocalServer, path: Path, about: dict[str, Any]) -> None:
    """Leaves the server stopped, as Neo4j Community dumps only a stopped database."""
    manifest = {"format": FORMAT_VERSION, "neo4j": NEO4J_VERSION} | about
    with replacing(path) as draft, server.stopped(), progress(f"Writing {path}"):
        dump = server.home / DUMP
        try:
            server.admin("database", "dump", "neo4j", "--to-path=.", "--overwrite-destination")
            draft.touch(mode=0o600)
            with zipfile.ZipFile(draft, "w") as archive:
                archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
                archive.write(dump, DUMP)
        finally:
            dump.unlink(missing_ok=True)


def read_manifest(path: Path) -> dict[str, Any]:
    with _opened(path) as archive:
        manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {manifest['format']}, and this metabolink reads up to "
                f"{FORMAT_VERSION}. Upgrade metabolink."
            )
    return manifest


def restore(server: LocalServer, path: Path, replace: bool) -> None:
    """The backup is loaded and started apart. Only if that works does it replace the data."""
    server.prepare()
    if not replace:
        _refuse_if_occupied(server)
    trial = server.trial()
    with FileLock(server.home / "restore.lock"):
        try:
            _discard(trial)
            trial.prepare()
            shutil.copy(server.password_file, trial.password_file)
            with _opened(path) as archive, progress(f"Unpacking {path}"):
                archive.extract(DUMP, trial.home)
                trial.admin("database", "load", "neo4j", "--from-path=.")
            with closing(Graph(trial.address(trial.start(announce=False)))):
                trial.stop()
            with server.exclusive():
                if not replace:  # another command may have filled it meanwhile
                    _refuse_if_occupied(server)
                with server.stopped():
                    server.take_on_trial()
        finally:
            _discard(trial)


def _refuse_if_occupied(server: LocalServer) -> None:
    if server.has_data():
        with closing(Graph(server.address(server.start()))) as graph:
            if graph.read("MATCH (n) WHERE NOT n:_Control RETURN 1 LIMIT 1"):
                raise InputError(
                    f"The database '{server.name}' holds data. Restore into another with "
                    "--db NAME, or add --replace to overwrite it."
                )


def _discard(trial: LocalServer) -> None:
    trial.stop()
    shutil.rmtree(trial.home, ignore_errors=True)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError) as error:
        raise InputError(
            f"{path} is no metabolink backup, or is damaged. Nothing was changed."
        ) from error
