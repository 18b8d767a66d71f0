"""Answers `db backup`: one file, with a list of the sources in it and of their terms."""

from pathlib import Path

from metabolink import __version__
from metabolink.errors import InputError
from metabolink.graph.backup import back_up
from metabolink.graph.connection import Graph
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import writing
from metabolink.ingest.sources import SOURCES
from metabolink.notes import note
from metabolink.store.sources import require_finished, stored_sources
from metabolink.store.support import Row


def backup(server: LocalServer, graph: Graph, path: Path, replace: bool) -> list[Row]:
    if not stored_sources(graph):
        raise InputError("This database is empty, so there is nothing to back up.")
    limited = {entry.licence for entry in SOURCES.values() if entry.limits_sharing}
    with server.idle():
        with writing(graph):  # a client that knows the server by its URI may be writing
            require_finished(graph)
            sources = stored_sources(graph)
        rows = [
            {"source": name, "release": source.get("release"), "licence": source.get("licence")}
            | {"limits_sharing": source.get("licence") in limited}
            for name, source in sources.items()
        ]
        # After the write lock: Neo4j does not stop while a transaction is open.
        back_up(server, path, {"metabolink": __version__, "sources": rows}, replace)
        server.start(stop_hint=False)
    if names := [str(row["source"]) for row in rows if row["limits_sharing"]]:
        note(f"The terms of these sources limit sharing this file: {', '.join(names)}.")
    return rows
