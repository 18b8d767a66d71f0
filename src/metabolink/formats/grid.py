"""From a file or a DataFrame to rows of cells with their line numbers. No header is assumed."""

from __future__ import annotations

import io
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metabolink.errors import InputError
from metabolink.formats.cells import SAMPLE_ROWS, Row, count_known, heading_keys, tidy_rows
from metabolink.formats.stream import File, MemoryFile
from metabolink.formats.text_table import Doubt, TextTable
from metabolink.formats.workbook import Workbook, is_workbook
from metabolink.wording import counted, on_lines, option, quoted

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 5_000_000
SHORTEST_RIVAL = 4  # rows of a sheet without known headings that could still be the one meant


@dataclass(frozen=True)
class Grid:
    name: str  # for messages
    rows: list[Row]  # those that hold anything, each as long as it was written
    notes: list[str] = field(default_factory=list)  # what was passed over
    delimiter: str | None = None
    doubts: dict[int, Doubt] = field(default_factory=dict)  # commas that may split a name, by line
    has_header: bool | None = None  # only a DataFrame knows


class Frame:
    """A DataFrame in the place of a file. Its lines are those of the CSV that it would make."""

    name = "dataframe"

    def __init__(self, frame: pd.DataFrame) -> None:
        # A filtered frame keeps its old row numbers, which are no column.
        if any(frame.index.names) or frame.index.inferred_type not in ("integer", "empty"):
            labels = [name or "" for name in frame.index.names]
            is_copy = all(label in frame.columns for label in labels)
            frame = frame.reset_index(names=labels, drop=is_copy, allow_duplicates=True)
        self.has_header = list(frame.columns) != list(range(frame.shape[1]))
        header = [" ".join(map(str, h)) if isinstance(h, tuple) else h for h in frame.columns]
        values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        self.rows = list(tidy_rows(enumerate([header] * self.has_header + values, 1)))

    def __str__(self) -> str:
        return "The DataFrame"

    def open(self, mode: str) -> io.BytesIO:
        """Its content as bytes, for a checksum."""
        return io.BytesIO(repr(self.rows).encode())


TableSource = File | Frame


class SheetChoiceError(InputError):
    def __init__(self, cause: str, parameter: str = "sheet") -> None:
        super().__init__(f"{cause} Choose one with {option(parameter)}.")
        self.cause = cause


def is_table(given: object) -> bool:
    """Whether `table_source` takes this."""
    import pandas as pd

    return isinstance(given, str | os.PathLike | io.BufferedIOBase | MemoryFile | pd.DataFrame)


def table_source(given: Any) -> TableSource:
    """A path, a DataFrame or a file opened for bytes, as a caller gave it."""
    if isinstance(given, MemoryFile):
        return given
    if isinstance(given, io.BufferedIOBase):
        return MemoryFile(Path(str(getattr(given, "name", "table"))).name, given.read())
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    if not is_table(given):
        raise InputError(f"Give a table as a path or a DataFrame, not as {type(given).__name__}.")
    return Frame(given)


def read_grid(
    source: TableSource, headings: Collection[str] = (), sheet: str | None = None
) -> Grid:
    """`headings` are those that the caller looks for. They tell the delimiter and the sheet."""
    if not isinstance(source, Frame) and is_workbook(source):
        grid = _workbook_grid(source, heading_keys(headings), sheet)
    elif sheet is not None:
        raise InputError(f"{source} is no workbook, so it has no sheet {sheet!r}.")
    elif isinstance(source, Frame):
        rows = [Row(line, cells[:]) for line, cells in source.rows]
        grid = Grid(str(source), rows, has_header=source.has_header)
    else:
        grid = _text_grid(source, heading_keys(headings))
    if not grid.rows:
        raise InputError(f"{grid.name} is empty. Save it again with its rows.")
    return grid


def read_grids(source: TableSource, headings: Collection[str] = ()) -> dict[str, Grid]:
    """Every visible sheet that holds anything, by name. Any other table is the one sheet ""."""
    if isinstance(source, Frame) or not is_workbook(source):
        return {"": read_grid(source, headings)}
    book = Workbook(source)
    sheets = {name: list(tidy_rows(enumerate(book.rows(name), 1))) for name in book.visible}
    return {name: Grid(str(source), rows) for name, rows in sheets.items() if rows}


def _text_grid(path: File, keys: set[str]) -> Grid:
    text = TextTable(path, keys)
    rows = list(islice(tidy_rows(text.rows()), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows. Save only those that are needed.")
    notes = [f"Comments, not read: {on_lines(text.comment_lines)}."] if text.comment_lines else []
    return Grid(str(path), rows, notes, text.delimiter, text.doubts)


def _workbook_grid(path: File, keys: set[str], wanted: str | None) -> Grid:
    book = Workbook(path)
    names = book.visible if wanted is None else [_named_sheet(path, book, wanted)]
    sheets = {name: list(tidy_rows(enumerate(book.rows(name), 1))) for name in names}
    filled = [name for name in names if sheets[name]]
    headed = [
        name
        for name in filled
        if any(count_known(row.cells, keys) for row in sheets[name][:SAMPLE_ROWS])
    ]
    # Notes are short. A long sheet may be the data, under headings that are not known.
    least = max(SHORTEST_RIVAL, min((len(sheets[name]) for name in headed), default=0))
    rivals = [name for name in filled if not headed or name in headed or len(sheets[name]) >= least]
    candidates = rivals or [name for name in book.names if name not in names]
    if wanted is None and candidates and (len(candidates) > 1 or not filled):
        kind = "sheets" if filled else "hidden sheets"
        raise SheetChoiceError(f"{path} has the {kind} {quoted(candidates)}.")
    if not filled:
        return Grid(str(path), [])
    [chosen], notes = candidates, []
    if others := [name for name in book.names if name != chosen and sheets.get(name, True)]:
        notes.append(f"Read the sheet {chosen!r}, and not {quoted(others)}.")
    if hidden := book.hidden_rows.get(chosen):
        notes.append(f"Hidden or filtered out in the sheet, and read: {counted(hidden, 'row')}.")
    return Grid(str(path), sheets[chosen], notes)


def _named_sheet(path: File, book: Workbook, wanted: str) -> str:
    alike = [name for name in book.names if name.strip().casefold() == wanted.strip().casefold()]
    if wanted not in book.names and len(alike) != 1:
        raise InputError(f"{path} has no sheet {wanted!r}. It has {quoted(book.names)}.")
    return wanted if wanted in book.names else alike[0]
