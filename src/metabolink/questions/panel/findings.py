"""Findings: how far each entry is from normal, in each sample or in one comparison."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.formats.cells import tidy_rows
from metabolink.formats.sheet import Sheet
from metabolink.formats.where import select
from metabolink.graphml.data import Array
from metabolink.graphml.panel.scoring import ALTERED_Z
from metabolink.graphml.panel.standardize import log2_values, spread_about_zero
from metabolink.questions.panel.entries import HEADINGS, Entry, read_entries
from metabolink.questions.panel.layouts import CountKnown
from metabolink.questions.panel.measurements import parse_cells
from metabolink.questions.panel.options import VALUE_KINDS, Reading
from metabolink.wording import counted, on_lines, option

LISTED_Z = 5.0  # what an entry counts as, where it is only known to be altered
SELECTED_Z = 3.0  # the least that a row counts as, once a condition has selected it
UNSELECTED_Z = 1.0  # and the most, where it has not
MOST_OF_ONE_PERSON = 40  # a longer list of altered entries is taken for a study's
LEAST_SPREAD = 0.15  # of log fold changes that are only noise
LARGEST_IN_SHORT_TABLE = 10.0  # what its largest effect counts as, at most

Z_WORD = re.compile(r"(?<![a-z/])(z|z.?scores?|sds)(?![a-z])", re.IGNORECASE)


@dataclass
class Findings:
    """The arrays are entries x samples. A list or a study is one sample, without a name."""

    entries: list[Entry]
    z: Array  # NaN where there is no value
    altered: Array
    effect: Array | None = None  # the signed values as they are shown; None if there are none
    unit: str = "z"
    samples: list[str | None] = field(default_factory=lambda: [None])
    has_background: bool = True  # whether the entries are all that was measured
    is_study: bool = False  # of groups, and not of one person
    is_calibrated: bool = False  # whether `z` already allows for how widely the values scatter
    headings: list[str] = field(default_factory=list)  # of a table of results
    notes: list[str] = field(default_factory=list)


def from_names(names: list[Any]) -> Findings:
    rows = tidy_rows((line, [name]) for line, name in enumerate(names, 1))
    entries = [Entry(line, name) for line, [name] in rows]
    return _listed(entries, [True] * len(entries), has_background=False)


def from_results(sheet: Sheet, reading: Reading, count_known: CountKnown) -> Findings:
    """From a list, or a table with a row for each metabolite and perhaps its effect."""
    entries, columns = read_entries(sheet, reading.column)
    selection = select(sheet, reading.where)
    lines = {row.line for row in selection.rows}
    named = [entry for entry in entries if entry.name]
    if not any(entry.line in lines for entry in named):
        raise InputError(f"{sheet.name} names no metabolite. {sheet.describe_columns()}")

    notes, heading = list(sheet.notes), sheet.header[columns[-1]]
    if reading.column is None and not sheet.is_under(columns[0], HEADINGS):
        if len(sheet.header) > 1:
            notes.append(
                f"Names are read from column {columns[-1] + 1}. For another: {option('column')}"
            )
        if heading and sheet.header_line and reading.where is None and reading.effect is None:
            if count_known([heading]):
                named.insert(0, Entry(sheet.header_line, heading))
                lines.add(sheet.header_line)
            else:
                notes.append(f"Line {sheet.header_line} is taken for the header.")
    used = {*columns, *selection.columns}
    used |= set() if reading.effect is None else {sheet.column(reading.effect)}
    notes += [*sheet.unused_note(used), *selection.notes]
    if unnamed := [entry.line for entry in entries if not entry.name]:
        notes.append(f"Left out, with no metabolite: {on_lines(unnamed)}.")

    found = _listed(named, [entry.line in lines for entry in named], reading.where is not None)
    found.headings = list(filter(None, sheet.header))
    found.notes = notes + found.notes
    if reading.effect is not None:
        has_name = [bool(entry.name) for entry in entries]
        _add_effects(found, _effects(sheet, reading.effect)[has_name], reading)
    return found


def _listed(entries: list[Entry], is_altered: list[bool], has_background: bool) -> Findings:
    altered = np.array(is_altered, bool)[:, None]
    found = Findings(
        entries, LISTED_Z * altered, altered, has_background=has_background, is_calibrated=True
    )
    found.is_study = sum(is_altered) > MOST_OF_ONE_PERSON
    first: dict[tuple[str, ...], int] = {}
    repeats = [
        entry.line
        for entry in entries
        if first.setdefault(tuple(map(str.casefold, entry.texts)), entry.line) != entry.line
    ]
    if repeats:
        found.notes.append(f"{counted(len(repeats), 'repeat')}, counted once: {on_lines(repeats)}.")
    return found


def with_background(found: Findings, background: list[Entry]) -> Findings:
    """The altered entries, and then the others that were measured, as unaltered."""
    kept = found.altered[:, 0] | (found.effect is not None)
    found.entries = [entry for entry, keep in zip(found.entries, kept, strict=True) if keep]
    found.entries += background
    padding = np.zeros((len(background), 1))
    found.z = np.vstack([found.z[kept], padding])
    found.altered = np.vstack([found.altered[kept], padding > 0])
    if found.effect is not None:
        found.effect = np.vstack([found.effect[kept], padding * np.nan])
    found.has_background = True
    return found


def _effects(sheet: Sheet, heading: str) -> Array:
    column = sheet.column(heading)
    numbers, _, is_text = parse_cells(sheet.name, np.array(sheet.cells(column), dtype=object))
    if is_text.any():
        line, cells = sheet.rows[int(is_text.argmax())]
        raise InputError(
            f"{sheet.name}, line {line}: {sheet.header[column]} is {cells[column]!r}. Put a "
            "number there, or leave the cell empty."
        )
    if np.isnan(numbers).all():
        raise InputError(f"{sheet.name} has no number under {sheet.header[column]!r}.")
    return numbers


def _add_effects(found: Findings, effects: Array, reading: Reading) -> None:
    heading = reading.effect or ""
    kind = reading.values or _kind_of_effects(effects, heading)
    if kind == "raw":
        if (effects < 0).any():
            raise InputError(f"{heading} has negative values, so it holds no raw fold changes.")
        effects, heading = log2_values(effects), f"log2 {heading}"
    found.effect, found.unit = effects[:, None], "z" if kind == "z" else heading
    found.is_study, found.has_background = kind != "z", True
    z = found.effect
    if kind != "z":
        [spread] = spread_about_zero(z)
        if not spread > 0:  # the table is too short to show it, or holds mostly zeros
            spread = max(LEAST_SPREAD, np.nanmax(np.abs(z)) / LARGEST_IN_SHORT_TABLE)
        z = z / spread
    found.is_calibrated = kind != "z" or reading.where is not None
    if reading.where is None:
        found.z, found.altered = z, np.abs(z) >= ALTERED_Z
        if kind != "z" and found.altered.any():
            least = np.abs(found.effect[found.altered]).min()
            found.notes.append(
                f"Counted as altered: {heading} of {least:.2g} or more, either way. To say which "
                f"rows are, give {option('where')}."
            )
        return
    found.altered &= np.abs(z) > 0
    sizes = np.where(
        found.altered, np.maximum(np.abs(z), SELECTED_Z), np.minimum(np.abs(z), UNSELECTED_Z)
    )
    found.z = np.sign(z) * sizes


def _kind_of_effects(effects: Array, heading: str) -> str:
    if Z_WORD.search(heading):
        return "z"
    if (effects < 0).any() or re.search(r"log|lfc", heading, re.IGNORECASE):
        return "log"
    raise ChoiceError(
        f"No value of {heading} is negative. Say with {option('values')} what they are: raw (fold "
        "changes, where 1 is no change), log (signed effects) or z (one sample's z-scores).",
        "values",
        VALUE_KINDS,
    )
