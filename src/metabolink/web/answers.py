"""Keeps the page answering while another command loads.

In the middle of a load the graph is part old and part new, and the API refuses to read it. The
page then repeats the last whole answer to the same question, or else waits for the load to end.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec

import pandas as pd

from metabolink.api import KnowledgeGraph
from metabolink.errors import UnfinishedChangeError

Arguments = ParamSpec("Arguments")

KEPT_ANSWERS = 200
WAIT_SECONDS, PAUSE_SECONDS = 10.0, 0.25
FROM_BEFORE = "A change to the data is unfinished, so this is the last answer from before it."


class Answers:
    """The latest answers, by question. Threads share them, so do not change one."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, pd.DataFrame]] = {}
        self._lock = threading.Lock()

    def get(
        self, question: object, ask: Callable[[], pd.DataFrame], version: object = None
    ) -> pd.DataFrame:
        """With the data's `version`, an answer is worked out only once for it."""
        key = repr(question)
        answered_for, result = self._kept.get(key, (None, None))
        if result is None:
            result = _patiently(ask)
        elif version is None or version != answered_for:
            try:
                result = ask()
            except UnfinishedChangeError:
                earlier = result.copy()
                earlier.attrs["notes"] = [FROM_BEFORE, *result.attrs["notes"]]
                return earlier
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = version, result
            if len(self._kept) > KEPT_ANSWERS:
                del self._kept[next(iter(self._kept))]
        return result


def _patiently(ask: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    end = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < end:
        with suppress(UnfinishedChangeError):
            return ask()
        time.sleep(PAUSE_SECONDS)
    return ask()


def _kept(
    method: Callable[Concatenate[ServedGraph, Arguments], pd.DataFrame],
) -> Callable[Concatenate[ServedGraph, Arguments], pd.DataFrame]:
    def call(kg: ServedGraph, /, *given: Arguments.args, **named: Arguments.kwargs) -> pd.DataFrame:
        return kg.answers.get((method.__name__, given, named), lambda: method(kg, *given, **named))

    return call


class ServedGraph(KnowledgeGraph):
    """`search` and `status` answer during a load anyway. An upload keeps `panel`'s answers."""

    def __init__(self, db: str | None) -> None:
        super().__init__(db, read_only=True)
        self.answers = Answers()

    links = _kept(KnowledgeGraph.links)
    predict = _kept(KnowledgeGraph.predict)
    explain = _kept(KnowledgeGraph.explain)
