"""Users' own tables of links, whose rows name things in any way. `readers/links.py` reads them.

Each row ends as a link, as a repeat of one, or as unplaced.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import pyarrow as pa

from metabolink.formats.cells import heading_keys
from metabolink.formats.grid import TableSource
from metabolink.formats.text_table import find_delimiter
from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.ingest.readers import headings
from metabolink.ingest.source import Head, ReadOptions, Source, Step
from metabolink.names.entities import Match, drug_resolver, measure_resolver
from metabolink.names.signs import summarise
from metabolink.store.schema import COUNT, FINDING, TEXT
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table_of_rows

DISEASE_LINKS = "Metabolite-ASSOCIATED_WITH-Disease"
DRUG_LINKS = "Measure-ASSOCIATED_WITH-Drug"


class _Link(NamedTuple):
    row: dict[str, Any]  # with its line, and its finding
    match: Match  # of its metabolite or measure
    target_id: str
    doubts: list[dict[str, str]]  # its matches that the user should check


def place_disease_links(store: Store) -> dict[Key, pa.Table]:
    tables: dict[Key, pa.Table] = {}
    if not (owners := store.owners("disease_link_rows")):
        return tables
    resolver = loaded_metabolites(store)
    for owner in owners:
        rows = store.table(owner, "disease_link_rows").to_pylist()
        texts = (row[column] for row in rows for column in ("metabolite", "name") if row[column])
        matches = resolver.match_all(texts)
        links = [
            _disease_link(row, matches[row["metabolite"]], matches.get(row["name"])) for row in rows
        ]
        is_loaded = len(resolver.entities) > 0
        missing = "not in the loaded HMDB" if is_loaded else "HMDB is not loaded yet"
        tables |= _tables(owner, DISEASE_LINKS, links, missing, is_loaded)
    return tables


def _disease_link(row: dict[str, Any], first: Match, by_name: Match | None) -> _Link:
    """The id counts, and the name where the id is unknown."""
    match = first
    if by_name and not _single(first) and (_single(by_name) or (by_name.tier and not first.tier)):
        match = by_name
    doubts = _doubts(match)
    if by_name and by_name.tier == "name" and _single(first):
        [entity] = first.entities
        if entity not in by_name.entities:
            method = f"id, though the row's name is that of {by_name.entities[0]}"
            doubts = [{"value": first.text, "match": str(entity), "method": method}]
    return _Link(row, match, row["disease_id"], doubts)


def place_drug_links(store: Store) -> dict[Key, pa.Table]:
    """A drug that the atlas lacks becomes a node of its own; a measure has to be the atlas's."""
    tables: dict[Key, pa.Table] = {}
    if not (owners := store.owners("drug_link_rows")):
        return tables
    resolver = measure_resolver(store.nodes("Measure"))
    atlas_drugs = drug_resolver(store.nodes("Drug", ["atlas"]))
    for owner in owners:
        rows = store.table(owner, "drug_link_rows").to_pylist()
        measures = resolver.match_all(row["measure"] for row in rows)
        drugs = atlas_drugs.match_all(row["drug"] for row in rows)
        ids = {t: m.entities[0].id if _single(m) else t.casefold() for t, m in drugs.items()}
        nodes = {ids[text]: {"id": ids[text], "name": text} for text in sorted(ids, reverse=True)}
        links = []
        for row in rows:
            measure, drug = measures[row["measure"]], drugs[row["drug"]]
            doubts = _doubts(measure) + _doubts(drug)
            links.append(_Link(row, measure, ids[drug.text], doubts))
        is_loaded = len(resolver.entities) > 0
        missing = "not an atlas measure" if is_loaded else "the atlas is not loaded yet"
        tables |= _tables(owner, DRUG_LINKS, links, missing, is_loaded)
        tables[owner, "Drug"] = table_of_rows("Drug", list(nodes.values()))
    return tables


def _single(match: Match) -> bool:
    return len(match.entities) == 1


def _doubts(match: Match) -> list[dict[str, str]]:
    """Nothing for a match by id or exact name. A bare number does not say whose id it is."""
    is_id = match.tier == "id" or (match.tier == "other id" and not match.text.isdecimal())
    if not _single(match) or is_id or match.tier == "name":
        return []
    return [{"value": match.text, "match": str(match.entities[0]), "method": match.tier or ""}]


def _tables(
    owner: str, name: str, links: list[_Link], missing: str, is_loaded: bool
) -> dict[Key, pa.Table]:
    placed: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    previous = None
    rows: dict[str, list[dict[str, Any]]] = {
        name: [] for name in ("unplaced_rows", "inexact_rows", "repeated_rows")
    }
    for row, match, target, doubts in links:
        line = row["line"]
        if _single(match):
            findings = placed[match.entities[0].id, target]
            findings.append(row)
        # A line that names several fluids has a row for each, and counts once.
        if previous == (line, target):
            continue
        previous = line, target
        if not _single(match):
            reason = (is_loaded and _why_unplaced(match)) or missing
            rows["unplaced_rows"].append({"line": line, "value": match.text, "reason": reason})
            continue
        rows["inexact_rows"] += [{"line": line, **doubt} for doubt in doubts]
        if len(findings) > 1:
            rows["repeated_rows"].append({"line": line, "adds_sign": _is_signed(row)})
    rows[name] = [
        (summarise(found) if any(map(_is_signed, found)) else found[0])
        | {"start": start, "end": end}
        for (start, end), found in sorted(placed.items())
    ]
    return {(owner, table): table_of_rows(table, content) for table, content in rows.items()}


def _is_signed(row: dict[str, Any]) -> bool:
    return bool(row["direction"] or row["frequency"])


def _why_unplaced(match: Match) -> str | None:
    if match.entities and not match.refusal:
        return f"matches several: {', '.join(entity.id for entity in match.entities[:5])}"
    return match.refusal


def is_table(head: Head) -> bool:
    if not head.text or head.text.startswith(("{", "[")):  # JSON is no table
        return head.is_workbook
    return bool(find_delimiter(head.text.split("\n"), heading_keys(headings.ALL)))


def read_table(table: TableSource, options: ReadOptions) -> Tables:
    from metabolink.ingest.readers.links import read_links

    return read_links(table, options)


def _choices(options: ReadOptions) -> dict[str, object]:
    columns = [options.metabolite_column, options.target_column]
    choices = {"columns": any(columns) and columns, "sheet": options.sheet, "where": options.where}
    return {name: choice for name, choice in choices.items() if choice}


SOURCE = Source(
    name="links",
    has_slot=False,
    recognise=is_table,
    read=read_table,
    version=3,
    choices=_choices,
    tables={
        # The name is a second chance where the id is unknown.
        "disease_link_rows": {"line": COUNT, "metabolite": TEXT, "name": TEXT, "disease_id": TEXT}
        | FINDING,
        "drug_link_rows": {"line": COUNT, "measure": TEXT, "drug": TEXT} | FINDING,
        # The rows not matched by id or exact name, and those that match an earlier link.
        "inexact_rows": {"line": COUNT, "value": TEXT, "match": TEXT, "method": TEXT},
        "repeated_rows": {"line": COUNT, "adds_sign": pa.bool_()},
    },
    steps=(
        Step("disease links", place_disease_links, {"Metabolite", "disease_link_rows"}),
        Step("drug links", place_drug_links, {"Measure", "Drug", "drug_link_rows"}),
    ),
)
