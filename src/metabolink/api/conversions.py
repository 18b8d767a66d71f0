"""Arguments into the forms that the questions take, and their rows into DataFrames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

import pandas as pd

from metabolink.errors import InputError
from metabolink.wording import option

PathLike = str | os.PathLike[str]
Table = PathLike | pd.DataFrame | IO[bytes]
Names = str | Iterable[str]
Top = TypeVar("Top", int, int | None)


def listed(given: Names | None) -> list[str]:
    """Options that may be repeated also take a single value."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def names(given: Names) -> list[str]:
    found = listed(given) if isinstance(given, Iterable) else []
    if not found or not all(isinstance(name, str) for name in found):
        raise InputError("Give a name, or a list of one or more names, as text.")
    return list(dict.fromkeys(found))


def each(given: Names | None) -> list[str | None]:
    """A name, a list of names or none, as the values to ask with in turn."""
    return [None] if given is None else [*names(given)]


def checked_top(top: Top) -> Top:
    if top is not None and top < 1:
        raise InputError(f"{option('top')} must be at least 1, not {top}.")
    return top


def optional_path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given).expanduser()


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] | None = None) -> pd.DataFrame:
    keys = columns or list(dict.fromkeys(key for row in rows for key in row))
    return frame_of_lists(keys, [[row.get(key) for key in keys] for row in rows])


def frame_of_lists(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
    """Whole numbers stay whole where some are missing."""
    result = pd.DataFrame(rows, columns=list(columns))
    for position, name in enumerate(columns):
        if {type(row[position]) for row in rows} == {int, type(None)}:
            result[name] = pd.array([row[position] for row in rows], "Int64")
    return result
