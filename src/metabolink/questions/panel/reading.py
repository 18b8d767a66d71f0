"""Reads whatever was given to `panel`: a list, a table of results or a table of samples."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from metabolink.errors import ChoiceError, InputError
from metabolink.formats import stream
from metabolink.formats.grid import (
    Frame,
    SheetChoiceError,
    TableSource,
    is_table,
    read_grid,
    table_source,
)
from metabolink.formats.sheet import Sheet, read_sheet, sheet_from_grid
from metabolink.formats.where import columns_named
from metabolink.formats.workbook import Workbook, is_workbook
from metabolink.ingest.readers.headings import SAMPLES
from metabolink.questions.panel import findings, groups, layouts, results, vendors
from metabolink.questions.panel.entries import HEADINGS
from metabolink.questions.panel.findings import Findings
from metabolink.questions.panel.layouts import CountKnown
from metabolink.questions.panel.measurements import Measurements
from metabolink.questions.panel.options import ALL_SAMPLES, AS_LIST, Reading, Source
from metabolink.questions.panel.row_values import is_lab_report
from metabolink.wording import counted, option, quoted


def as_source(given: Any) -> Source:
    """A table, or else a list of names."""
    if isinstance(given, Mapping):
        given = list(given.items())
    if isinstance(given, pd.Series) and pd.api.types.is_numeric_dtype(given):
        given = given.to_frame(given.name or "value")  # the names are its index
    if is_table(given) or not isinstance(given, Iterable):
        return table_source(given)
    names = list(given)
    if any(isinstance(name, list | tuple | dict) for name in names):
        return table_source(pd.DataFrame(names))
    return [None if pd.isna(name) else name for name in names]


def read_panel(
    source: Source, reading: Reading, count_known: CountKnown
) -> Findings | Measurements:
    """The findings of a list or of results. A table of samples has yet to be scaled."""
    if isinstance(source, list):
        if given := reading.given(("column", "where", "sheet", "effect", "sample", "groups")):
            raise InputError(f"{option(given[0])} needs a table, not a list of names.")
        found = results.from_names(source, reading, count_known)
        if not found.entries:
            raise InputError("The list names no metabolite.")
    else:
        table = read_table(source, reading, count_known)
        if isinstance(table, Measurements):
            return table
        if reading.is_of_samples and not is_lab_report(table, reading):
            raise InputError(
                f"{table.name} has no columns of samples, and no row for each sample. "
                + table.describe_columns()
            )
        found = results.from_table(table, reading, count_known)
    if reading.background is None:
        return found
    background = _background(reading, count_known)
    name = "The background" if isinstance(reading.background, list) else reading.background
    found.notes += [f"{name}: {text}" for text in background.notes]
    return findings.with_background(found, background.entries)


def read_table(
    source: TableSource, reading: Reading, count_known: CountKnown
) -> Sheet | Measurements:
    sheets = sheet_names(source)
    if not (sheets or isinstance(source, Frame)) and vendors.is_mwtab(stream.first_bytes(source)):
        content = stream.whole_bytes(source)
        return vendors.read_mwtab(str(source), content.decode(stream.encoding_of(content, source)))
    chosen = reading.sheet or vendors.usual_sheet(sheets)
    names = (*HEADINGS, reading.column or "")
    values = [*columns_named(reading.where), reading.effect or "", *SAMPLES]
    grid = read_grid(source, [*names, *values], chosen)

    measured = vendors.read_vendor(grid, sheets, lambda name: read_sheet(source, names, name))
    if measured is None:
        sheet = sheet_from_grid(grid, names, values)
        attributes = [reading.groups] if isinstance(reading.groups, str) else []
        measured = layouts.read_crosswise(sheet, reading.column, attributes, count_known)
        is_list = reading.given(("where", "effect", "column")) and not reading.is_of_samples
        is_list = is_list or reading.values == AS_LIST
        if measured is None and not is_list and not is_lab_report(sheet, reading):
            measured = layouts.read_columns(
                sheet, reading.column, attributes, reading.is_of_samples
            )
        if measured is None:
            return sheet
        measured.notes += sheet.notes
    elif len(sheets) > 1 and reading.sheet is None:
        measured.notes.append(f"Read the sheet {chosen!r}.")
    measured.attributes |= groups.sample_sheet_beside(source, measured)
    return measured


def sheet_names(source: Source) -> list[str]:
    """Empty for anything but a workbook."""
    if isinstance(source, list | Frame) or not is_workbook(source):
        return []
    return Workbook(source).names


def require_choice(measured: Measurements, reading: Reading) -> None:
    """A table of several samples does not say by itself what is to be ranked."""
    is_for_rows = reading.is_of_results or reading.values == AS_LIST
    if reading.is_of_samples or (len(measured.samples) == 1 and not is_for_rows):
        return
    splits = list(groups.group_choices(measured.attributes))
    raise ChoiceError(
        f"{measured.name} is a table of samples: {counted(len(measured.samples), 'sample')} "
        f"({quoted(measured.samples[:3])}) by {counted(len(measured.entries), 'metabolite')}. "
        f"Rank one, or all, with {option('sample')}. Or compare two groups with "
        f"{option('groups')}, {option('case')} and {option('control')}"
        + (f"; it has the groups {quoted(splits)}." if splits else "."),
        "sample",
        [*measured.samples, ALL_SAMPLES],
    )


def _background(reading: Reading, count_known: CountKnown) -> Findings | Measurements:
    """The column of names applies if the table has it: a background is often a bare list."""
    source = reading.background
    own = Reading(sheet=reading.background_sheet, values=AS_LIST)
    if isinstance(source, list):
        return results.from_names(source, own, count_known)
    assert source is not None
    try:
        if reading.column:
            sheet = read_sheet(source, (*HEADINGS, reading.column), own.sheet)
            own = (
                own if sheet.named(reading.column) is None else replace(own, column=reading.column)
            )
        table = read_table(source, own, count_known)
    except SheetChoiceError as error:
        raise SheetChoiceError(error.cause, "background_sheet") from None
    if isinstance(table, Measurements):
        return table
    return results.from_table(table, own, count_known)
