"""The local server: starting and stopping it, backups, and Neo4j Browser."""

from __future__ import annotations

import functools
import inspect
import webbrowser
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from metabolink import __version__
from metabolink.api.base import Connected, PathLike, frame
from metabolink.errors import InputError
from metabolink.graph.connection import Address
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import writing
from metabolink.notes import collected_notes, note
from metabolink.store.sources import require_finished, stored_sources

Api = TypeVar("Api", bound=Connected)

NEED_NO_SERVER = ("close", "stop", "download")


def marks_use(cls: type[Api]) -> type[Api]:
    """Makes each public method hold its local database in use, so that none restarts under it.

    Between calls nothing is held, so an open notebook never keeps a backup waiting.
    """

    def marked(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(self: Connected, /, *arguments: Any, **named: Any) -> Any:
            in_use = nullcontext() if isinstance(self.location, Address) else self.location.in_use()
            with in_use, collected_notes() as notes:
                result = method(self, *arguments, **named)
            if isinstance(result, pd.DataFrame):
                result.attrs["notes"] = notes
            return result

        return call

    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_") and name not in NEED_NO_SERVER:
            setattr(cls, name, marked(method))
    return cls


class ServerMethods(Connected):
    def start(self) -> pd.DataFrame:
        """Start the local server if need be, and say how other tools can reach it."""
        server = self._local()
        address = server.address(server.start(create=True))
        row = {"uri": address.uri, "user": address.user, "password_file": str(server.password_file)}
        return frame([row | {"folder": str(server.home)}])

    def stop(self) -> bool:
        """Stop the local server. Returns whether it was running."""
        self.close()
        return self._local().stop()

    def backup(self, file: PathLike, *, replace: bool = False) -> pd.DataFrame:
        """Write the graph and its fitted models to one file. Returns the sources in it."""
        from metabolink.graph.backup import back_up, refuse_overwriting
        from metabolink.ingest.sources import SOURCES

        server, path = self._local(), Path(file).expanduser()
        refuse_overwriting(path, replace)
        if not stored_sources(self.graph):
            raise InputError("This database is empty, so there is nothing to back up.")
        limited = {entry.licence for entry in SOURCES.values() if entry.limits_sharing}
        with server.idle():
            with writing(self.graph):  # a client that knows the server by its URI may be writing
                require_finished(self.graph)
                sources = stored_sources(self.graph)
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
        return frame(rows)

    def restore(self, file: PathLike, *, replace: bool = False) -> pd.DataFrame:
        """Make this database the one in the backup. One that holds data needs `replace`."""
        from metabolink.graph.backup import read_manifest, restore

        server, path = self._local(), Path(file).expanduser()
        manifest = read_manifest(path)
        self.close()
        restore(server, path, replace)
        return frame(manifest["sources"])

    def browse(self, name: str | None = None, *, open_browser: bool = True) -> pd.DataFrame:
        """Open Neo4j Browser, on this entity's links. Returns the link and how to log in."""
        from metabolink.figures import browser

        require_finished(self.graph)
        found = None if name is None else self.workspace.finder.anything(name)
        query = browser.opening_query(self.graph, found)
        if isinstance(self.location, Address):
            row = browser.for_other_server(self.location, query)
        else:
            if not browser.is_installed(self.location):
                self._install_browser(self.location)
            row = browser.for_local_server(self.location, query)
            if open_browser:
                webbrowser.open(row["url"])
        return frame([row])

    def _install_browser(self, server: LocalServer) -> None:
        from metabolink.figures import browser

        browser.fetch()
        with server.idle():
            with writing(self.graph):  # a client that knows the server by its URI may be writing
                pass
            with server.stopped():  # Neo4j looks for Browser only as it starts
                browser.install(server)

    def _local(self) -> LocalServer:
        if isinstance(self.location, Address):
            raise InputError("This is for local databases. For that server, use Neo4j's own tools.")
        return self.location
