"""HMDB's metabolite XML, in the layouts of 3.6, 4.0 and 5.0."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from metabolink.ingest.readers import ReadOptions
from metabolink.ingest.readers.identifiers import disease_id, hmdb_accession, omim_id
from metabolink.ingest.readers.xml_records import Element, children, records, serialised, texts
from metabolink.ingest.tables import Tables, table, table_of_rows

# our property -> HMDB's element
_PLAIN_FIELDS = {
    "name": "name",
    "smiles": "smiles",
    "formula": "chemical_formula",
    "cas": "cas_registry_number",
    "kegg_id": "kegg_id",
    "chebi_id": "chebi_id",
    "pubchem_id": "pubchem_compound_id",
    "drugbank_id": "drugbank_id",
}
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

    def link(self, entries: list[int | None], left_out: Counter[str], lack: str) -> None:
        """Record the next metabolite's entries. None stands for one that lacks an id."""
        distinct = dict.fromkeys(entries)
        unusable = 0
        if None in distinct:
            del distinct[None]
            unusable = entries.count(None)
            left_out[lack] += unusable
        if repeats := len(entries) - unusable - len(distinct):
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
        self.left_out: Counter[str] = Counter()
        self.count = 0
        self._version = self._updated = ""
        self._malformed_omim_ids: set[str] = set()
        self._protein_lists: dict[bytes, list[int | None]] = {}
        self._remembered_bytes = 0

    def metabolites(self, path: Path) -> Iterator[tuple[str, Element]]:
        seen: set[str] = set()
        for record in records(path, "hmdb", "metabolite"):
            self.count += 1
            accession = hmdb_accession(record.child_value("accession"))
            if accession is None:
                self.left_out["record without a valid accession"] += 1
            elif accession in seen:
                self.left_out["record that repeats an accession"] += 1
            else:
                seen.add(accession)
                self._version = max(self._version, record.child_value("version"))
                self._updated = max(self._updated, record.child_value("update_date")[:10])
                yield accession, record

    def link_diseases(self, record: Element) -> None:
        entries: list[int | None] = []
        for disease in children(record.child("diseases")):
            name, given = disease.child_value("name"), disease.child_value("omim_id")
            omim = omim_id(given) if given else None
            if given and not omim:
                self._malformed_omim_ids.add(given)
            entries.append(self.diseases.add(disease_id(name), name, omim) if name else None)
        self.diseases.link(entries, self.left_out, "disease without a name")

    def link_genes(self, record: Element) -> None:
        # Thousands of lipids share one long list of proteins, which is walked only once.
        proteins = record.child("protein_associations")
        key = serialised(proteins) if proteins.first_child() else b""
        entries = self._protein_lists.get(key)
        if entries is None:
            entries = [self._gene(protein) for protein in children(proteins)]
            if self._remembered_bytes > _REMEMBERED_BYTES:
                self._protein_lists, self._remembered_bytes = {}, 0
            self._protein_lists[key] = entries
            self._remembered_bytes += len(key)
        self.genes.link(entries, self.left_out, "protein without a gene name")

    def _gene(self, protein: Element) -> int | None:
        symbol = protein.child_value("gene_name")
        if not symbol:
            return None
        return self.genes.add(symbol.upper(), symbol, protein.child_value("uniprot_id"))

    def link_pathways(self, record: Element) -> None:
        entries = [self._pathway(entry) for entry in children(_moved(record, "pathways"))]
        self.pathways.link(entries, self.left_out, "pathway without an id")

    def _pathway(self, pathway: Element) -> int | None:
        smpdb, kegg = pathway.child_value("smpdb_id"), pathway.child_value("kegg_map_id")
        pathway_id = "SMP" + smpdb[3:].zfill(7) if smpdb else kegg
        if not pathway_id:
            return None
        return self.pathways.add(pathway_id, pathway.child_value("name"), kegg)

    def result(self, tables: dict[str, pa.Table]) -> Tables:
        self.left_out["malformed OMIM id (its disease is kept)"] = len(self._malformed_omim_ids)
        release = ", updated ".join(filter(None, [self._version, self._updated]))
        return Tables(tables, self.count, release or None, self.left_out)


def read_metabolites(path: Path, options: ReadOptions) -> Tables:
    reading, rows, batches = _Reading(), [], []
    for accession, record in reading.metabolites(path):
        rows.append(_properties(accession, record))
        reading.link_diseases(record)
        reading.link_genes(record)
        reading.link_pathways(record)
        if len(rows) == _BATCH_RECORDS:  # Arrow holds them in a fraction of the memory
            batches.append(table_of_rows("Metabolite", rows))
            rows = []
    metabolites = pa.concat_tables([*batches, table_of_rows("Metabolite", rows)]).combine_chunks()
    accessions = metabolites["id"]
    return reading.result(
        {"Metabolite": metabolites}
        | reading.diseases.tables(accessions, "ASSOCIATED_WITH")
        | reading.genes.tables(accessions, "INTERACTS_WITH")
        | reading.pathways.tables(accessions, "IN_PATHWAY")
    )


def read_disease_links(path: Path, options: ReadOptions) -> Tables:
    """Only the disease links, as a user's table would give them. `line` counts records."""
    reading, rows = _Reading(), []
    for accession, record in reading.metabolites(path):
        name = record.child_value("name") or None
        rows.append({"line": reading.count, "metabolite": accession, "name": name})
        reading.link_diseases(record)
    starts, ends = reading.diseases.pairs()
    links = table_of_rows("disease_link_rows", rows).take(starts).drop_columns("disease_id")
    return reading.result(
        {
            "Disease": reading.diseases.nodes(),
            "disease_link_rows": links.append_column("disease_id", ends),
        }
    )


def _moved(record: Element, name: str) -> Element:
    """An element that moved from the top level to `biological_properties` during 4.0."""
    return record.child("biological_properties").child(name) or record.child(name)


def _properties(accession: str, record: Element) -> dict[str, Any]:
    text, taxonomy = record.child_value, record.child("taxonomy").child_value
    secondary = {hmdb_accession(other) for other in texts(record.child("secondary_accessions"))}
    biospecimens = _moved(record, "biospecimen_locations") or record.child("biofluid_locations")
    properties = {ours: text(theirs) or None for ours, theirs in _PLAIN_FIELDS.items()}
    return properties | {
        "id": accession,
        "synonyms": texts(record.child("synonyms")) or None,
        "secondary_ids": sorted(filter(None, secondary - {accession})) or None,
        "inchikey": text("inchikey").removeprefix("InChIKey=") or None,
        "mass": _mass(text("monisotopic_molecular_weight")),  # HMDB's own spelling
        "super_class": taxonomy("super_class") or None,
        "class": taxonomy("class") or None,
        "sub_class": taxonomy("sub_class") or None,
        "biospecimens": texts(biospecimens) or None,
        "status": text("status") or record.child("ontology").child_value("status") or None,
    }


def _mass(text: str) -> float | None:
    try:
        mass = float(text)
    except ValueError:
        return None
    return mass if math.isfinite(mass) else None
