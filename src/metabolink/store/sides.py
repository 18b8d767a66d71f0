"""Cypher that describes entities as sets, one row a node, and the sparse matrices made of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Correlated, Diseases, Genes, Metabolites, Terms
from metabolink.graphml.threads import thread_map, together
from metabolink.store.edits import HOW_TO_RESTORE, has_id, name_of
from metabolink.store.mappings import twins_in_graph
from metabolink.store.reactions import read_reactions

_IDS_AT_ONCE = 3000
_LONGEST_SYNONYM = 30  # of a metabolite: running text does not use systematic names


def _text(value: str) -> str:
    """Cypher for a property as text, whatever an edit has made of it."""
    return f"coalesce(toStringOrNull({value}), '')"


def _texts(value: str) -> str:
    return f"toStringList([] + coalesce({value}, []))"


# These give each row as one list, for `_rows`.
_GENES = f"""
MATCH (g:Gene) WHERE {has_id("g")}
RETURN [g.id, [(g)-[:ANNOTATED_WITH]->(t) WHERE {has_id("t")} | t.id]] ORDER BY g.id
"""
_GO_ALIASES = f"""
MATCH (t:GOTerm) WHERE t.alt_ids IS NOT NULL AND {has_id("t")}
RETURN [t.id, {_texts("t.alt_ids")}] ORDER BY t.id
"""
# No model reads CTD's chemicals. A term that only they bring would still shift Lin's frequencies.
_TERMS = f"""
MATCH (t:DiseaseTerm) WHERE {has_id("t")} AND coalesce(t.sources, []) <> ['ctd-chemicals']
RETURN [t.id, {name_of("t")}, {_texts("t.synonyms")},
    {_text("t.definition")}, {_texts("t.alt_ids")}, [(t)-[:IS_A]->(parent) | parent.id],
    [(t)<-[r:IMPLICATED_IN]-(g) WHERE r.direct_evidence IS NOT NULL | g.id],
    coalesce(toIntegerOrNull(t.gene_pair_count), 0), COUNT {{ (t)<-[:INVOLVED_IN]-() }}]
ORDER BY t.id
"""
_PATHWAYS = f"MATCH (p:Pathway) WHERE {has_id('p')} RETURN [p.id, {name_of('p')}] ORDER BY p.id"
_METABOLITES = f"""
UNWIND $ids AS id MATCH (m:Metabolite {{id: id}})
RETURN [{name_of("m")}, {_text("m.smiles")}, {_text("m.formula")},
    [c IN [m.super_class, m.class, m.sub_class] | {_text("c")}],
    [(m)-[:INTERACTS_WITH]->(g) | g.id], [(m)-[:IN_PATHWAY]->(p) | p.id],
    [name IN {_texts("m.synonyms")}
        WHERE size(name) <= {_LONGEST_SYNONYM} AND NOT name CONTAINS '(']]
"""
_DISEASES = f"""
UNWIND $ids AS id MATCH (d:Disease {{id: id}})
OPTIONAL MATCH (twin:Disease {{id: d.twin_of}})
WITH d, coalesce(twin, d) AS described
RETURN [{name_of("d")}, head([(d)-[:MAPS_TO]->(t) | t.id]),
    [(g:Gene)-[:IMPLICATED_IN]->(described) | g.id],
    COLLECT {{
        MATCH (described)-[:HAS_PHENOTYPE]->(p) WHERE p.chemical = false
        MATCH (p)-[:IS_A*0..]->(broader) RETURN DISTINCT broader.id
    }},
    {_texts("described.aliases")}, {_text("described.mondo_definition")},
    {_texts("described.mondo_lineage")}]
