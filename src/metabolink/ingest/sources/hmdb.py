"""HMDB's metabolite XML, in the layouts of 3.6, 4.0 and 5.0."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from metabolink.errors import InputError
from metabolink.formats.xml_records import (
    Element,
    child_texts,
    records,
    root_tag,
    serialised,
    texts,
)
from metabolink.ingest.readers.concentrations import signs_of
from metabolink.ingest.source import Copy, Head, Publication, ReadOptions, Source
from metabolink.names.identifiers import disease_id, hmdb_accession, omim_id
from metabolink.names.signs import summarise
from metabolink.store.tables import Tables, table, table_of_rows

Sections = dict[str, Element]  # a record's children, by tag

LINKS = "Metabolite-ASSOCIATED_WITH-Disease"
# A Metabolite's properties that are the text of one element.
_FIELDS = {
    "name": "name",
    "smiles": "smiles",
    "formula": "chemical_formula",
    "cas": "cas_registry_number",
    "kegg_id": "kegg_id",
    "chebi_id": "chebi_id",
    "pubchem_id": "pubchem_compound_id",
    "drugbank_id": "drugbank_id",
}
_TAXONOMY = ("super_class", "class", "sub_class")
# Most of the file. Take a name out of this list before reading its element.
_UNREAD = (
    "description",
    "alternative_parents",
    "substituents",
    "external_descriptors",
    "root",  # of the ontology's trees
    "experimental_properties",
    "predicted_properties",
    "spectra",
    "cellular_locations",
    "tissue_locations",
    "references",
    "general_references",
)
_REMEMBERED_BYTES = 64 << 20
_BATCH_RECORDS = 2000


class _Neighbours:
    """The nodes of one label, and which of them each metabolite is linked to."""

    def __init__(self, label: str, detail: str) -> None:
        self.label, self.detail = label, detail
        self.positions: dict[str, int] = {}
        self.names: list[str | None] = []
        self.details: list[str | None] = []
        self._ends = array("i")
        self._counts = array("i")  # of links, by metabolite

    def add(self, node_id: str, name: str, detail: str | None) -> int:
        """The node's position. The first name and detail that the file gives are kept."""
        position = self.positions.setdefault(node_id, len(self.names))
        if position == len(self.names):
            self.names.append(name or None)
            self.details.append(detail or None)
        elif detail and not self.details[position]:
            self.details[position] = detail
        return position

    def link(self, found: list[int | None], left_out: Counter[str], lack: str) -> None:
        """Record the next metabolite's entries. None stands for one that lacks an id."""
        if not found:
            self._counts.append(0)
            return
        distinct = dict.fromkeys(found)
        unusable = 0
        if None in distinct:
            del distinct[None]
            unusable = found.count(None)
            left_out[lack] += unusable
        if repeats := len(found) - unusable - len(distinct):
            left_out[f"repeated link to a {self.label.lower()}"] += repeats
        self._ends.fromlist(list(distinct))  # type: ignore[arg-type]
        self._counts.append(len(distinct))

    def nodes(self) -> pa.Table:
        ids = list(self.positions)
        return table(self.label, {"id": ids, "name": self.names, self.detail: self.details})

    def pairs(self) -> tuple[NDArray[np.int64], pa.Array]:
        """Each link's metabolite, by position, and its other end, by id."""
        starts = np.repeat(np.arange(len(self._counts)), self._counts)
        return starts, pa.array(list(self.positions), pa.string()).take(np.asarray(self._ends))

    def tables(self, accessions: pa.Array, link_type: str) -> dict[str, pa.Table]:
        name, (starts, ends) = f"Metabolite-{link_type}-{self.label}", self.pairs()
        links = table(name, {"start": accessions.take(starts), "end": ends})
        return {self.label: self.nodes(), name: links}


