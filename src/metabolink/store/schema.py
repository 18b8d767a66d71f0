"""The tables that a source may hold, as data.

A table named after a label holds nodes, one named `Start-TYPE-End` holds relationships, and one
whose name ends in `_rows` is kept as given until the linking step can place it.
"""

import pyarrow as pa

TEXT, TEXTS, COUNT, NUMBER = pa.string(), pa.list_(pa.string()), pa.int64(), pa.float64()

NODES: dict[str, dict[str, pa.DataType]] = {
    "Metabolite": {
        "synonyms": TEXTS,
        "secondary_ids": TEXTS,
        "smiles": TEXT,
        "inchikey": TEXT,
        "formula": TEXT,
        "mass": NUMBER,
        "super_class": TEXT,
        "class": TEXT,
        "sub_class": TEXT,
        "cas": TEXT,
        "kegg_id": TEXT,
        "chebi_id": TEXT,
        "pubchem_id": TEXT,
        "drugbank_id": TEXT,
        "biospecimens": TEXTS,
        "status": TEXT,
    },
    "Disease": {"omim_id": TEXT, "mesh_id": TEXT},
    "DiseaseTerm": {
        "synonyms": TEXTS,
        "alt_ids": TEXTS,
        "definition": TEXT,
        "tree_numbers": TEXTS,
        "gene_pair_count": COUNT,
    },
    "Gene": {"ncbi_id": TEXT, "uniprot_id": TEXT},
    "GOTerm": {"namespace": TEXT, "alt_ids": TEXTS, "obsolete": pa.bool_()},
    "Pathway": {"kegg_id": TEXT},
    "Drug": {"atc_group": TEXT},
    # `screened` marks the measures that the atlas tested against drugs.
    "Measure": {"synonyms": TEXTS, "hmdb_id": TEXT, "screened": pa.bool_()},
    "Microbe": {},
    "MicrobialPathway": {},
}

LINKS: dict[str, dict[str, pa.DataType]] = {
    "Metabolite-ASSOCIATED_WITH-Disease": {},
    "Measure-ASSOCIATED_WITH-Drug": {},
    # `omim_term_id` is set where the disease's OMIM id points to another term than its name.
    "Disease-MAPS_TO-DiseaseTerm": {"method": TEXT, "omim_term_id": TEXT},
    "DiseaseTerm-IS_A-DiseaseTerm": {},
    "GOTerm-IS_A-GOTerm": {},
    "Metabolite-INTERACTS_WITH-Gene": {},
    "Metabolite-IN_PATHWAY-Pathway": {},
    "Gene-ANNOTATED_WITH-GOTerm": {},
    "Gene-IMPLICATED_IN-DiseaseTerm": {
        "direct_evidence": TEXT,
        "pubmed_ids": TEXTS,
        "inference_score": NUMBER,
    },
    "GOTerm-INVOLVED_IN-DiseaseTerm": {},
    "Metabolite-REPORTED_IN-DiseaseTerm": {"direct_evidence": TEXT, "pubmed_ids": TEXTS},
    "Measure-MEASURES-Metabolite": {},
    "Measure-CO_OCCURS_WITH-Microbe": {},
    "Measure-CO_OCCURS_WITH-MicrobialPathway": {},
    "Measure-CORRELATES_WITH-Measure": {"kind": TEXT, "score": NUMBER},
    "Drug-CORRELATES_WITH-Drug": {"kind": TEXT, "score": NUMBER},
}

# Several sources can hold these, so each such relationship names its own.
SHARED_TYPES = frozenset({"ASSOCIATED_WITH", "IS_A", "IMPLICATED_IN"})

ROWS: dict[str, dict[str, pa.DataType]] = {
    # A user's links. The name is a second chance where the id is unknown.
    "disease_link_rows": {"line": COUNT, "metabolite": TEXT, "name": TEXT, "disease_id": TEXT},
    "drug_link_rows": {"line": COUNT, "measure": TEXT, "drug": TEXT},
    # Which source's parents count for a term depends on what else is loaded.
    "parent_rows": {"term_id": TEXT, "parent_id": TEXT},
    "tree_rows": {"heading": TEXT, "tree_number": TEXT},
    "chemical_rows": {
        "name": TEXT,
        "cas": TEXT,
        "term_id": TEXT,
        "direct_evidence": TEXT,
        "pubmed_ids": TEXTS,
    },
    "correction_rows": {"disease_id": TEXT, "term_id": TEXT},
    "unplaced_rows": {"line": COUNT, "value": TEXT, "reason": TEXT},
    # Of a user's rows: those not matched by id or exact name, and those that match an earlier link.
    "inexact_rows": {"line": COUNT, "value": TEXT, "match": TEXT, "method": TEXT},
    "repeated_rows": {"line": COUNT},
}

SCHEMAS: dict[str, pa.Schema] = (
    {name: pa.schema({"id": TEXT, "name": TEXT} | more) for name, more in NODES.items()}
    | {name: pa.schema({"start": TEXT, "end": TEXT} | more) for name, more in LINKS.items()}
    | {name: pa.schema(columns) for name, columns in ROWS.items()}
)

ROOT_TERM = "MESH:C"

# The publishers' slots. Where two name a node, the earlier one's properties win; users' tables
# come after them, in the order of their names.
SLOTS = (
    "hmdb",
    "medic",
    "mesh-descriptors",
    "mesh-supplements",
    "mesh-trees",
    "go",
    "go-annotations",
    "ctd-genes-curated",
    "ctd-genes-full",
    "ctd-go",
    "ctd-chemicals",
    "atlas",
)
