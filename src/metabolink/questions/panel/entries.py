"""A panel's entries: what the rows or columns of a user's table are called."""

from __future__ import annotations

from dataclasses import dataclass

from metabolink.formats.sheet import Sheet
from metabolink.ingest.readers import headings, naming

ID_HEADINGS = (*headings.METABOLITE_IDS, headings.MEASURES[0])
NAME_HEADINGS = (*headings.METABOLITE_NAMES, "refmet name", "lipid", "feature", "id")
HEADINGS = (*ID_HEADINGS, *NAME_HEADINGS)


@dataclass(frozen=True)
class Entry:
    line: int
    name: str  # as the table has it; an id where it has no name
    ids: tuple[str, ...] = ()  # from the surest kind to the least sure

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys([*self.ids, self.name]))


def read_entries(sheet: Sheet, column: str | None = None) -> tuple[list[Entry], list[int]]:
    """An entry for each row, with an empty name where it has none; and the columns used.

    The last of those is the column of names.
    """
    columns = naming_columns(sheet, column)
    naming.check_lengths(sheet, columns)
    prefixes = {n: naming.id_prefix(sheet, n) for n in columns}
    entries = []
    for line, cells in sheet.rows:
        texts = {n: naming.with_prefix(cells[n], p) for n, p in prefixes.items() if cells[n]}
        name = texts.pop(columns[-1], None) or next(iter(texts.values()), "")
        entries.append(Entry(line, "" if naming.is_totals(name) else name, tuple(texts.values())))
    return entries, columns


def naming_columns(sheet: Sheet, column: str | None = None) -> list[int]:
    """The columns of ids and then the one of names, as far as the sheet has them."""
    if column is not None:
        return [naming.require_names(sheet, sheet.column(column))]

    def is_usable(position: int) -> bool:
        return any(sheet.cells(position)) and naming.can_name(sheet, position)

    ids, names = (
        [n for n in dict.fromkeys(map(sheet.find, group)) if n is not None and is_usable(n)]
        for group in (ID_HEADINGS, NAME_HEADINGS)
    )
    for first in (*ids[:1], *names[:1]):
        sheet.without_twin(first, "column")
    if ids and not names and not sheet.header[0] and is_usable(0):
        names = [0]  # R gives its row names no heading
    if ids or names:
        return [*ids, *names[:1]] if names else [*ids[1:], ids[0]]
    named = sheet.find(*headings.METABOLITE_NAMES)
    first = next(filter(is_usable, range(len(sheet.header))), 0)
    return [naming.require_names(sheet, first if named is None else named)]