"""
# A chemical phenotype, such as hyperammonaemia, is a link and must never describe one.
_PHENOTYPES = f"""
MATCH (p:Phenotype) WHERE p.chemical = false AND {has_id("p")}
RETURN [p.id, {name_of("p")}] ORDER BY p.id
"""


def require_nodes(graph: Graph, label: str, ids: list[str]) -> None:
    """Names are looked up in the sources' tables, which still list a node that was deleted."""
    query = f"RETURN [id IN $ids WHERE NOT EXISTS {{ (:{label} {{id: id}}) }}]"
    if absent := graph.read(query, ids=ids)[0][0]:
        raise InputError(f"{absent[0]} was deleted through Cypher.\n{HOW_TO_RESTORE}")


def _rows(graph: Graph, query: str, **values: Any) -> list[list[Any]]:
    """They come as one record, since the driver spends more on a record than on its content."""
    return list(graph.read(f"RETURN COLLECT {{ {query} }}", values)[0][0])


def _one_each(graph: Graph, query: str, label: str, ids: list[str]) -> Sequence[Sequence[Any]]:
    batches = (ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE))
    records = list(chain(*thread_map(lambda some: _rows(graph, query, ids=some), batches)))
    if len(records) < len(ids):
        require_nodes(graph, label, ids)
    return records


def _joined(lists: Iterable[list[str]]) -> list[str]:
    return [" | ".join(filter(None, texts)) for texts in lists]


def positions(ids: Iterable[str]) -> dict[str, int]:
    return {one: position for position, one in enumerate(ids)}


def membership(sets: Sequence[Sequence[str]], position: Mapping[str, int], width: int) -> csr_array:
    """A row of ones for each set. Members that have no position are left out."""
    rows = np.repeat(np.arange(len(sets), dtype=np.int32), [len(members) for members in sets])
    columns = np.fromiter(map(position.get, chain.from_iterable(sets), repeat(-1)), np.int32)
    known = columns >= 0
    ones = np.ones(known.sum(), np.float32)
    matrix = csr_array((ones, (rows[known], columns[known])), shape=(len(sets), width))
    matrix.data[:] = 1
    return matrix


def genes(graph: Graph) -> Genes:
    records, aliases, reactions = together(
        lambda: _rows(graph, _GENES),
        lambda: _rows(graph, _GO_ALIASES),
        lambda: read_reactions(graph),
    )
    annotations = [terms for _, terms in records]
    primary = {alt: term for term, alts in aliases for alt in alts}
    used = {term: primary.get(term, term) for term in set(chain.from_iterable(annotations))}
    column = positions(sorted(set(used.values())))
    go = membership(annotations, {term: column[same] for term, same in used.items()}, len(column))
    return Genes([gene for gene, _ in records], go, reactions)


def terms(graph: Graph, all_genes: Genes) -> Terms:
    records = _rows(graph, _TERMS)
    ids, names, synonyms, definitions, alt_ids, parents, curated, gene_pairs, go_pairs = (
        map(list, zip(*records, strict=True)) if records else ([] for _ in range(9))
    )
    position = positions(ids)
    # What CTD says of an alternative id, it says of the term that lists that id.
    outside = {term for term, above in zip(ids, parents, strict=True) if not above}
    primary = position | {
        alt: position[term]
        for term, alts in zip(ids, alt_ids, strict=True)
        for alt in outside.intersection(alts)
    }
    merge = membership([[term] for term in ids], primary, len(ids)).T.tocsr()
    term_genes = (merge @ membership(curated, positions(all_genes.ids), len(all_genes.ids))).sign()
    counts = {
        "genes": merge @ np.array(gene_pairs) if any(gene_pairs) else term_genes.sum(axis=1),
        "go": merge @ np.array(go_pairs, np.float64),
    }
    phenotypes = _rows(graph, _PHENOTYPES)
    return Terms(
        ids=ids,
        names=names,
        synonyms=_joined(synonyms),
        definitions=definitions,
        ancestors=_with_all_above(membership(parents, position, len(ids))),
        genes=term_genes.sorted_indices(),
        own_counts={kind: np.asarray(own, np.float64) for kind, own in counts.items() if own.any()},
        phenotype_ids=[one for one, _ in phenotypes],
        phenotype_names=[name for _, name in phenotypes],
    )


