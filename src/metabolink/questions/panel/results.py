"""From a list, or a table with a row for each metabolite, to findings."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.formats.cells import Row, tidy_rows
from metabolink.formats.sheet import Sheet, sheet_of
from metabolink.formats.where import select
from metabolink.graphml.data import Array
from metabolink.questions.panel import directions
from metabolink.questions.panel.entries import HEADINGS, Entry, naming_columns, read_entries
from metabolink.questions.panel.findings import Findings, add_effects, add_signs, listed
from metabolink.questions.panel.layouts import CountKnown
from metabolink.questions.panel.options import AS_LIST, VALUE_KINDS, Reading
from metabolink.questions.panel.row_values import RowValues
from metabolink.wording import on_lines, option, quoted

_NAME_AND_NUMBER = re.compile(r"(.*?[^\W\d]\d*)(?: ?[:=] ?| \(?)[-+\u2212<>]?\d[\d.,]*(?:[ )].*)?")


def from_names(names: list[Any], reading: Reading, count_known: CountKnown) -> Findings:
    rows = list(tidy_rows((line, [name]) for line, name in enumerate(names, 1)))
    entries, signs = [Entry(line, name) for line, [name] in rows], None
    if reading.values != AS_LIST:
        entries, signs = _read_names(entries, count_known)
    has_name = [bool(entry.name) for entry in entries]
    found = listed(list(compress(entries, has_name)), [True] * sum(has_name), False)
    if signs is not None:
        directions.require_all(found.entries, signs[has_name], count_known)
        add_signs(found, signs[has_name])
    return found


def from_table(sheet: Sheet, reading: Reading, count_known: CountKnown) -> Findings:
    columns = naming_columns(sheet, reading.column)
    sheet, notes = _with_first_entry(sheet, columns, reading, count_known)
    entries, _ = read_entries(sheet, reading.column)
    selection = select(sheet, reading.where)
    lines = {row.line for row in selection.rows}
    is_chosen = np.array([bool(entry.name) and entry.line in lines for entry in entries], bool)
    if not is_chosen.any():
        raise InputError(f"{sheet.name} names no metabolite. {sheet.describe_columns()}")
    unnamed = [entry.line for entry in entries if not entry.name]

    values = RowValues(sheet, columns, reading, is_chosen)
    if reading.values != AS_LIST and values.effects is None and values.signs is None:
        entries, values.signs = _read_names(entries, count_known)
    has_name = [bool(entry.name) for entry in entries]
    named, is_chosen = list(compress(entries, has_name)), is_chosen[has_name]
    found = listed(named, is_chosen.tolist(), reading.where is not None)
    if values.effects is not None:
        add_effects(found, values.effects[has_name], values.reading)
        found.is_calibrated |= values.is_from_ranges
    elif values.signs is not None:
        signs = np.where(is_chosen, values.signs[has_name], 0)
        directions.require_all(named, signs, count_known)
        add_signs(found, signs)

    notes += [*sheet.unused_note({*values.used, *selection.columns}), *selection.notes]
    if unnamed:
        notes.append(f"Left out, with no metabolite: {on_lines(unnamed)}.")
    found.headings, found.unread = list(filter(None, sheet.header)), values.unread
    found.notes = notes + values.notes + found.notes
    return found


def require_read(found: Findings, name: str) -> None:
    """Without its numbers, a table's normal rows would count as altered."""
    if found.unread:
        raise ChoiceError(
            f"{name} has numbers in {quoted(found.unread)}, and does not show what they are. Say "
            f"it with {option('values')}: z (one person's z-scores), or list (every row is "
            f"altered, whatever its numbers). For a study, give {option('where')} or "
            f"{option('effect')}. One person's concentrations need a column 'Result', and "
            "'Reference range' or 'Flag' (H or L).",
            "values",
            (*VALUE_KINDS, AS_LIST),
        )


def _read_names(entries: list[Entry], count_known: CountKnown) -> tuple[list[Entry], Array | None]:
    """Their directions are read. Numbers after most names are values, and are refused."""
    entries, signs = directions.from_names(entries, count_known)
    numbered = {e: found[1] for e in entries if (found := _NAME_AND_NUMBER.fullmatch(e.name))}
    most = max(1, len(entries) / 2)
    if len(numbered) > most and count_known(list(set(numbered.values()))) > most:
        first = next(iter(numbered))
        raise InputError(
            f"Line {first.line}: {first.name!r} has a name and a number in one cell. Put a comma "
            f"or a tab between them. If both are the name, choose list for {option('values')}."
        )
    return entries, signs


def _with_first_entry(
    sheet: Sheet, columns: list[int], reading: Reading, count_known: CountKnown
) -> tuple[Sheet, list[str]]:
    """The sheet, without a header if that is in truth its first entry; and notes on it."""
    notes, heading = list(sheet.notes), sheet.header[columns[-1]]
    if reading.column is not None or sheet.is_under(columns[0], HEADINGS):
        return sheet, notes
    if len(sheet.header) > 1:
        notes.append(
            f"Names are read from column {columns[-1] + 1}. For another: {option('column')}"
        )
    if heading and sheet.header_line and reading.where is None and reading.effect is None:
        if reading.values != AS_LIST and abs(directions.sign_of(heading)) > 0:
            raise InputError(
                f"{sheet.name} has its names under {heading!r}. Put all names in one column, and "
                "high or low beside each."
            )
        [first], _ = directions.from_names([Entry(sheet.header_line, heading)], count_known)
        if count_known([first.name]):
            rows = [Row(sheet.header_line, sheet.header[:]), *sheet.rows]
            evened = sheet_of(sheet.name, Row(0, [""] * len(sheet.header)), rows)
            return replace(evened, header_line=None), notes
        notes.append(f"Line {sheet.header_line} is taken for the header.")
    return sheet, notes
