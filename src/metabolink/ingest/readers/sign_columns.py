"""The columns of a user's table that say which way a link goes, where, and how often."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from metabolink.errors import InputError
from metabolink.formats.sheet import Row, Sheet, as_written
from metabolink.names.signs import DOWN, UP, parse_direction, parse_fluid, parse_frequency

DIRECTIONS = ["direction", "direction of change", "direction of effect", "effect direction"]
# These give a direction only where they hold nothing else.
POSSIBLE_DIRECTIONS = [
    *("change", "regulation", "trend", "sign", "level", "effect", "up down", "up or down"),
    *("expected", "alteration", "concentration", "abundance"),
]
FLUIDS = [
    *("fluid", "biofluid", "body fluid", "biospecimen", "biospecimens", "matrix", "sample type"),
    *("specimen type", "sample matrix", "tissue", "material", "specimen"),
]
FREQUENCIES = [
    *(f"{word}{unit}" for word in ("frequency", "freq") for unit in ("", " %", " percent")),
    *("share of patients", "percent of patients", "% of patients"),
]

_UNCHANGED = {"unchanged", "no change", "normal", "ns", "n.s.", "=", "\N{LEFT RIGHT ARROW}"}
_UNKNOWN = {"", "?", "unknown", "unclear", "abnormal", "altered", "changed", "none"}
_SEPARATOR = re.compile(r"[;,|/+&]| and | or ")


class Finding(NamedTuple):
    direction: str | None = None
    fluid: str | None = None
    frequency: float | None = None


class SignColumns:
    def __init__(self, sheet: Sheet, used: Collection[int]) -> None:
        self._sheet = sheet

        def find(*headings: str) -> int | None:
            return None if (column := sheet.find(*headings)) in used else column

        self._direction = find(*DIRECTIONS)
        if self._direction is None:
            columns = (c for c in sheet.unused(used) if sheet.is_under(c, POSSIBLE_DIRECTIONS))
            self._direction = next(filter(self._holds_directions, columns), None)
        self._fluid, self._frequency = find(*FLUIDS), find(*FREQUENCIES)
        # As `export links` writes them.
        self._fluids_by_direction = {UP: find("up in"), DOWN: find("down in")}
        found = (self._direction, self._fluid, self._frequency, *self._fluids_by_direction.values())
        self.columns = [column for column in found if column is not None]
        # A dash marks an empty cell, unless the column has plus signs too.
        self._has_plus = self._direction is not None and "+" in sheet.cells(self._direction)

    def why_no_link(self, row: Row) -> str | None:
        if self._direction is not None and row.cells[self._direction].lower() in _UNCHANGED:
            return f"marked as unchanged under {self._sheet.header[self._direction]!r}"
        return "seen in no patient" if self._frequency_of(row) == 0 else None

    def findings(self, row: Row) -> list[Finding]:
        """One for each fluid that the row names, and at least one."""
        if not self.columns:
            return [Finding()]
        direction, frequency = self._direction_of(row), self._frequency_of(row)
        by_fluid = [
            Finding(sign, fluid, frequency)
            for sign, column in self._fluids_by_direction.items()
            for fluid in _fluids(row, column)
        ]
        fluids = _fluids(row, self._fluid)
        signs = {finding.direction for finding in by_fluid}
        if fluids or not by_fluid or (direction and signs != {direction} and len(signs) < 2):
            by_fluid += [Finding(direction, fluid, frequency) for fluid in fluids or [None]]
        return by_fluid

    def _holds_directions(self, column: int) -> bool:
        words = {cell.lower() for cell in self._sheet.cells(column)} - _UNKNOWN - _UNCHANGED
        return bool(words) and words != {"1"} and all(map(parse_direction, words))

    def _direction_of(self, row: Row) -> str | None:
        if self._direction is None:
            return None
        cell = row.cells[self._direction]
        if not cell:
            return parse_direction(as_written(cell)) if self._has_plus else None
        if (direction := parse_direction(cell)) or cell.lower() in _UNKNOWN:
            return direction
        raise self._unreadable(row, self._direction, "direction. Write up, down or both")

    def _frequency_of(self, row: Row) -> float | None:
        if self._frequency is None or not (cell := row.cells[self._frequency]):
            return None
        is_percent = re.search("%|percent", self._sheet.header[self._frequency].lower())
        share = parse_frequency(f"{cell}%") if is_percent else None
        if (share := parse_frequency(cell) if share is None else share) is None:
            advice = "share of patients. Write 0.45, 45% or 9/20"
            raise self._unreadable(row, self._frequency, advice)
        return share

    def _unreadable(self, row: Row, column: int, advice: str) -> InputError:
        return InputError(
            f"{self._sheet.name}, line {row.line}: {row.cells[column][:60]!r} under "
            f"{self._sheet.header[column]!r} is no {advice}, or rename the column if it means "
            "something else."
        )


def _fluids(row: Row, column: int | None) -> list[str | None]:
    names = [] if column is None else _SEPARATOR.split(row.cells[column])
    return list(dict.fromkeys(filter(None, map(parse_fluid, names))))
