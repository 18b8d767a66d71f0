"""MEASURES and REPORTED_IN: from other sources' compounds to HMDB's metabolites."""

from collections import defaultdict

import pyarrow as pa

from metabolink.names.entities import Match, metabolite_resolver
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import table_of_rows

MEASURES = "Measure-MEASURES-Metabolite"
REPORTED_IN = "Metabolite-REPORTED_IN-DiseaseTerm"


def place_measures(store: Store) -> dict[Key, pa.Table]:
    measures = store.table("atlas", "Measure").select(["id", "hmdb_id"]).drop_null().to_pylist()
    if not measures:
        return {}
    resolver = metabolite_resolver(store.nodes("Metabolite"))
    matches = resolver.match_all(measure["hmdb_id"] for measure in measures)
    links = [
        {"start": measure["id"], "end": found[0].id}
        for measure in measures
        if len(found := matches[measure["hmdb_id"]].entities) == 1
    ]
    return {("atlas", MEASURES): table_of_rows(MEASURES, links)}


def place_chemicals(store: Store) -> dict[Key, pa.Table]:
    """By CAS number, then by unambiguous name. Synonyms are too loose to lend support."""
    rows = store.table("ctd-chemicals", "chemical_rows").to_pylist()
    if not rows:
        return {}
    resolver = metabolite_resolver(store.nodes("Metabolite"))
    matches = resolver.match_all({row[c] or "" for row in rows for c in ("cas", "name")})
    citations: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    unplaced = set()
    for row in rows:
        if metabolite := _metabolite(matches[row["cas"] or ""], matches[row["name"] or ""]):
            key = (metabolite, row["term_id"], row["direct_evidence"])
            citations[key].update(row["pubmed_ids"] or ())
        else:
            unplaced.add(row["name"])
    links = [
        {"start": start, "end": end, "direct_evidence": kind, "pubmed_ids": sorted(cited) or None}
        for (start, end, kind), cited in sorted(citations.items())
    ]
    reason = "no single metabolite with this CAS number or name"
    left = [{"value": name, "reason": reason} for name in sorted(unplaced)]
    return {
        ("ctd-chemicals", REPORTED_IN): table_of_rows(REPORTED_IN, links),
        ("ctd-chemicals", "unplaced_rows"): table_of_rows("unplaced_rows", left),
    }


def _metabolite(by_cas: Match, by_name: Match) -> str | None:
    named = by_name.entities if by_name.tier != "synonym" else []
    if by_cas.entities:  # several records may share a number; the name can choose among them
        named = by_cas.entities[:2] if not set(named) & set(by_cas.entities) else named
    return named[0].id if len(named) == 1 else None