class _Reading:
    """One pass over a file."""

    def __init__(self) -> None:
        self.diseases = _Neighbours("Disease", "omim_id")
        self.genes = _Neighbours("Gene", "uniprot_id")
        self.pathways = _Neighbours("Pathway", "kegg_id")
        self.signs: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)  # by link
        self.left_out: Counter[str] = Counter()
        self.count = 0
        self._version = self._updated = ""
        self._malformed_omim_ids: set[str] = set()
        self._protein_lists: dict[bytes, list[int | None]] = {}
        self._remembered_bytes = 0

    def metabolites(self, path: Path) -> Iterator[tuple[str, Sections]]:
        """Each record that has an accession of its own, with that accession."""
        seen: set[str] = set()
        for record in records(path, "hmdb", "metabolite", _UNREAD):
            self.count += 1
            sections = _sections(record)
            accession = hmdb_accession(_text(sections, "accession"))
            if accession is None:
                self.left_out["record without a valid accession"] += 1
            elif accession in seen:
                self.left_out["record that repeats an accession"] += 1
            else:
                seen.add(accession)
                self._version = max(self._version, _text(sections, "version"))
                self._updated = max(self._updated, _text(sections, "update_date")[:10])
                yield accession, sections

    def link_diseases(self, accession: str, sections: Sections) -> None:
        found: list[int | None] = []
        ids = []
        for disease in map(child_texts, sections.get("diseases", ())):
            name, given = disease.get("name"), disease.get("omim_id")
            omim = omim_id(given) if given else None
            if given and not omim:
                self._malformed_omim_ids.add(given)
            ids += [disease_id(name)] if name else []
            found.append(self.diseases.add(ids[-1], name, omim) if name else None)
        self.diseases.link(found, self.left_out, "disease without a name")
        for sign in signs_of(sections, ids) if ids else ():
            self.signs[accession, sign.disease_id].append(sign._asdict())

    def sign(self, link: tuple[str, str]) -> dict[str, Any]:
        return summarise(self.signs[link]) if link in self.signs else {}

    def link_genes(self, sections: Sections) -> None:
        # Thousands of lipids share one long list of proteins, which is walked only once.
        proteins = sections.get("protein_associations", ())
        key = serialised(proteins) if len(proteins) else b""
        found = self._protein_lists.get(key)
        if found is None:
            found = [self._gene(child_texts(protein)) for protein in proteins]
            if self._remembered_bytes > _REMEMBERED_BYTES:
                self._protein_lists, self._remembered_bytes = {}, 0
            self._protein_lists[key] = found
            self._remembered_bytes += len(key)
        self.genes.link(found, self.left_out, "protein without a gene name")

    def _gene(self, protein: dict[str, str]) -> int | None:
        symbol = protein.get("gene_name")
        if not symbol:
            return None
        return self.genes.add(symbol.upper(), symbol, protein.get("uniprot_id"))

    def link_pathways(self, sections: Sections) -> None:
        found = [self._pathway(child_texts(entry)) for entry in sections.get("pathways", ())]
        self.pathways.link(found, self.left_out, "pathway without an id")

    def _pathway(self, pathway: dict[str, str]) -> int | None:
        smpdb, kegg = pathway.get("smpdb_id", ""), pathway.get("kegg_map_id")
        if not kegg and smpdb in self.pathways.positions:  # nothing new to learn of it
            return self.pathways.positions[smpdb]
        pathway_id = "SMP" + smpdb[3:].zfill(7) if smpdb else kegg
        if not pathway_id:
            return None
        return self.pathways.add(pathway_id, pathway.get("name", ""), kegg)

    def result(self, tables: dict[str, pa.Table]) -> Tables:
        self.left_out["malformed OMIM id (its disease is kept)"] = len(self._malformed_omim_ids)
        release = ", updated ".join(filter(None, [self._version, self._updated]))
        return Tables(tables, self.count, release or None, self.left_out)


def read_metabolites(path: Path, options: ReadOptions) -> Tables:
    reading, rows, batches = _Reading(), [], []
    for accession, sections in reading.metabolites(path):
        rows.append(_properties(accession, sections))
        reading.link_diseases(accession, sections)
        reading.link_genes(sections)
        reading.link_pathways(sections)
        if len(rows) == _BATCH_RECORDS:  # Arrow holds them in a fraction of the memory
            batches.append(table_of_rows("Metabolite", rows))
            rows = []
    metabolites = pa.concat_tables([*batches, table_of_rows("Metabolite", rows)]).combine_chunks()
    accessions = metabolites["id"]
    starts, ends = reading.diseases.pairs()
    links = [
        {"start": start, "end": end} | reading.sign((start, end))
        for start, end in zip(accessions.take(starts).to_pylist(), ends.to_pylist(), strict=True)
    ]
    return reading.result(
        {"Metabolite": metabolites, "Disease": reading.diseases.nodes()}
        | {LINKS: table_of_rows(LINKS, links)}
        | reading.genes.tables(accessions, "INTERACTS_WITH")
        | reading.pathways.tables(accessions, "IN_PATHWAY")
    )


