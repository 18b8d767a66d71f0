"""The last linking steps: from the sources' own ids of diseases and genes to the graph's nodes.

Every table that names a disease or a gene is stored as given, and written again here.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.ingest.linking import curation
from metabolink.ingest.linking.diseases import MAPS_TO, map_to_terms, twins_in_tables
from metabolink.ingest.linking.genes import genes_from_subtypes, renamed_genes
from metabolink.ingest.linking.identity import Claims, merge_diseases
from metabolink.ingest.source import Step
from metabolink.names.concepts import Vocabulary
from metabolink.names.signs import merged
from metabolink.store.schema import CATALOGUES, ID_ROWS, LINKS, ROWS, SLOTS, given
from metabolink.store.source_tables import USER, Key, Store
from metabolink.store.tables import table, table_of_rows, tuples

DISEASE_GENES = "Gene-IMPLICATED_IN-Disease"
LATE_SOURCES = (*CATALOGUES, "diem", USER)  # name a disease only if no user's table does


def steps() -> list[Step]:
    # Genes and diseases change at different times, and the genes' tables are large.
    of_genes, of_targets = (
        {given(name) for name in _tables_of(step)} for step in ("gene ends", "target ends")
    )
    vocabularies = {"DiseaseTerm", "concept_rows"}
    return [
        Step("diseases", join_diseases, {given("Disease"), given(DISEASE_GENES), *vocabularies}),
        Step("terms", map_to_terms, {"Disease", "DiseaseTerm", "correction_rows"}),
        Step("genes", join_genes, {given("Gene")}),
        Step("gene ends", relink_genes, {"gene_id_rows", *of_genes}),
        Step(
            "target ends",
            relink_targets,
            {*ID_ROWS, *ID_ROWS.values(), "concept_rows", MAPS_TO, *of_targets},
        ),
    ]


def step_of(name: str) -> str:
    """Which of the steps writes this table again."""
    if name in ID_ROWS:
        return "diseases" if name == "Disease" else "genes"
    return "gene ends" if set(_ends(name).values()) == {"Gene"} else "target ends"


def _tables_of(step: str) -> list[str]:
    return [name for name in (*LINKS, *ROWS) if given(name) != name and step_of(name) == step]


def _ends(name: str) -> dict[str, str]:
    """The table's columns that hold ids of diseases or genes, with the label."""
    if name in ROWS:
        return {"disease_id": "Disease"}
    ends = zip(("start", "end"), name.split("-")[::2], strict=True)
    return {column: label for column, label in ends if label in ID_ROWS}


def join_diseases(store: Store) -> dict[Key, pa.Table]:
    owners = store.owners(given("Disease"))
    if not owners:
        return {}
    late = [owner for owner in LATE_SOURCES if owner in owners]
    sources = [
        Claims(
            owner,
            store.table(owner, given("Disease")),
            is_catalogue=owner in CATALOGUES,
            keeps_names_apart=owner == "hmdb" or owner not in SLOTS,
            genes=_grouped(store.table(owner, given(DISEASE_GENES)), "end", "start"),
        )
        for owner in [owner for owner in owners if owner not in late] + late
    ]
    terms = store.nodes("DiseaseTerm").rename_columns({"alt_ids": "xrefs"})
    medic = table("concept_rows", {c: terms[c] for c in ("id", "name", "synonyms", "xrefs")})
    return merge_diseases(sources, _mondo(store), Vocabulary(medic))


