"""The cells of a CSV or TSV file, or of a list with one entry a line."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from metabolink.errors import InputError
from metabolink.formats import stream
from metabolink.formats.cells import SAMPLE_ROWS, count_filled, count_known

_DELIMITERS = "\t;,|"
_SAMPLE_WIDTH = 100_000  # characters of a line
# The comma of 2,3-butanediol, N,N-dimethylglycine or 18:2(9Z,12Z); the semicolon of 18:1;O2.
_INSIDE_A_NAME = re.compile(r"\b(\d+[A-Za-z]*|[NOS])'*,(\d+[A-Za-z]*|[NOS])'*[-,)]|:\d+;\d?O")
_LOCANTS = re.compile(r"(^|[,(-])(\d{1,2}|[NOS])'*,(\d{1,2}|[NOS])'*-[^\W\d]")
_GAP = re.compile(" {2,}")  # between columns that are lined up with spaces
_QUOTED = re.compile(r'"[^"]*"')


class Doubt(NamedTuple):
    """A comma that looks like part of a name."""

    column: int  # of the cell after it
    is_spaced: bool  # it has a space after it, unlike others of its line; or else it is as in 2,3-x


class TextTable:
    def __init__(self, path: stream.File, keys: set[str]) -> None:
        self._path, self._content = path, stream.whole_bytes(path)
        if stream.is_binary(self._content):
            raise InputError(f"{path} is not a table or a list. Save it as CSV, TSV or XLSX.")
        self._encoding = stream.encoding_of(self._content, path)
        if next(filter(None, map(str.strip, self._lines())), "").startswith("<"):
            raise InputError(f"{path} is a web page or XML, not a table. Save it as CSV or XLSX.")
        self.delimiter = find_delimiter(self._lines(), keys)
        self.comment_lines: list[int] = []
        self.doubts: dict[int, Doubt] = {}  # by line

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        if self.delimiter is not None:
            return self._split(self.delimiter)
        sample = list(islice(filter(None, map(str.strip, self._lines())), SAMPLE_ROWS))
        widths = {len(_GAP.split(line)) for line in sample}
        if len(sample) > 1 and len(widths) == 1 and widths != {1}:
            return enumerate((_GAP.split(line.strip()) for line in self._lines()), 1)
        # A spreadsheet still quotes a list's names, and may pad its lines.
        entries = (line.strip().rstrip(",;").strip('"') for line in self._lines())
        return ((line, [entry]) for line, entry in enumerate(entries, 1))

    def _lines(self) -> Iterator[str]:
        lines = io.TextIOWrapper(io.BytesIO(self._content), self._encoding)
        return ("\n" if line.startswith("```") else line for line in lines)  # Markdown's fence

    def _split(self, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        record: list[str] = []  # the lines of the row being read
        line = 1

        def recorded() -> Iterator[str]:
            for text in self._lines():
                record.append(text)
                yield text

        try:
            for cells in csv.reader(recorded(), delimiter=delimiter, skipinitialspace=True):
                if len(record) > 1:  # a stray quote would swallow the lines after it
                    list(csv.reader(record, delimiter=delimiter, strict=True))
                if cells and cells[0].startswith("# ") and count_filled(cells) == 1:
                    self.comment_lines.append(line)
                else:
                    if delimiter == "," and (doubt := _doubt(record[0])):
                        self.doubts[line] = doubt
                    yield line, cells
                line += len(record)
                record.clear()
        except csv.Error as error:
            if "field limit" in str(error):
                raise stream.too_long(self._path) from None
            raise InputError(
                f"{self._path}, line {line}: a double quote opens a cell and is not closed. "
                "Close or remove it."
            ) from None


def _doubt(line: str) -> Doubt | None:
    bare = _QUOTED.sub('""', line) if '"' in line else line
    if (spaced := re.search(r", [^\W\d]", bare)) and re.search(r',[^\s,"]', bare):
        return Doubt(bare.count(",", 0, spaced.end()), True)
    if "-" in bare and (locants := _LOCANTS.search(bare)):
        return Doubt(bare.count(",", 0, locants.end()), False)
    return None


def find_delimiter(lines: Iterable[str], keys: set[str]) -> str | None:
    """What separates the cells, or None for a list."""
    filled = (line[:_SAMPLE_WIDTH] for line in lines if line.strip(_DELIMITERS + " \n"))
    sample = list(islice(filled, SAMPLE_ROWS))
    scores = {delimiter: _score(sample, delimiter, keys) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return best if any(scores[best]) else None


def _score(lines: list[str], delimiter: str, keys: set[str]) -> tuple[bool, int, int]:
    """Whether it splits a header and a row; the known headings; the lines of one width."""
    rows = [next(csv.reader([line.strip("\n")], delimiter=delimiter)) for line in lines]
    split = [(line, row) for line, row in zip(lines, rows, strict=True) if len(row) > 1]
    if all(count_filled(row) < 2 for row in rows):
        return False, 0, 0
    known = max(count_known(row, keys) for row in rows if count_filled(row) > 1)
    width, alike = Counter(len(row) for _, row in split).most_common(1)[0]
    first = next(line for line, row in split if len(row) == width)
    following = len(lines) - lines.index(first)
    is_in_names = any(delimiter in match[0] for match in _INSIDE_A_NAME.finditer(first))
    # In a list such as "Cholesterol, total", no line but the odd one holds the delimiter.
    is_prose = delimiter == "," and all(
        len(row) == 2 and re.match(r" [a-z]", row[1]) for _, row in split
    )
    is_regular = alike > 1 and 3 * alike >= 2 * following and not is_in_names and not is_prose
    return known > 0 and len(split) > 1, known, alike if is_regular or delimiter == "\t" else 0
