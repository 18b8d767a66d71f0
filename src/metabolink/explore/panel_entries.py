"""A panel's entries: read from a list or a results table, and matched to the graph."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from metabolink.errors import InputError
from metabolink.explore import panel_where
from metabolink.explore.predictions import Row
from metabolink.graph.connection import Graph
from metabolink.ingest.finder import Finder
from metabolink.ingest.names import Entity, Match
from metabolink.ingest.readers.headings import MEASURES, METABOLITE_IDS, METABOLITE_NAMES
from metabolink.ingest.readers.links import id_prefix, with_prefix
from metabolink.ingest.readers.sheet import Sheet, read_sheet
from metabolink.progress import note

MATCH_COLUMNS = (
    *("line", "entry", "altered", "metabolite_id", "metabolite", "measure_id", "measure"),
    *("matched_by", "problem"),
)
_IDS = (*METABOLITE_IDS, MEASURES[0])
_NAMES = (*METABOLITE_NAMES, "biochemical", "analyte", "feature", "id")
_MEASURED = """
MATCH (a:Measure)-[:MEASURES]->(m:Metabolite) RETURN a.id, a.name, m.id, m.name ORDER BY a.id
"""

Source = Path | list[str]


@dataclass
class Entry:
    line: int
    texts: list[str]  # its id and its name, as far as it has them; the first that matches counts
    altered: bool
    metabolite: Entity | None = None
    measure: Entity | None = None
    match: Match | None = None  # the one that counted, or else the one to report

    @property
    def found(self) -> Entity | None:
        return self.metabolite or self.measure


def read_entries(source: Source, column: str | None, where: str | None) -> list[Entry]:
    if not isinstance(source, Path):
        if column or where:
            raise InputError("`column` and `where` need a file, not a list of names.")
        return [Entry(n, [text.strip()], True) for n, text in enumerate(source, 1) if text.strip()]
    conditions = [] if where is None else panel_where.columns_named(where)
    sheet = read_sheet(source, (*_IDS, *_NAMES, *conditions, column or ""))
    prefixes = {n: id_prefix(sheet, n) for n in _naming_columns(sheet, column)}
    chosen = sheet.rows if where is None else panel_where.selected(sheet, where)
    if sheet.rows and not chosen:
        raise InputError(f"No row of {source} meets {where!r}. Loosen the condition.")
    lines = {row.line for row in chosen}
    entries = [
        Entry(row.line, texts, row.line in lines)
        for row in sheet.rows
        if (texts := [with_prefix(row.cells[n], p) for n, p in prefixes.items() if row.cells[n]])
    ]
    if not entries:
        raise InputError(f"{source} names no metabolite. {sheet.describe_columns()}")
    return entries


def read_background(source: Source, column: str | None) -> list[Entry]:
    """`column` applies if the file has it: a background is often a bare list."""
    if column and (isinstance(source, list) or read_sheet(source, [column]).find(column) is None):
        column = None
    return [Entry(entry.line, entry.texts, False) for entry in read_entries(source, column, None)]


def match_entries(graph: Graph, finder: Finder, entries: list[Entry]) -> None:
    """Fill in each entry's metabolite and measure. An ambiguous one is never guessed."""
    texts = {text for entry in entries for text in entry.texts}
    measures, metabolites = finder.measures.match_all(texts), finder.metabolites.match_all(texts)
    # Cit is the label of a measure even where the list has decided for citrulline.
    measures |= {text: Match(text) for text in texts if metabolites[text].tier == "abbreviation"}
    pairs = [(Entity(*r[:2]), Entity(*r[2:])) for r in map(tuple, graph.read(_MEASURED))]
    compound_of, measure_of = dict(pairs), {compound: measure for measure, compound in pairs}
    for entry in entries:
        tried = [matches[text] for text in entry.texts for matches in (metabolites, measures)]
        single = next((n for n, match in enumerate(tried) if len(match.entities) == 1), None)
        if single is None:
            entry.match = next((match for match in tried[::2] if match.tier), tried[-2])
            continue
        entry.match = tried[single]
        [found] = entry.match.entities
        if single % 2:
            entry.measure, entry.metabolite = found, compound_of.get(found)
        else:
            named = tried[single + 1].entities
            entry.metabolite = found
            entry.measure = measure_of.get(found) or (named[0] if len(named) == 1 else None)


def match_rows(finder: Finder, entries: Iterable[Entry], suggest: int | None = None) -> list[Row]:
    """How each entry was matched. Suggestions are slow, so `suggest` can limit them."""
    rows, missed = [], 0
    for entry in entries:
        assert entry.match
        row: Row = {"line": entry.line, "entry": entry.match.text, "altered": entry.altered}
        for kind, entity in (("metabolite", entry.metabolite), ("measure", entry.measure)):
            row |= {f"{kind}_id": entity and entity.id, kind: entity and entity.name}
        if entry.found:
            row["matched_by"] = entry.match.tier
        elif (
            (missed := missed + 1) <= (suggest or missed) or entry.match.tier or entry.match.refusal
        ):
            labels = finder.measures.entities["id"].to_pylist()
            row["problem"] = finder.metabolites.problem(entry.match, labels).replace("\n", " ")
        else:
            row["problem"] = f"No metabolite matches '{entry.match.text}'."
        rows.append(row)
    return rows


def _naming_columns(sheet: Sheet, column: str | None) -> list[int]:
    if column is not None:
        return [sheet.column(column)]
    # A platform's own numbers for its features would be taken for ChEBI or PubChem ids.
    usable = [
        position
        for position in range(len(sheet.header))
        if id_prefix(sheet, position) or any(_has_letters(r.cells[position]) for r in sheet.rows)
    ]
    found = (
        next((position for one in headings if (position := sheet.find(one)) in usable), None)
        for headings in (_IDS, _NAMES)
    )
    positions = [position for position in found if position is not None]
    if not positions and len(sheet.header) > 1 and usable:
        note(f"Reading names from column {usable[0] + 1} of {sheet.path}. For another: --column")
    return positions or usable[:1] or [0]


def _has_letters(cell: str) -> bool:
    return bool(re.search(r"[^\W\d]|\d-\d\d-\d", cell))  # or is a CAS number
