"""The connection that every method of the API shares."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self, TypeVar

import pandas as pd

from metabolink.api.conversions import PathLike
from metabolink.errors import InputError
from metabolink.graph.connection import Address, Graph
from metabolink.graph.location import locate
from metabolink.graph.processes import Running
from metabolink.graph.server import LocalServer
from metabolink.notes import collected_notes
from metabolink.questions.workspace import Workspace
from metabolink.store.sources import consistent_read
from metabolink.store.version import data_version

Result = TypeVar("Result")
Api = TypeVar("Api", bound="Connection")

NEED_NO_SERVER = ("stop", "download")


class Connection:
    """Connects when first needed, and again if the local server has stopped."""

    def __init__(self, db: PathLike | None = None, *, read_only: bool = False) -> None:
        """With `read_only`, no question writes to the graph or starts its server."""
        self.location = locate(db)
        self.name = self.location.uri if isinstance(self.location, Address) else self.location.name
        self._read_only = read_only
        self._graph: Graph | None = None
        self._running: Running | None = None
        self._workspace: Workspace | None = None
        self._connecting = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A local server stays up until `stop`."""
        if self._graph:
            self._graph.close()
        self._graph = self._running = self._workspace = None

    @property
    def graph(self) -> Graph:
        with self._connecting:
            if self._running and not self._running.alive():
                self.close()
            if self._graph is None:
                if isinstance(self.location, Address):
                    self._graph = Graph(self.location, self._read_only)
                else:
                    server = self.location
                    self._running = server.started() if self._read_only else server.start()
                    self._graph = Graph(server.address(self._running), self._read_only)
            return self._graph

    @property
    def workspace(self) -> Workspace:
        """The same one, with its resolvers and models, until the data changes."""
        with self._connecting:
            graph = self.graph
            version = data_version(graph)
            if self._workspace is None or self._workspace.version != version:
                self._workspace = Workspace(graph, version)
            return self._workspace

    def _ask(self, question: Callable[[Workspace], Result]) -> Result:
        """The answer on one whole state of the data."""
        return consistent_read(self.graph, lambda: question(self.workspace))

    def _new_server(self) -> LocalServer | None:
        """The local server, if its database has yet to be made."""
        if isinstance(self.location, LocalServer) and self.location.is_new():
            self.location.prepare()  # an unfit folder is refused before any long work
            return self.location
        return None

    def _local_server(self) -> LocalServer:
        if isinstance(self.location, Address):
            raise InputError("This is for local databases. For that server, use Neo4j's own tools.")
        return self.location


def with_notes(cls: type[Api]) -> type[Api]:
    """Makes each method of the class put its notes in its result's `attrs["notes"]`.

    A call also holds its local database in use, so that no other command restarts it meanwhile.
    Between calls nothing is held, so an open notebook never keeps a backup waiting.
    """

    def wrapped(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(self: Connection, /, *arguments: Any, **named: Any) -> Any:
            with ExitStack() as stack:
                if isinstance(self.location, LocalServer) and method.__name__ not in NEED_NO_SERVER:
                    stack.enter_context(self.location.in_use())
                notes = stack.enter_context(collected_notes())
                result = method(self, *arguments, **named)
            if isinstance(result, pd.DataFrame):
                result.attrs["notes"] = notes
            elif hasattr(result, "__dict__"):  # a Dataset or a networkx graph
                vars(result)["attrs"] = {"notes": notes}
            return result

        return call

    for name, method in list(vars(cls).items()):
        if callable(method) and not name.startswith("_"):
            setattr(cls, name, wrapped(method))
    return cls
