"""What a table's further columns say of each metabolite: an effect, a sign, or nothing."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from metabolink.errors import InputError
from metabolink.formats.sheet import Sheet
from metabolink.graphml.data import Array
from metabolink.graphml.panel.scoring import ALTERED_Z
from metabolink.questions.panel import directions, lab_report
from metabolink.questions.panel.entries import naming_columns
from metabolink.questions.panel.findings import LISTED_Z
from metabolink.questions.panel.options import AS_LIST, Reading
from metabolink.wording import on_lines

_WITH_UNIT = re.compile(r"\W{0,2}\d[\d.,]* ?([^\W\d]+/\w+|[%x\u00d7*↑↓]+|[mµμun]M|SD|H|L)( .*)?")


def is_lab_report(sheet: Sheet, reading: Reading) -> bool:
    """Whether its headings show it to be one person's, though it has several columns of numbers."""
    if reading.names_samples:
        return False
    report = lab_report.find_columns(sheet, naming_columns(sheet, reading.column))
    return _is_z(report, reading) or _has_ranges(report, reading)


class RowValues:
    """`names` are the columns of names, and `is_chosen` marks the rows that may be altered."""

    def __init__(self, sheet: Sheet, names: list[int], reading: Reading, is_chosen: Array) -> None:
        self._sheet, self.reading, self.used = sheet, reading, list(names)
        self.effects: Array | None = None
        self.signs: Array | None = None
        self.is_from_ranges = False
        self.unread: list[str] = []
        self.notes: list[str] = []
        if reading.values == AS_LIST:
            return
        report = lab_report.find_columns(sheet, names)
        if reading.effect is not None:
            column = sheet.column(reading.effect)
            if directions.holds_directions(sheet, column):
                self._read_signs(column, report)
            else:
                self._read_effects(column)
        elif _is_z(report, reading):
            self._read_z(report.z)
        elif _has_ranges(report, reading):
            self._read_ranges(report)
        elif reading.values == "z" and report.numeric == [report.result]:
            self._read_z(report.result)
        elif reading.where is None:
            self._read_list(report)
        else:
            self._read_signs_of_chosen(is_chosen)

    def _read_effects(self, column: int) -> None:
        sheet = self._sheet
        self.effects = lab_report.numbers(sheet, column)[0]
        if np.isnan(self.effects).all():
            raise InputError(f"{sheet.name} has no number under {sheet.header[column]!r}.")
        self.used.append(column)

    def _read_z(self, column: int | None) -> None:
        assert column is not None
        self._read_effects(column)
        if self.reading.values is None:
            self.notes.append(f"Read {self._sheet.header[column]!r} as one person's z-scores.")
        self.reading = replace(self.reading, values="z")

    def _read_ranges(self, report: lab_report.Report) -> None:
        assert report.result is not None
        sheet = self._sheet
        z = lab_report.against_ranges(sheet, report, LISTED_Z)
        self.used += [report.result, *report.limits]
        note = (
            f"Read {sheet.header[report.result]!r} against its reference range, whose limits count "
            "as z-scores of about -2 and +2."
        )
        if (column := directions.find_column(sheet, self.used, needs_heading=True)) is not None:
            # The lab knows the person's age, so its flag holds whatever the range says.
            flags = directions.from_column(sheet, column, is_blank_normal=False)
            is_flagged = np.abs(flags) > 0
            if (is_flagged & np.isnan(z)).any():
                note += f" A flag without both counts as {LISTED_Z:.0f}."
            sizes = np.where(np.isnan(z), LISTED_Z, np.maximum(flags * z, ALTERED_Z))
            z = np.where(is_flagged, flags * sizes, z)
            self.used.append(column)
        self.notes.append(note)
        if lacking := [row.line for row in compress(sheet.rows, np.isnan(z))]:
            self.notes.append(f"Left out, with no result or no range: {on_lines(lacking)}.")
        self.effects, self.is_from_ranges = z, True
        self.reading = replace(self.reading, values="z")

    def _read_signs(self, column: int, report: lab_report.Report) -> None:
        is_flag = directions.is_flag(self._sheet, column) or report.result is not None
        self.signs = directions.from_column(self._sheet, column, is_blank_normal=is_flag)
        self.used.append(column)

    def _read_list(self, report: lab_report.Report) -> None:
        sheet = self._sheet
        column = directions.find_column(sheet, self.used, needs_heading=False)
        if column is not None:
            self._read_signs(column, report)
            # Signs say which results are abnormal, but not which of a study's are significant.
            if report.result is not None:
                return
        numeric = {*report.numeric, *report.limits}
        for n in sheet.unused(self.used):
            cells = list(filter(None, sheet.cells(n)))
            has_units = 2 * sum(bool(_WITH_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
            if n in numeric or (has_units and column is None):
                self.unread.append(sheet.header[n] or f"column {n + 1}")

    def _read_signs_of_chosen(self, is_chosen: Array) -> None:
        """The condition says which rows are altered, so signs serve only if each has one."""
        column = directions.find_column(self._sheet, self.used, needs_heading=True)
        if column is not None:
            signs = directions.from_column(self._sheet, column, is_blank_normal=False)
            if (np.abs(signs[is_chosen]) > 0).all():
                self.signs = signs
                self.used.append(column)


def _is_z(report: lab_report.Report, reading: Reading) -> bool:
    return report.z is not None and reading.values in (None, "z")


def _has_ranges(report: lab_report.Report, reading: Reading) -> bool:
    return report.has_ranges and reading.values in (None, "raw")
