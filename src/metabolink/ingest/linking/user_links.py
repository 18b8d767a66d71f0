"""ASSOCIATED_WITH from users' own tables, whose rows name things in any way."""

from typing import Any

import pyarrow as pa

from metabolink.ingest.names import Match, drug_resolver, measure_resolver, metabolite_resolver
from metabolink.ingest.store import Key, Store
from metabolink.ingest.tables import table_of_rows

DISEASE_LINKS = "Metabolite-ASSOCIATED_WITH-Disease"
DRUG_LINKS = "Measure-ASSOCIATED_WITH-Drug"


def place_disease_links(store: Store) -> dict[Key, pa.Table]:
    tables: dict[Key, pa.Table] = {}
    if not (owners := store.owners("disease_link_rows")):
        return tables
    resolver = metabolite_resolver(store.nodes("Metabolite"))
    for owner in owners:
        rows = store.table(owner, "disease_link_rows").to_pylist()
        by_first = resolver.match_all(row["metabolite"] for row in rows)
        missed = [row for row in rows if row["name"] and not _single(by_first[row["metabolite"]])]
        by_name = resolver.match_all(row["name"] for row in missed)
        placed = []
        for row in rows:
            match, second = by_first[row["metabolite"]], by_name.get(row["name"])
            if not _single(match) and second and _single(second):
                match = second
            placed.append((row["line"], match, row["disease_id"]))
        missing = "not in the loaded HMDB" if len(resolver.entities) else "HMDB is not loaded yet"
        tables |= _tables(owner, DISEASE_LINKS, placed, missing)
    return tables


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
        placed = [(row["line"], measures[row["measure"]], ids[row["drug"]]) for row in rows]
        missing = (
            "not an atlas measure" if len(resolver.entities) else "the atlas is not loaded yet"
        )
        tables |= _tables(owner, DRUG_LINKS, placed, missing)
        tables[owner, "Drug"] = table_of_rows("Drug", list(nodes.values()))
    return tables


def _single(match: Match) -> bool:
    return len(match.entities) == 1


def _tables(
    owner: str, name: str, rows: list[tuple[int, Match, str]], missing: str
) -> dict[Key, pa.Table]:
    pairs = set()
    unplaced: list[dict[str, Any]] = []
    for line, match, target in rows:
        if _single(match):
            pairs.add((match.entities[0].id, target))
            continue
        reason = missing
        if match.entities:
            reason = f"matches several: {', '.join(entity.id for entity in match.entities[:5])}"
        elif match.tier:
            reason = "an NMR measure, and no single compound in the graph"
        unplaced.append({"line": line, "value": match.text, "reason": reason})
    return {
        (owner, name): table_of_rows(name, [{"start": a, "end": b} for a, b in sorted(pairs)]),
        (owner, "unplaced_rows"): table_of_rows("unplaced_rows", unplaced),
    }
