"""Links to the publishers' own pages of an entity. The browser follows them only on a click."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

# By the prefix of an id: the publisher, and its address.
PAGES = {
    "HMDB": ("HMDB", "https://hmdb.ca/metabolites/{}"),
    "KEGG": ("KEGG", "https://www.kegg.jp/entry/{}"),
    "CHEBI": ("ChEBI", "https://www.ebi.ac.uk/chebi/CHEBI:{}"),
    "PUBCHEM": ("PubChem", "https://pubchem.ncbi.nlm.nih.gov/compound/{}"),
    "DRUGBANK": ("DrugBank", "https://go.drugbank.com/drugs/{}"),
    "OMIM": ("OMIM", "https://omim.org/entry/{}"),
    "MONDO": ("Mondo", "https://monarchinitiative.org/MONDO:{}"),
    "ORPHA": ("Orphanet", "https://www.orpha.net/en/disease/detail/{}"),
    "MESH": ("MeSH", "https://meshb.nlm.nih.gov/record/ui?ui={}"),
    "NCBI": ("NCBI Gene", "https://www.ncbi.nlm.nih.gov/gene/{}"),
    "UNIPROT": ("UniProt", "https://www.uniprot.org/uniprotkb/{}"),
    "PUBMED": ("PubMed", "https://pubmed.ncbi.nlm.nih.gov/{}"),
}
ATC_GROUPS = {
    "A": "Alimentary tract and metabolism",
    "B": "Blood and blood forming organs",
    "C": "Cardiovascular system",
    "D": "Dermatologicals",
    "G": "Genito-urinary system and sex hormones",
    "H": "Systemic hormonal preparations",
    "J": "Anti-infectives for systemic use",
    "L": "Antineoplastic and immunomodulating agents",
    "M": "Musculo-skeletal system",
    "N": "Nervous system",
    "P": "Antiparasitic products",
    "R": "Respiratory system",
    "S": "Sensory organs",
    "V": "Various",
}


def links_out(facts: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """Publisher, id and address: one for each publisher, from properties such as `kegg_id`."""
    own = str(facts["id"])
    ids = [f"HMDB:{own}" if own.startswith("HMDB") else own]
    for prefix in PAGES:
        if value := facts.get(f"{prefix.lower()}_id"):
            ids.append(f"{prefix}:{str(value).rpartition(':')[2]}")
    found: dict[str, tuple[str, str, str]] = {}
    for one in [*ids, *(facts.get("alt_ids") or ())]:
        prefix, _, number = str(one).partition(":")
        if prefix in PAGES:
            found.setdefault(prefix, (PAGES[prefix][0], number, address_at(prefix, number)))
    return list(found.values())


def address_at(prefix: str, number: str) -> str:
    return PAGES[prefix][1].format(quote(number, safe=""))