def read_disease_links(path: Path, options: ReadOptions) -> Tables:
    """Only the disease links, as a user's table would give them. `line` counts records."""
    reading = _Reading()
    rows: list[dict[str, Any]] = []
    for accession, sections in reading.metabolites(path):
        name = _text(sections, "name") or None
        rows.append({"line": reading.count, "metabolite": accession, "name": name})
        reading.link_diseases(accession, sections)
    starts, ends = reading.diseases.pairs()
    links = [
        rows[start] | {"disease_id": end} | sign
        for start, end in zip(starts, ends.to_pylist(), strict=True)
        for sign in reading.signs.get((rows[start]["metabolite"], end), [{}])
    ]
    return reading.result(
        {
            "Disease": reading.diseases.nodes(),
            "disease_link_rows": table_of_rows("disease_link_rows", links),
        }
    )


def _sections(record: Element) -> Sections:
    """Those of `biological_properties` count too, as before HMDB 4.0 they stood in the record."""
    sections = {child.tag: child for child in reversed(record)}
    nested = sections.get("biological_properties", ())
    return sections | {child.tag: child for child in nested if len(child)}


def _text(sections: Sections, tag: str) -> str:
    element = sections.get(tag)
    return "" if element is None else (element.text or "").strip()


def _properties(accession: str, sections: Sections) -> dict[str, Any]:
    secondary = set(map(hmdb_accession, texts(sections.get("secondary_accessions"))))
    taxonomy = child_texts(sections.get("taxonomy"))
    fluids = texts(sections.get("biospecimen_locations", sections.get("biofluid_locations")))
    mass = _text(sections, "monisotopic_molecular_weight")  # HMDB's own spelling
    status = _text(sections, "status") or child_texts(sections.get("ontology")).get("status")
    return (
        {name: _text(sections, tag) or None for name, tag in _FIELDS.items()}
        | {level: taxonomy.get(level) or None for level in _TAXONOMY}
        | {
            "id": accession,
            "synonyms": texts(sections.get("synonyms")) or None,
            "secondary_ids": sorted(filter(None, secondary - {accession})) or None,
            "inchikey": _text(sections, "inchikey").removeprefix("InChIKey=") or None,
            "mass": _mass(mass) if mass else None,
            "biospecimens": fluids or None,
            "status": status or None,
        }
    )


def _mass(text: str) -> float | None:
    try:
        mass = float(text)
    except ValueError:
        return None
    return mass if math.isfinite(mass) else None


def is_hmdb(head: Head) -> bool:
    prefix, root = root_tag(head.xml)
    if root == "protein" or (root == "hmdb" and f"<{prefix}accession>HMDBP" in head.xml):
        raise InputError(f"{head.path} holds HMDB's proteins. Load its metabolites file instead.")
    return root in ("hmdb", "metabolite")


_LICENCE = "Free for non-commercial use; cite HMDB (https://hmdb.ca/about)"
SOURCE = Source(
    name="hmdb",
    publication=Publication(
        "HMDB metabolites",
        "https://hmdb.ca/system/downloads/current/hmdb_metabolites.zip",
        megabytes=950,
        copy=Copy("OmniPath", "https://rescued.omnipathdb.org/hmdb_metabolites.zip"),
    ),
    licence=_LICENCE,
    limits_sharing=True,
    recognise=is_hmdb,
    read=read_metabolites,
    version=2,
    supplies={"disease": ("metabolites",)},
    when_named=Source(
        name="hmdb-links",
        has_slot=False,
        licence=_LICENCE,
        recognise=is_hmdb,
        read=read_disease_links,
        version=2,
    ),
)
