"""Mondo: which names and ids mean one disease, and how it is defined."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from metabolink.formats import obo
from metabolink.ingest.source import Publication, ReadOptions, Source
from metabolink.store.schema import TEXT, TEXTS
from metabolink.store.tables import Tables, table_of_rows

# Mondo's prefixes for the catalogues that people cite, and ours.
_CATALOGUES = {
    "OMIM": "OMIM",
    "OMIMPS": "OMIMPS",
    "Orphanet": "ORPHA",
    "MESH": "MESH",
    "ICD10CM": "ICD10",
    "ICD10WHO": "ICD10",
}
_SAME_DISEASE = 'source="MONDO:equivalentTo"'


def read(path: Path, options: ReadOptions) -> Tables:
    terms, _ = obo.read_terms(path, "MONDO", "def", "synonym", "xref", "replaced_by")
    former_ids = obo.former_ids(terms)
    concepts = [
        {
            "id": term.id,
            "name": term.text("name"),
            "definition": term.definition(),
            "synonyms": term.exact_synonyms() or None,
            "xrefs": [*_equivalent_ids(term), *former_ids[term.id]] or None,
            "parents": [parent for parent in term.ids("is_a") if parent in terms] or None,
        }
        for term in terms.values()
        if not term.obsolete and term.text("name")
    ]
    left_out = Counter({"obsolete term": len(terms) - len(concepts)})
    tables = {"concept_rows": table_of_rows("concept_rows", concepts)}
    return Tables(tables, len(terms), obo.release(path), left_out)


def _equivalent_ids(term: obo.Term) -> list[str]:
    """Mondo's other cross-references are to broader, narrower or related entries."""
    ids = []
    for xref in term.tags.get("xref", ()):
        prefix, _, number = xref.partition(" ")[0].partition(":")
        if prefix in _CATALOGUES and _SAME_DISEASE in xref:
            ids.append(f"{_CATALOGUES[prefix]}:{number}")
    return list(dict.fromkeys(ids))


SOURCE = Source(
    name="mondo",
    publication=Publication(
        "Mondo disease ontology",
        "https://purl.obolibrary.org/obo/mondo.obo",
        megabytes=50,
    ),
    licence="CC BY 4.0",
    recognise=lambda head: obo.is_ontology(head.text, "MONDO"),
    read=read,
    tables={
        "concept_rows": {"id": TEXT, "name": TEXT, "definition": TEXT}
        | {"synonyms": TEXTS, "xrefs": TEXTS, "parents": TEXTS}
    },
    supplies={"disease": ("disease synonyms",)},
)
