"""The connection that every method of the API shares."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import IO, Any, Self, TypeVar

import pandas as pd

from metabolink.errors import InputError
from metabolink.graph.connection import Address, Graph
from metabolink.graph.location import locate
from metabolink.graph.processes import Running
from metabolink.graph.server import LocalServer
from metabolink.questions.workspace import Workspace
from metabolink.store.sources import consistent_read
from metabolink.store.version import data_version

PathLike = str | os.PathLike[str]
Table = PathLike | pd.DataFrame | IO[bytes]
Result = TypeVar("Result")
Item = TypeVar("Item", bound=PathLike)


class Connected:
    def __init__(self, db: PathLike | None = None) -> None:
        self.location = locate(db)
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
                    self._graph = Graph(self.location)
                else:
                    self._running = self.location.start()
                    self._graph = Graph(self.location.address(self._running))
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


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Whole numbers stay whole where some are missing."""
    names = columns or list(dict.fromkeys(key for row in rows for key in row))
    return frame_of_lists(names, [[row.get(name) for name in names] for row in rows])


def frame_of_lists(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
    result = pd.DataFrame(rows, columns=list(columns))
    for position, name in enumerate(columns):
        if {type(row[position]) for row in rows} == {int, type(None)}:
            result[name] = pd.array([row[position] for row in rows], "Int64")
    return result


def listed(given: Item | Iterable[Item] | None) -> list[Item]:
    """Options that may be repeated also take a single value."""
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def each(given: str | Iterable[str] | None) -> list[str | None]:
    """A name, a list of names or none, as the values to ask with in turn."""
    return [None] if given is None else [*names(given)]


def names(given: str | Iterable[str]) -> list[str]:
    if not (found := listed(given)) or not all(isinstance(name, str) for name in found):
        raise InputError("Give a name, or a list of one or more names, as text.")
    return list(dict.fromkeys(found))


def model_name(given: str | None) -> str | None:
    return given.strip().lower() if given else None


def at_least_one(option: str, value: int) -> int:
    if value < 1:
        raise InputError(f"{option} must be at least 1, not {value}.")
    return value
