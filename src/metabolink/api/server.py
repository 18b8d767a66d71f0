"""The local server: starting and stopping it, backups, and Neo4j Browser."""

from __future__ import annotations

import webbrowser
from pathlib import Path

import pandas as pd

from metabolink import __version__
from metabolink.api.base import Connected, PathLike, frame
from metabolink.errors import InputError
from metabolink.graph.connection import Address
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import writing
from metabolink.ingest.finder import Finder
from metabolink.ingest.sources import require_finished, stored_sources
from metabolink.progress import note


class ServerMethods(Connected):
    def start(self) -> pd.DataFrame:
        """Start the local server if need be, and say how other tools can reach it."""
        server = self._local()
        address = server.address(server.start())
        row = {"uri": address.uri, "user": address.user, "password_file": str(server.password_file)}
        return frame([row | {"folder": str(server.home)}])

    def stop(self) -> bool:
        """Stop the local server. Returns whether it was running."""
        self.close()
        return self._local().stop()

    def backup(self, file: PathLike, *, replace: bool = False) -> pd.DataFrame:
        """Write the graph and its fitted models to one file. Returns the sources in it."""
        from metabolink.graph.backup import back_up
        from metabolink.ingest.catalogue import CATALOGUE

        server, path = self._local(), Path(file).expanduser()
        if path.exists() and not replace:
            raise InputError(f"{path} exists. Give another name, or add --replace.")
        if not server.has_data() or not stored_sources(self.graph):
            raise InputError("This database is empty, so there is nothing to back up.")
        limited = {entry.licence for entry in CATALOGUE.values() if entry.limits_sharing}
        with writing(self.graph):
            require_finished(self.graph)
            rows = [
                {"source": name, "release": source.get("release"), "licence": source.get("licence")}
                | {"limits_sharing": source.get("licence") in limited}
                for name, source in stored_sources(self.graph).items()
            ]
        # After the lock: Neo4j does not stop while a transaction is open.
        back_up(server, path, {"metabolink": __version__, "sources": rows})
        server.start(announce=False)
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
        from metabolink.explore import browser

        found = None if name is None else Finder(self.graph).anything(name)
        query = browser.opening_query(self.graph, found)
        if isinstance(self.location, Address):
            row = browser.for_other_server(self.location, query)
        else:
            if not browser.is_installed(self.location):
                browser.fetch()
                with writing(self.graph):  # a write under way may finish first
                    pass
                with self.location.stopped():  # Neo4j looks for Browser only as it starts
                    browser.install(self.location)
            row = browser.for_local_server(self.location, query)
            if open_browser:
                webbrowser.open(row["url"])
        return frame([row])

    def _local(self) -> LocalServer:
        if isinstance(self.location, Address):
            raise InputError("This is for local databases. For that server, use Neo4j's own tools.")
        return self.location
