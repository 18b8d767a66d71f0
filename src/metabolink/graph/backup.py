"""A local database as one file: a zip of Neo4j's own dump and a manifest."""

from __future__ import annotations

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from metabolink.errors import DatabaseError, InputError
from metabolink.files import replacing
from metabolink.graph.connection import FORMAT_VERSION, Graph
from metabolink.graph.jars import NEO4J_VERSION
from metabolink.graph.server import LocalServer
from metabolink.progress import progress
from metabolink.wording import option

MANIFEST = "manifest.json"


def back_up(server: LocalServer, path: Path, about: dict[str, Any], replace: bool) -> None:
    """Leaves the server stopped, as Neo4j Community dumps only a stopped database."""
    manifest = {"format": FORMAT_VERSION, "neo4j": NEO4J_VERSION} | about
    with replacing(path) as draft, server.stopped(), progress(f"Writing {path}"):
        try:
            _dump(server)
            server.draft_pointer.write_bytes(os.fsencode(draft.absolute()))
            draft.touch(mode=0o600)
            with zipfile.ZipFile(draft, "w") as archive:
                archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
                archive.write(server.dump, server.dump.name)
            refuse_overwriting(path, replace)  # it may have appeared meanwhile
        finally:
            server.dump.unlink(missing_ok=True)
            server.draft_pointer.unlink(missing_ok=True)


def refuse_overwriting(path: Path, replace: bool) -> None:
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Give another name, or add {option('replace', True)}.")


def _dump(server: LocalServer) -> None:
    command = ("database", "dump", "neo4j", "--to-path=.", "--overwrite-destination")
    try:
        server.admin(*command)
    except DatabaseError:
        # Neo4j refuses the store of a server that was killed, as it always is on Windows. A start
        # recovers the store, and while nothing is written, a second kill leaves it that way.
        server.start(stop_hint=False)
        server.stop()
        server.admin(*command)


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
    with FileLock(server.restore_lock):
        try:
            server.discard_trial()
            trial.prepare()
            shutil.copy(server.password_file, trial.password_file)
            with _opened(path) as archive, progress(f"Unpacking {path}"):
                archive.extract(trial.dump.name, trial.home)
                trial.admin("database", "load", "neo4j", "--from-path=.")
            with closing(Graph(trial.address(trial.start(stop_hint=False)))):
                trial.stop()
            with server.idle():
                if not replace:  # another command may have filled it meanwhile
                    _refuse_if_occupied(server)
                with server.stopped():
                    server.take_on_trial()
        finally:
            server.discard_trial()


def _refuse_if_occupied(server: LocalServer) -> None:
    if server.has_data():
        with closing(Graph(server.address(server.start()))) as graph:
            if graph.read("MATCH (n) WHERE NOT n:_Control RETURN 1 LIMIT 1"):
                raise InputError(
                    f"The database '{server.name}' holds data. Restore into another with "
                    f"{option('db', 'NAME')}, or add {option('replace', True)} to overwrite it."
                )


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError) as error:
        raise InputError(
            f"{path} is no metabolink backup, or is damaged. Nothing was changed."
        ) from error
