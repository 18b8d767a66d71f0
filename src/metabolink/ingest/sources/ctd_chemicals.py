"""CTD's curated chemical-disease rows. They are shown beside predictions; no model reads them."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.ingest.readers.columns import split
from metabolink.ingest.readers.ctd import Report, ctd_source, disease_terms, find_header
from metabolink.ingest.source import ReadOptions, Step
from metabolink.names.entities import Match
from metabolink.store.schema import TEXT, TEXTS
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table_of_rows, tuples

REPORTED_IN = "Metabolite-REPORTED_IN-DiseaseTerm"
_CHEMICAL_ROWS = {
    "name": TEXT,
    "cas": TEXT,
    "term_id": TEXT,
    "direct_evidence": TEXT,
    "pubmed_ids": TEXTS,
}
_SIGNATURE = {"chemicalname", "chemicalid", "diseaseid", "directevidence"}


def read_chemicals(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, _SIGNATURE)
    wanted = ["chemicalname", "casrn", "diseaseid", "directevidence", "pubmedids"]
    rows = report.curated_rows(*wanted, "diseasename")
    rows = report.keep(rows, pc.is_valid(rows["directevidence"]), "inferred, not curated")
    rows = report.keep(rows, pc.is_valid(rows["chemicalname"]), "no chemical name")
    papers: dict[tuple[str, str | None, str, str], list[str | None]] = {}
    for name, cas, term, evidence, pubmed_ids in tuples(rows, *wanted):
        for kind in split(evidence.lower()):
            papers.setdefault((name, cas, term, kind), []).append(pubmed_ids)
    values = [(*key, split(*cells) or None) for key, cells in papers.items()]
    chemicals = [dict(zip(_CHEMICAL_ROWS, row, strict=True)) for row in values]
    found = table_of_rows("chemical_rows", chemicals)
    return report.result({"DiseaseTerm": disease_terms(rows), "chemical_rows": found})


def place_chemicals(store: Store) -> dict[Key, pa.Table]:
    """By CAS number, then by unambiguous name. Synonyms are too loose to lend support."""
    rows = store.table("ctd-chemicals", "chemical_rows").to_pylist()
    if not rows:
        return {}
    resolver = loaded_metabolites(store)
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


SOURCE = ctd_source(
    "ctd-chemicals",
    "curated chemical-disease links",
    "curated_chemicals_diseases",
    megabytes=2,
    recognise=lambda head: find_header(head.text, _SIGNATURE, head.path),
    read=read_chemicals,
    tables={"chemical_rows": _CHEMICAL_ROWS},
    steps=(Step("chemicals", place_chemicals, {"Metabolite", "chemical_rows"}),),
)
