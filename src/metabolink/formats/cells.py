"""Cells as text, and how headings are compared."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from metabolink.formats.numbers import MINUS_SIGNS, StoredNumber

SAMPLE_ROWS = 50  # searched for the delimiter and the header

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u00ad"))
_BETWEEN_BARS = re.compile(r"^\|(.*)\|$")
_EXACT_INTEGERS = 2**53


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed


def tidy_rows(rows: Iterable[tuple[int, Iterable[object]]]) -> Iterator[Row]:
    """The rows that hold anything, as text."""
    # Most cells of a long table repeat, and then share one string.
    cached = lru_cache(maxsize=100_000, typed=True)(cell_text)
    for line, values in rows:
        cells = [cached(value) if isinstance(value, str) else cell_text(value) for value in values]
        if any(cells):
            yield Row(line, cells[:])  # a copy has no spare room


def cell_text(value: object) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float):  # a workbook stores an id such as 201910 as a number too
        is_whole = value.is_integer() and abs(value) < _EXACT_INTEGERS
        return StoredNumber(int(value) if is_whole else value)
    text = str(value)
    if not text.isascii():  # macOS may store an accent apart from its letter
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


@lru_cache(maxsize=10_000)
def heading_key(heading: str) -> str:
    """`Dose mg`, `dose_mg` and `Dose (mg)` are one heading. `-x`, `|x|` and `x %` are not `x`."""
    text = _BETWEEN_BARS.sub(r"abs\1", heading.strip().casefold().translate(MINUS_SIGNS))
    key = "".join(character for character in text if character.isalnum() or character == "%")
    return "-" + key if key and text.lstrip("( ").startswith("-") else key


def heading_keys(headings: Iterable[str]) -> set[str]:
    return set(map(heading_key, headings)) - {""}


def count_known(cells: Iterable[str], keys: Collection[str]) -> int:
    return sum(heading_key(cell) in keys for cell in cells)


def count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
