"""The tables that sources may hold, as data. Here are those that they share; `declare` adds more.

A table named after a label holds nodes, one named `Start-TYPE-End` holds relationships, and one
whose name ends in `_rows` is kept as given until the linking step can place it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa

Columns = dict[str, pa.DataType]

TEXT, TEXTS, COUNT, NUMBER = pa.string(), pa.list_(pa.string()), pa.int64(), pa.float64()

NODES: dict[str, Columns] = {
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
    "Disease": {
        "omim_id": TEXT,
        "mesh_id": TEXT,
        "mondo_id": TEXT,
        "mondo_definition": TEXT,
        "mondo_lineage": TEXTS,  # Mondo's label, then those of the groups above, nearest first
        "aliases": TEXTS,
        "alt_ids": TEXTS,
        "twin_of": TEXT,
        "incidence": NUMBER,
    },
    "DiseaseTerm": {
        "synonyms": TEXTS,
        "alt_ids": TEXTS,
        "definition": TEXT,
        "tree_numbers": TEXTS,
        "gene_pair_count": COUNT,
    },
    "Gene": {"ncbi_id": TEXT, "uniprot_id": TEXT, "aliases": TEXTS},
    # A class of compounds, a ratio, or a compound that the loaded HMDB lacks.
    "Marker": {"kind": TEXT, "hmdb_id": TEXT, "numerator": TEXTS, "denominator": TEXTS},
    "GOTerm": {"namespace": TEXT, "alt_ids": TEXTS, "obsolete": pa.bool_()},
    "Pathway": {"kegg_id": TEXT},
    "Drug": {"atc_group": TEXT},
    # `screened` marks the measures that the atlas tested against drugs.
    "Measure": {"synonyms": TEXTS, "hmdb_id": TEXT, "screened": pa.bool_()},
    "Microbe": {},
    "MicrobialPathway": {},
}

# The attributes of a known link: all that one source says of the pair.
KNOWN_LINK: Columns = {
    "direction": TEXT,
    "up_in": TEXTS,
    "down_in": TEXTS,
    "frequency": NUMBER,
    "weight": NUMBER,
    "indispensable": pa.bool_(),
}
# One row of a source, about one fluid. `names.signs.summarise` makes a link of a pair's findings.
FINDING: Columns = {
    "direction": TEXT,
    "fluid": TEXT,
    "frequency": NUMBER,
    "weight": NUMBER,
    "indispensable": pa.bool_(),
    "role": TEXT,
}

LINKS: dict[str, Columns] = {
    "Metabolite-ASSOCIATED_WITH-Disease": KNOWN_LINK,
    "Measure-ASSOCIATED_WITH-Drug": KNOWN_LINK,
    "Marker-MARKER_OF-Disease": KNOWN_LINK,
    "Metabolite-REJECTED-Disease": {},
    "Measure-REJECTED-Drug": {},
    "Gene-IMPLICATED_IN-Disease": {},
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
SHARED_TYPES = frozenset({"ASSOCIATED_WITH", "MARKER_OF", "IS_A", "IMPLICATED_IN"})

ROWS: dict[str, Columns] = {
    # Which source's parents count for a term depends on what else is loaded.
    "parent_rows": {"term_id": TEXT, "parent_id": TEXT},
    "correction_rows": {"disease_id": TEXT, "term_id": TEXT},
    "assertion_rows": {
        "task": TEXT,
        "start": TEXT,
        "end": TEXT,
        "direction": TEXT,
        "rejected": pa.bool_(),
    },
    # A curated source's findings, which may also be about a class of compounds or a ratio.
    "marker_rows": {"metabolite": TEXT, "name": TEXT, "disease_id": TEXT} | FINDING,
    "ratio_rows": {"id": TEXT, "name": TEXT, "numerator": TEXTS, "denominator": TEXTS},
    # The same once placed. They keep each fluid's weight, which a link does not.
    "finding_rows": {"marker_id": TEXT, "disease_id": TEXT} | FINDING,
    # Where a source's own id is not its node's.
    "disease_id_rows": {"given_id": TEXT, "node_id": TEXT},
    "gene_id_rows": {"given_id": TEXT, "node_id": TEXT},
    "unplaced_rows": {"line": COUNT, "value": TEXT, "reason": TEXT},
}

# What several sources supply, and linking steps ask for.
VOCABULARY, HIERARCHY = "disease vocabulary", "MeSH hierarchy"
CATALOGUES = ("hpo-annotations", "hpo-genes")  # their diseases are OMIM's and Orphanet's entries

# The labels whose nodes are joined across sources, each with its table of the ids that give way.
ID_ROWS = {"Disease": "disease_id_rows", "Gene": "gene_id_rows"}
GIVEN = "given_"


@dataclass(frozen=True, kw_only=True)
class SourceSchema:
    """What the store has to know of a source."""

    name: str
    version: int = 1  # raise it when the reader makes other tables of the same file
    has_slot: bool = True  # False if the user names each such file
    tables: Mapping[str, Columns] = field(default_factory=dict)  # its own, or more columns
    # For each task whose models read it, what it supplies.
    supplies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


SCHEMAS: dict[str, pa.Schema] = {}
DECLARED: dict[str, SourceSchema] = {}
SLOTS: list[str] = []  # in order of precedence; users' files come after them, by name


def declare(source: SourceSchema) -> None:
    DECLARED[source.name] = source
    if source.has_slot:
        SLOTS.append(source.name)
    _add_tables(source.tables)


def needs(task: str) -> dict[str, list[str]]:
    """What a task's models draw on beside the links, each with the sources that supply it."""
    found: dict[str, list[str]] = {}
    for source in DECLARED.values():
        for what in source.supplies.get(task, ()):
            found.setdefault(what, []).append(source.name)
    return found


def given(name: str) -> str:
    """The name under which a table is stored as its source gave it.

    It differs for those that `linking.joins` writes again: the tables that name diseases or genes,
    and those on which the user has the last word.
    """
    words = set() if name.startswith(GIVEN) else set(name.split("-"))
    is_joined = words & {*ID_ROWS, "ASSOCIATED_WITH", "REJECTED", "finding_rows"}
    return GIVEN + name if is_joined and "MAPS_TO" not in words else name


def _add_tables(tables: Mapping[str, Columns]) -> None:
    for name, columns in tables.items():
        keys: list[str]
        if name.endswith("_rows"):
            group, keys = ROWS, []
        else:
            group, keys = (LINKS, ["start", "end"]) if "-" in name else (NODES, ["id", "name"])
        group[name] = group.get(name, {}) | columns
        SCHEMAS[name] = SCHEMAS[given(name)] = pa.schema(dict.fromkeys(keys, TEXT) | group[name])


_add_tables(NODES | LINKS | ROWS)
