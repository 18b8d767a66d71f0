"""The Human Phenotype Ontology: its terms, and which of them are about chemistry."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa

from metabolink.formats import obo
from metabolink.ingest.markers.phenotype_wording import states_a_concentration
from metabolink.ingest.readers import hpo_files
from metabolink.ingest.source import ReadOptions, Source
from metabolink.store.schema import TEXTS
from metabolink.store.tables import Tables, table_of_rows

IS_A = "Phenotype-IS_A-Phenotype"

# What lies under these terms restates the links that models predict, so it is never a feature.
CHEMICAL_BRANCHES = (
    "HP:0001939",  # metabolism and homeostasis
    "HP:0003117",  # circulating hormones
    "HP:0003110",  # urine homeostasis
    "HP:0025454",  # metabolites in CSF
    "HP:0012705",  # metabolic brain imaging
)


def read(path: Path, options: ReadOptions) -> Tables:
    terms, _ = obo.read_terms(path, "HP", "synonym", "replaced_by")
    current = {term.id: term for term in terms.values() if not term.obsolete}
    pairs = [(term.id, p) for term in current.values() for p in term.ids("is_a") if p in current]
    # A few levels, such as aldosterone's, are filed under their organ.
    strays = [t.id for t in current.values() if states_a_concentration(t.text("name") or "")]
    chemical = _descendants([*CHEMICAL_BRANCHES, *strays], pairs)
    former_ids = obo.former_ids(terms)
    phenotypes = [
        {
            "id": term.id,
            "name": term.text("name"),
            "synonyms": term.exact_synonyms() or None,
            "alt_ids": former_ids[term.id] or None,
            "chemical": term.id in chemical,
        }
        for term in current.values()
    ]
    tables = {
        "Phenotype": table_of_rows("Phenotype", phenotypes),
        IS_A: table_of_rows(IS_A, [{"start": a, "end": b} for a, b in dict.fromkeys(pairs)]),
    }
    left_out = Counter({"obsolete term": len(terms) - len(current)})
    return Tables(tables, len(terms), obo.release(path), left_out)


def _descendants(roots: list[str], pairs: list[tuple[str, str]]) -> set[str]:
    children = defaultdict(list)
    for child, parent in pairs:
        children[parent].append(child)
    found, waiting = set(roots), list(roots)
    while waiting:
        new = set(children[waiting.pop()]) - found
        found |= new
        waiting.extend(new)
    return found


SOURCE = Source(
    name="hpo",
    publication=hpo_files.publication("Human Phenotype Ontology", "hp.obo", megabytes=10),
    licence=hpo_files.LICENCE,
    recognise=lambda head: obo.is_ontology(head.text, "HP"),
    read=read,
    tables={"Phenotype": {"synonyms": TEXTS, "alt_ids": TEXTS, "chemical": pa.bool_()}, IS_A: {}},
    supplies={"disease": ("phenotype ontology",)},
)
