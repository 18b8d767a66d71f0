"""The Gene Ontology: its terms and their hierarchy, from OBO."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from metabolink.formats import obo
from metabolink.ingest.readers.columns import links
from metabolink.ingest.source import Publication, ReadOptions, Source
from metabolink.store.tables import Tables, table_of_rows

IS_A = "GOTerm-IS_A-GOTerm"


def read_ontology(path: Path, options: ReadOptions) -> Tables:
    terms, count = obo.read_terms(path, "GO", "namespace")
    nodes = [
        {
            "id": term.id,
            "name": term.text("name"),
            "namespace": term.text("namespace"),
            "alt_ids": term.ids("alt_id") or None,
            "obsolete": term.obsolete,
        }
        for term in terms.values()
    ]
    primary = {alt: term.id for term in terms.values() for alt in term.ids("alt_id")}
    pairs = [
        (term.id, parent if parent in terms else primary.get(parent))
        for term in terms.values()
        for parent in term.ids("is_a")
    ]
    placed = [pair for pair in pairs if pair[1]]
    left_out = Counter(
        {
            "term that is repeated or has no GO id": count - len(terms),
            "parent that the file does not define": len(pairs) - len(placed),
        }
    )
    tables = {
        "GOTerm": table_of_rows("GOTerm", nodes),
        IS_A: links(IS_A, [pair[0] for pair in placed], [pair[1] for pair in placed]),
    }
    return Tables(tables, count, obo.release(path), left_out)


SOURCE = Source(
    name="go",
    publication=Publication(
        "Gene Ontology", "https://purl.obolibrary.org/obo/go/go-basic.obo", megabytes=30
    ),
    licence="CC BY 4.0",
    recognise=lambda head: obo.is_ontology(head.text, "GO"),
    lookalikes={
        obo.OPENING.pattern: "another ontology than GO, Mondo or HPO. Load MEDIC as TSV or CSV"
    },
    read=read_ontology,
    supplies={"disease": ("GO ontology",)},
)
