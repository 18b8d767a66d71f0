"""The columns that name a row's metabolite, in a table of links or a panel."""

from __future__ import annotations

import re
from collections.abc import Sequence

from metabolink.errors import InputError
from metabolink.formats.numbers import is_number
from metabolink.formats.sheet import Sheet
from metabolink.ingest.readers import headings
from metabolink.names.identifiers import hmdb_accession

LONGEST_NAME = 2000  # characters; Neo4j cannot index a much longer one

_PREFIXES = {
    "HMDB": headings.HMDB_IDS,
    "CHEBI:": headings.CHEBI_IDS,
    "CID:": headings.PUBCHEM_IDS,
    "MONDO:": headings.MONDO_IDS,
    "ORPHA:": headings.ORPHANET_IDS,
}
_BARE_ID = re.compile(r"([0-9]+|[0-9]{1,3}(?:[,. '][0-9]{3})+)(?:[.,]0{1,2})?")
_TOTALS = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)


def id_prefix(sheet: Sheet, column: int) -> str:
    return next((p for p, names in _PREFIXES.items() if sheet.is_under(column, names)), "")


def with_prefix(cell: str, prefix: str) -> str:
    """Only its column says whose id a bare number is."""
    if prefix and (number := _BARE_ID.fullmatch(cell)):
        cell = prefix + re.sub(r"\D", "", number[1])
    return hmdb_accession(cell) or cell


def can_name(sheet: Sheet, column: int) -> bool:
    """A lab's numbers for its samples or features would be taken for ChEBI or PubChem ids."""
    cells = set(sheet.cells(column)) - {""}
    return bool(id_prefix(sheet, column)) or 2 * sum(map(is_number, cells)) <= len(cells)


def require_names(sheet: Sheet, column: int) -> int:
    if not can_name(sheet, column):
        heading = repr(sheet.header[column]) if sheet.header[column] else column + 1
        raise InputError(
            f"{sheet.name}: column {heading} holds bare numbers, which name no metabolite. "
            "If they are ids, head the column 'HMDB', 'ChEBI' or 'PubChem'."
        )
    return column


def is_totals(cell: str) -> bool:
    return bool(_TOTALS.fullmatch(cell))


def check_lengths(sheet: Sheet, columns: Sequence[int]) -> None:
    for line, cells in sheet.rows:
        for column in columns:
            if len(cells[column]) > LONGEST_NAME:
                raise InputError(
                    f"{sheet.name}, line {line}: a name has {len(cells[column]):,} characters, "
                    f"and the limit is {LONGEST_NAME:,}. Check the column and its quotes."
                )