def _with_all_above(parents: csr_array) -> csr_array:
    """Each term itself and its ancestors. Cypher would walk every path, which takes far longer."""
    reached = csr_array(eye_array(parents.shape[0], dtype=np.float32))
    while (further := (reached + reached @ parents).sign()).nnz > reached.nnz:
        reached = further
    return reached.sorted_indices()


def no_metabolites(graph: Graph) -> Metabolites:
    """An empty side that fixes the gene and pathway axes for `metabolites`."""
    pathways, all_genes = together(lambda: _rows(graph, _PATHWAYS), lambda: genes(graph))
    ids, names = [one for one, _ in pathways], [name for _, name in pathways]
    empty = csr_array((0, 0))
    return Metabolites([], [], [], [], [], empty, empty, ids, names, all_genes)


def metabolites(graph: Graph, ids: list[str], like: Metabolites) -> Metabolites:
    """These metabolites, on the gene and pathway axes of `like`."""
    names, smiles, formulas, classes, own_genes, pathways, synonyms = map(
        list, zip(*_one_each(graph, _METABOLITES, "Metabolite", ids), strict=True)
    )
    return Metabolites(
        ids=ids,
        names=names,
        smiles=smiles,
        formulas=formulas,
        classes=[" | ".join(levels) if any(levels) else "" for levels in classes],
        genes=membership(own_genes, positions(like.all_genes.ids), len(like.all_genes.ids)),
        pathways=membership(pathways, positions(like.pathway_ids), len(like.pathway_ids)),
        pathway_ids=like.pathway_ids,
        pathway_names=like.pathway_names,
        all_genes=like.all_genes,
        synonyms=_joined(synonyms),
    )


def metabolite_ids(graph: Graph) -> set[str]:
    return {one for (one,) in graph.read(f"MATCH (m:Metabolite) WHERE {has_id('m')} RETURN m.id")}


def diseases(graph: Graph, ids: list[str], all_terms: Terms, all_genes: Genes) -> Diseases:
    records = _one_each(graph, _DISEASES, "Disease", ids)
    names, mapped, causes, phenotypes, synonyms, definitions, lineages = zip(*records, strict=True)
    phenotype_ids = all_terms.phenotype_ids
    position, twins = positions(all_terms.ids), twins_in_graph(graph)
    first_names = [twins.get(one, [one])[0] for one in ids]
    return Diseases(
        ids=ids,
        names=list(names),
        terms=np.array([position.get(term, -1) for term in mapped]),
        twins=np.unique_inverse(first_names).inverse_indices,
        all_terms=all_terms,
        genes=membership(causes, positions(all_genes.ids), len(all_genes.ids)),
        phenotypes=membership(phenotypes, positions(phenotype_ids), len(phenotype_ids)),
        synonyms=_joined(synonyms),
        definitions=list(definitions),
        lineages=_joined(lineages),
    )


def correlated(graph: Graph, label: str, ids: list[str]) -> Correlated:
    query = f"""
        UNWIND $ids AS id MATCH (a:{label} {{id: id}})
        RETURN [{name_of("a")},
            [(a)-[r:CORRELATES_WITH]->(b) WHERE toFloatOrNull(r.score) IS NOT NULL
            | [coalesce(toStringOrNull(r.kind), 'correlation'), b.id, toFloatOrNull(r.score)]]]
    """
    records = _one_each(graph, query, label, ids)
    position = positions(ids)
    networks = {"correlation": np.eye(len(ids))}
    for row, (_, others) in enumerate(records):
        for kind, other, score in others:
            if other in position:
                if kind not in networks:
                    networks[kind] = np.eye(len(ids))
                networks[kind][row, position[other]] = networks[kind][position[other], row] = score
    return Correlated(ids, [name for name, _ in records], dict(sorted(networks.items())))
