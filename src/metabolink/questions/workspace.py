"""What every question is handed: the graph, and what has been worked out from it so far."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from metabolink.graph.connection import Graph
from metabolink.notes import collected_notes, note
from metabolink.questions.finder import Finder

Value = TypeVar("Value")


class Workspace:
    """It belongs to one version of the data: a connection makes a new one when that changes."""

    def __init__(self, graph: Graph, version: object = None) -> None:
        self.graph = graph
        self.version = version
        self.finder = Finder(graph)
        self._values: dict[Hashable, tuple[Any, list[str]]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def cached(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The result of `make`, which runs once for each key. Its notes are given every time.

        Threads share the result, so do not change it. Nothing is evicted, so keep the keys few.
        """
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                with collected_notes() as notes:
                    self._values[key] = make(), notes
        value: Value
        value, notes = self._values[key]
        for message in notes:
            note(message)
        return value