def join_genes(store: Store) -> dict[Key, pa.Table]:
    # HPO's symbols are HGNC's current ones, where CTD has NCBI's: MT-CO1, not COX1.
    owners = sorted(store.owners(given("Gene")), key=lambda owner: owner != "hpo-genes")
    claims = {owner: store.table(owner, given("Gene")) for owner in owners}
    renames = renamed_genes(claims)
    former_symbols = defaultdict(set)
    for of_source in renames.values():
        for symbol, current in of_source.items():
            former_symbols[current].add(symbol)
    tables = {}
    for owner, genes in claims.items():
        rows: dict[str, dict[str, Any]] = {}
        for gene in genes.to_pylist():
            if renamed := renames[owner].get(gene["id"]):
                rows.setdefault(renamed, gene | {"id": renamed, "name": None})
            else:
                rows[gene["id"]] = gene
        for gene in rows.values():
            gene["aliases"] = sorted(former_symbols.get(gene["id"], ())) or None
        tables[owner, "Gene"] = table_of_rows("Gene", list(rows.values()))
        ids = {"given_id": list(renames[owner]), "node_id": list(renames[owner].values())}
        tables[owner, "gene_id_rows"] = table("gene_id_rows", ids)
    return tables


def relink_genes(store: Store) -> dict[Key, pa.Table]:
    return _relinked(store, _tables_of("gene ends"))


def relink_targets(store: Store) -> dict[Key, pa.Table]:
    twins = twins_in_tables(store) if store.owners("assertion_rows") else {}
    tables = curation.applied(_relinked(store, _tables_of("target ends")), twins)
    known = [links for (_, name), links in tables.items() if name == DISEASE_GENES]
    if known and len(mondo := _mondo(store)):
        genes = _grouped(pa.concat_tables(known), "end", "start")
        pairs = genes_from_subtypes(store.nodes("Disease"), genes, mondo)
        rows = [{"start": gene, "end": disease} for gene, disease in pairs]
        tables["mondo", DISEASE_GENES] = table_of_rows(DISEASE_GENES, rows)
    return tables


def _relinked(store: Store, names: list[str]) -> dict[Key, pa.Table]:
    tables = {}
    for name in names:
        for owner in store.owners(given(name)):
            links = as_given = store.table(owner, given(name))
            for column, label in _ends(name).items():
                if label == "Gene" and owner not in store.owners("Gene"):
                    links = _with_known_genes(links, column, store.nodes("Gene"))
                else:
                    ids = store.table(owner, ID_ROWS[label])
                    links = _renamed(links, column, ids["given_id"], ids["node_id"])
            is_changed = name in LINKS and not links.equals(as_given)
            tables[owner, name] = _one_row_a_pair(name, links) if is_changed else links
    return tables


def _renamed(links: pa.Table, column: str, old: pa.Array, new: pa.Array) -> pa.Table:
    if not len(old):
        return links
    ids = pc.coalesce(new.take(pc.index_in(links[column], old)), links[column])
    return links.set_column(links.column_names.index(column), column, ids)


def _with_known_genes(links: pa.Table, column: str, genes: pa.Table) -> pa.Table:
    """For a source that gives bare symbols, some of them outdated or mistyped."""
    aliases = genes["aliases"].combine_chunks()
    old, new = pc.list_flatten(aliases), genes["id"].take(pc.list_parent_indices(aliases))
    is_free = pc.invert(pc.is_in(old, genes["id"]))
    links = _renamed(links, column, old.filter(is_free), new.filter(is_free))
    return links.filter(pc.is_in(links[column], genes["id"]))


def _one_row_a_pair(name: str, links: pa.Table) -> pa.Table:
    pairs = pc.binary_join_element_wise(links["start"], links["end"], "\t")
    counts = pc.value_counts(pairs)
    is_repeated = pc.is_in(pairs, counts.field(0).filter(pc.greater(counts.field(1), 1)))
    groups = defaultdict(list)
    for row in links.filter(is_repeated).to_pylist():
        groups[row["start"], row["end"]].append(row)
    once = table_of_rows(name, [merged(rows) for rows in groups.values()])
    return pa.concat_tables([links.filter(pc.invert(is_repeated)), once]).combine_chunks()


def _mondo(store: Store) -> Vocabulary:
    return Vocabulary(store.table("mondo", "concept_rows"))


def _grouped(rows: pa.Table, key: str, value: str) -> Mapping[str, list[str]]:
    groups = defaultdict(list)
    for one, other in tuples(rows, key, value):
        groups[one].append(other)
    return dict(groups)
