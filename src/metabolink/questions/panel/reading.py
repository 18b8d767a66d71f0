"""A panel's entries, read from a list or a results table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from metabolink.errors import InputError
from metabolink.formats.cells import tidy_rows
from metabolink.formats.grid import SheetChoiceError, TableSource, is_table, table_source
from metabolink.formats.numbers import is_number
from metabolink.formats.sheet import Sheet, read_sheet
from metabolink.formats.where import columns_named, select
from metabolink.ingest.readers import headings, naming
from metabolink.names.entities import Resolver
from metabolink.notes import note
from metabolink.questions.panel.entries import Entry, match_entries
from metabolink.questions.workspace import Workspace
from metabolink.store.sources import consistent_read
from metabolink.wording import counted, on_lines, option

# So many columns of numbers, with no statistic among them, are samples.
MANY_SAMPLES = 8
NUMBERED_SAMPLES = 3  # where their headings differ only in a number

_IDS = (*headings.METABOLITE_IDS, headings.MEASURES[0])
_NAMES = (*headings.METABOLITE_NAMES, "feature", "id")
_STATISTIC = re.compile(
    r"^([pq]|fc|beta)$|(?<![a-z0-9])(fdr|vip|[pq].?(val|adj)|log2?.?fc|fold.?change)",
    re.IGNORECASE,
)

Source = TableSource | list[Any]


@dataclass
class Listing:
    name: str
    entries: list[Entry]
    notes: list[str] = field(default_factory=list)
    value_headings: list[str] = field(default_factory=list)  # of the columns of numbers
    heading: Entry | None = None  # an unknown one, which may be the first entry


def _source(given: Any) -> Source:
    """A table, or else a list of names."""
    if isinstance(given, pd.Series) and pd.api.types.is_numeric_dtype(given):
        given = given.to_frame(given.name or "value")  # the names are its index
    if is_table(given) or not isinstance(given, Iterable):
        return table_source(given)
    names = list(given)
    if any(isinstance(name, list | tuple | dict) for name in names):
        return table_source(pd.DataFrame(names))
    return [None if pd.isna(name) else name for name in names]


def read_panel(
    given: Any, column: str | None = None, where: str | None = None, sheet: str | None = None
) -> Listing:
    source = _source(given)
    if isinstance(source, list):
        if column or where or sheet:
            raise InputError("`column`, `where` and `sheet` need a table, not a list of names.")
        return _listed(source, altered=True)
    table = read_sheet(source, (*_IDS, *_NAMES, column or ""), sheet, columns_named(where))
    listing = _tabled(table, column, where)
    if not (where or column) and _are_samples(listing.value_headings):
        columns = counted(len(listing.value_headings), "column")
        raise _samples_error(listing.name, f"{columns} of numbers and no p-value or fold change")
    return listing


def read_background(given: Any, column: str | None = None, sheet: str | None = None) -> Listing:
    """`column` applies if the table has it: a background is often a bare list."""
    source = _source(given)
    if isinstance(source, list):
        return _listed(source, altered=False)
    try:
        table = read_sheet(source, (*_IDS, *_NAMES, column or ""), sheet)
    except SheetChoiceError as error:
        raise SheetChoiceError(error.cause, "background_sheet") from None
    listing = _tabled(table, column if table.named(column or "") is not None else None, None)
    for entry in filter(None, [*listing.entries, listing.heading]):
        entry.altered = False
    return listing


def settle_headings(listing: Listing, *resolvers: Resolver) -> None:
    """Use what the graph knows: a heading can turn out to be an entry, or to name a metabolite."""

    def count_found(texts: list[str]) -> int:
        found = (resolver.match_all(texts).values() for resolver in resolvers if texts)
        return len({match.text for matches in found for match in matches if match.entities})

    # Short headings such as p, FC and SE are also the symbols of compounds.
    named = count_found([heading for heading in listing.value_headings if len(heading) > 2])
    if named > 1 and named > count_found([entry.texts[-1] for entry in listing.entries]):
        raise _samples_error(listing.name, "a metabolite in each column")
    if listing.heading and count_found(listing.heading.texts):
        listing.entries.insert(0, listing.heading)
    elif listing.heading:
        listing.notes.append(f"Line {listing.heading.line} is taken for the header.")


def _listed(names: list[Any], altered: bool) -> Listing:
    rows = tidy_rows((line, [name]) for line, name in enumerate(names, 1))
    entries = [Entry(line, cells, altered) for line, cells in rows]
    if altered and not entries:
        raise InputError("The list names no metabolite.")
    return Listing("The list", entries, _repeats(entries))


def _tabled(sheet: Sheet, column: str | None, where: str | None) -> Listing:
    notes = list(sheet.notes)
    columns = _naming_columns(sheet, column)
    naming.check_lengths(sheet, columns)
    is_guess = column is None and not sheet.is_under(columns[0], (*_IDS, *_NAMES))
    if is_guess and len(sheet.header) > 1:
        notes.append(
            f"Names are read from column {columns[0] + 1}. For another: {option('column')}"
        )
    selection = select(sheet, where)
    chosen = {row.line for row in selection.rows}
    prefixes = {n: naming.id_prefix(sheet, n) for n in columns}
    entries, unnamed = [], []
    for line, cells in sheet.rows:
        texts = [naming.with_prefix(cells[n], prefix) for n, prefix in prefixes.items() if cells[n]]
        if texts and not any(map(naming.is_totals, texts)):
            entries.append(Entry(line, texts, line in chosen))
        else:
            unnamed.append(line)
    if not any(entry.altered for entry in entries):
        raise InputError(f"{sheet.name} names no metabolite. {sheet.describe_columns()}")
    notes += [*sheet.unused_note({*columns, *selection.columns}), *selection.notes]
    if unnamed:
        notes.append(f"Left out, with no metabolite: {on_lines(unnamed)}.")
    values = [sheet.header[n] for n in sheet.unused(columns) if _holds_numbers(sheet, n)]
    listing = Listing(sheet.name, entries, notes + _repeats(entries), values)
    if is_guess and where is None and sheet.header_line and sheet.header[columns[0]]:
        listing.heading = Entry(sheet.header_line, [sheet.header[columns[0]]], True)
    return listing


def _naming_columns(sheet: Sheet, column: str | None) -> list[int]:
    """A column of ids and one of names, as far as the sheet has them."""
    if column is not None:
        return [naming.require_names(sheet, sheet.column(column))]

    def is_usable(position: int | None) -> bool:
        if position is None:
            return False
        return any(sheet.cells(position)) and naming.can_name(sheet, position)

    samples = sheet.find(*headings.SAMPLES)
    found = (next(filter(is_usable, map(sheet.find, group)), None) for group in (_IDS, _NAMES))
    positions = [
        sheet.without_twin(position, "column") for position in found if position is not None
    ]
    if samples is not None:
        is_sure = any(not sheet.is_under(n, ("name", "id")) for n in positions)
        if not is_sure or _repeats_for_each(sheet, samples, positions[-1]):
            raise _samples_error(sheet.name, f"its samples under {sheet.header[samples]!r}")
    if not positions and (named := sheet.find(*headings.METABOLITE_NAMES)) is not None:
        return [naming.require_names(sheet, named)]
    first = next(filter(is_usable, range(len(sheet.header))), 0)
    return positions or [naming.require_names(sheet, first)]


def _repeats_for_each(sheet: Sheet, samples: int, names: int) -> bool:
    """Whether this is a long table, with a row for each sample and metabolite."""
    pairs = set(zip(sheet.cells(samples), sheet.cells(names), strict=True))
    return len(pairs) > len(set(sheet.cells(names)))


def _holds_numbers(sheet: Sheet, column: int) -> bool:
    sample = [cell for cell in sheet.cells(column) if cell][:20]
    return 2 * sum(map(is_number, sample)) > len(sample)


def _are_samples(value_headings: list[str]) -> bool:
    if any(map(_STATISTIC.search, value_headings)):
        return False
    stems = Counter(re.sub(r"\d+", "0", heading) for heading in value_headings if heading)
    return len(value_headings) >= MANY_SAMPLES or max(stems.values(), default=0) >= NUMBERED_SAMPLES


def _samples_error(name: str, layout: str) -> InputError:
    return InputError(
        f"{name} looks like a table of samples, with {layout}. It does not say which metabolites "
        "are altered. Give a list of those, or a table with a row for each metabolite and choose "
        f"its rows with {option('where')}. If it is such a list, name its {option('column')}."
    )


def _repeats(entries: list[Entry]) -> list[str]:
    first: dict[tuple[str, ...], int] = {}
    lines = [
        entry.line
        for entry in entries
        if first.setdefault(tuple(map(str.casefold, entry.texts)), entry.line) != entry.line
    ]
    return [f"{counted(len(lines), 'repeat')}, counted once: {on_lines(lines)}."] if lines else []


def matched_entries(workspace: Workspace, listings: list[Listing]) -> list[Entry]:
    """Those of the panel and, if it follows, of the background, which replaces its other rows."""
    graph, finder = workspace.graph, workspace.finder
    if len(listings) > 1:
        listings[0].entries = [entry for entry in listings[0].entries if entry.altered]
    for listing in listings:
        settle_headings(listing, finder.metabolites, finder.measures)
        for text in listing.notes:
            note(f"{listing.name}: {text}")
    entries = [entry for listing in listings for entry in listing.entries]
    consistent_read(graph, lambda: match_entries(graph, finder, entries))
    return entries
