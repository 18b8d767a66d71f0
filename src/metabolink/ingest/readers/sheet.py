"""Tables and lists as people save them: CSV, TSV, a workbook, or one name a line."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from metabolink.errors import InputError
from metabolink.ingest.readers import stream, workbook

_SAMPLE_ROWS = 50  # searched for the delimiter and the header
_DELIMITERS = "\t;,|"
_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})
_NUMBER = re.compile(r"-?[\d.,]+(e-?\d+)?", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))
# The comma of 2,3-butanediol, N,N-dimethylglycine or 18:2(9Z,12Z); the semicolon of 18:1;O2.
_INSIDE_A_NAME = re.compile(r"\b(\d+[A-Za-z]*|[NOS])'*,(\d+[A-Za-z]*|[NOS])'*[-,)]|:\d+;\d?O")


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed; "" where empty or NA


@dataclass(frozen=True)
class Sheet:
    """Every row has as many cells as the header. A bare list has the header [""]."""

    path: Path
    header: list[str]
    header_line: int | None
    rows: list[Row]

    def find(self, *headings: str) -> int | None:
        """The column under the first of these headings that the sheet has, in any spelling."""
        keys = [heading_key(cell) for cell in self.header]
        for heading in headings:
            if heading and heading in self.header:
                return self.header.index(heading)
            if (key := heading_key(heading)) and key in keys:
                return keys.index(key)
        return None

    def column(self, heading: str) -> int:
        """The column that the user named."""
        position = self.find(heading)
        if position is None:
            raise InputError(f"{self.path} has no column {heading!r}. {self.describe_columns()}")
        return position

    def describe_columns(self) -> str:
        if self.header_line is None:
            return "It has no header row."
        shown = ", ".join(repr(cell[:40]) for cell in self.header[:20] if cell)
        return f"The header on line {self.header_line} has {shown}."


def heading_key(heading: str) -> str:
    """`HMDB ID`, `hmdb_id` and `HMDB.id` are one heading."""
    return "".join(filter(str.isalnum, heading.casefold()))


def read_sheet(path: Path, headings: Collection[str] = ()) -> Sheet:
    """Read a table or a list, without its title and blank rows.

    `headings` are those that the caller might look for. They tell the header from a title, a
    list's header from its first entry, and which sheet of a workbook is meant.
    """
    keys = {heading_key(heading) for heading in headings} - {""}
    rows = _workbook_rows(path, keys) if workbook.is_workbook(path) else _text_rows(path, keys)
    if not rows:
        raise InputError(f"{path} is empty. Save it again with its rows.")
    position = _header_position(rows[:_SAMPLE_ROWS], keys)
    if position is None:
        return Sheet(path, [""], None, [Row(line, [_entry(cells)]) for line, cells in rows])
    (header_line, header), body = rows[position], rows[position + 1 :]
    if _has_row_names(header, body, keys):
        header = ["", *header]
    width = len(header)
    for line, cells in body:
        if any(cells[width:]):
            raise InputError(
                f"{path}, line {line}: there are more cells than the {width} of the header on "
                f"line {header_line}. Put a name that holds the separator in double quotes."
            )
    evened = [
        Row(line, ["" if c.lower() in _MISSING else c for c in (cells + [""] * width)[:width]])
        for line, cells in body
        if cells != header  # repeated where tables were pasted together
    ]
    return Sheet(path, header, header_line, evened)


def is_table(text: str, headings: Collection[str]) -> bool:
    keys = {heading_key(heading) for heading in headings}
    return not text.startswith(("{", "[")) and _delimiter(text, keys) is not None


def _has_row_names(header: list[str], body: list[Row], keys: set[str]) -> bool:
    """R gives them no heading. They are row numbers, or the names that no heading announces."""
    if not body or not all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body):
        return False
    names = {cells[0] for _, cells in body}
    if len(names) < len(body):
        return False
    has_numbers = any(
        map(_NUMBER.fullmatch, body[0].cells[1:])
    )  # or else a title is above a header
    return all(map(str.isdecimal, names)) or (has_numbers and not _known(header, keys))


def _entry(cells: list[str]) -> str:
    return next(filter(None, cells))


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _known(cells: list[str], keys: set[str]) -> int:
    return sum(heading_key(cell) in keys for cell in cells)


def _header_position(sample: list[Row], keys: set[str]) -> int | None:
    widths = [_filled(row.cells) for row in sample]
    known = [_known(row.cells, keys) for row in sample]
    if max(widths) == 1:
        return next((position for position, count in enumerate(known[:5]) if count), None)
    # A title is narrower than the table, though a header may leave its first cell empty.
    usual = Counter(width for width in widths if width > 1).most_common(1)[0][0]
    wide = [p for p, width in enumerate(widths) if width >= max(2, usual - 1) or known[p] > 1]
    best = max(wide, key=known.__getitem__)
    if known[best]:
        return best
    if _has_row_names(sample[wide[0]].cells, sample[wide[0] + 1 :], keys):
        return wide[0]
    return next((p for p in wide if widths[p] >= usual or not sample[p].cells[0]), wide[0])


def _tidy(rows: Iterable[tuple[int, Iterable[object]]]) -> Iterator[Row]:
    for line, values in rows:
        cells = [_cell_text(value) for value in values]
        if any(cells):
            yield Row(line, cells)


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # a workbook stores an id such as 201910 as a number
    text = str(value)
    if not text.isascii():  # macOS may store an accent apart from its letter
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def _workbook_rows(path: Path, keys: set[str]) -> list[Row]:
    sheets = [list(_tidy(enumerate(rows, 1))) for rows in workbook.sheets(path)]

    def promise(rows: list[Row]) -> int:
        return max((_known(row.cells, keys) for row in rows[:_SAMPLE_ROWS]), default=-1)

    return max(sheets, key=promise, default=[])


def _text_rows(path: Path, keys: set[str]) -> list[Row]:
    content = stream.whole_bytes(path)
    if stream.is_binary(content):
        raise InputError(f"{path} is not a table or a list. Save it as CSV, TSV or XLSX.")
    text = io.TextIOWrapper(io.BytesIO(content), stream.encoding_of(content, path)).read()
    if text.lstrip().startswith("<"):
        raise InputError(f"{path} is a web page or XML, not a table. Save it as CSV or XLSX.")
    delimiter = _delimiter(text, keys)
    if delimiter is None:  # a spreadsheet still quotes a list's names, and may pad its lines
        entries = (line.strip().rstrip(",;").strip('"') for line in text.split("\n"))
        return list(_tidy((line, [entry]) for line, entry in enumerate(entries, 1)))
    return list(_tidy(_split(text, delimiter, path)))


def _split(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text).readlines()
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow the lines after it
                list(csv.reader(lines[done : reader.line_num], delimiter=delimiter, strict=True))
            if not (cells and cells[0].startswith("# ") and _filled(cells) == 1):
                yield done + 1, cells
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"{path}, line {done + 1}: a double quote opens a cell and is not closed. "
            "Close or remove it."
        ) from None


def _delimiter(text: str, keys: set[str]) -> str | None:
    """What separates the cells, or None for a list."""
    filled_lines = (line[:10_000] for line in io.StringIO(text) if line.strip(_DELIMITERS + " \n"))
    lines = list(islice(filled_lines, _SAMPLE_ROWS))
    merits = {delimiter: _merit(lines, delimiter, keys) for delimiter in _DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    return best if any(merits[best]) else None


def _merit(lines: list[str], delimiter: str, keys: set[str]) -> tuple[int, int]:
    """How many known headings a delimiter sets apart, and how many lines it splits alike."""
    rows = [next(csv.reader([line.strip("\n")], delimiter=delimiter)) for line in lines]
    split = [(line, row) for line, row in zip(lines, rows, strict=True) if len(row) > 1]
    if all(_filled(row) < 2 for row in rows):
        return 0, 0
    known = max(_known(row, keys) for row in rows if _filled(row) > 1)
    width, alike = Counter(len(row) for _, row in split).most_common(1)[0]
    first = next(line for line, row in split if len(row) == width)
    following = len(lines) - lines.index(first)
    is_in_names = any(delimiter in match[0] for match in _INSIDE_A_NAME.finditer(first))
    # In a list such as "Cholesterol, total", no line but the odd one holds the delimiter.
    is_regular = delimiter == "\t" or (alike > 1 and 3 * alike >= 2 * following and not is_in_names)
    return known, alike if is_regular else 0
