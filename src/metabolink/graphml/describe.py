"""Cypher that describes entities as sets, one row a node, and the sparse matrices made of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array

from metabolink.graph.connection import Graph
from metabolink.graphml.data import Correlated, Diseases, Genes, Metabolites, Terms

_GENES = "MATCH (g:Gene) RETURN g.id, [(g)-[:ANNOTATED_WITH]->(t) | t.id] ORDER BY g.id"
_GO_ALIASES = "MATCH (t:GOTerm) WHERE t.alt_ids IS NOT NULL RETURN t.id, t.alt_ids ORDER BY t.id"
_TERMS = """
MATCH (t:DiseaseTerm)
RETURN t.id AS id, t.name AS name, coalesce(t.synonyms, []) AS synonyms,
    coalesce(t.definition, '') AS definition, coalesce(t.alt_ids, []) AS alt_ids,
    COLLECT { MATCH (t)-[:IS_A*]->(a) RETURN DISTINCT a.id } AS ancestors,
    [(t)<-[r:IMPLICATED_IN]-(g) WHERE r.direct_evidence IS NOT NULL | g.id] AS genes,
    coalesce(t.gene_pair_count, 0) AS gene_pairs, COUNT { (t)<-[:INVOLVED_IN]-() } AS go_pairs
ORDER BY id
"""
_METABOLITES = """
UNWIND $ids AS id MATCH (m:Metabolite {id: id})
RETURN m.name, coalesce(m.smiles, ''), coalesce(m.formula, ''),
    [c IN [m.super_class, m.class, m.sub_class] | coalesce(c, '')],
    [(m)-[:INTERACTS_WITH]->(g) | g.id], [(m)-[:IN_PATHWAY]->(p) | p.id]
"""
_DISEASES = """
UNWIND $ids AS id MATCH (d:Disease {id: id})
RETURN d.name, coalesce(d.omim_id, 'no OMIM id: ' + id), head([(d)-[:MAPS_TO]->(t) | t.id])
"""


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
    records = graph.read(_GENES)
    annotations = [terms for _, terms in records]
    primary = {alt: term for term, alts in graph.read(_GO_ALIASES) for alt in alts}
    used = {term: primary.get(term, term) for term in set(chain.from_iterable(annotations))}
    column = positions(sorted(set(used.values())))
    go = membership(annotations, {term: column[same] for term, same in used.items()}, len(column))
    return Genes([gene for gene, _ in records], go)


def terms(graph: Graph, all_genes: Genes) -> Terms:
    records = graph.read(_TERMS)
    ids, names, synonyms, definitions, alt_ids, ancestors, curated, gene_pairs, go_pairs = (
        map(list, zip(*records, strict=True)) if records else ([] for _ in range(9))
    )
    position = positions(ids)
    # What CTD says of an alternative id, it says of the term that lists that id.
    outside = {term for term, above in zip(ids, ancestors, strict=True) if not above}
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
    return Terms(
        ids=ids,
        names=names,
        synonyms=[" | ".join(listed) for listed in synonyms],
        definitions=definitions,
        ancestors=membership(
            [[t, *a] for t, a in zip(ids, ancestors, strict=True)], position, len(ids)
        ),
        genes=term_genes.sorted_indices(),
        own_counts={kind: np.asarray(own, np.float64) for kind, own in counts.items() if own.any()},
    )


def no_metabolites(graph: Graph) -> Metabolites:
    """An empty side that fixes the gene and pathway axes for `metabolites`."""
    pathways = graph.read("MATCH (p:Pathway) RETURN p.id, p.name ORDER BY p.id")
    ids, names = [one for one, _ in pathways], [name for _, name in pathways]
    empty = csr_array((0, 0))
    return Metabolites([], [], [], [], [], empty, empty, ids, names, genes(graph))


def metabolites(graph: Graph, ids: list[str], like: Metabolites) -> Metabolites:
    """These metabolites, on the gene and pathway axes of `like`."""
    names, smiles, formulas, classes, own_genes, pathways = map(
        list, zip(*graph.read(_METABOLITES, ids=ids), strict=True)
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
    )


def diseases(graph: Graph, ids: list[str], all_terms: Terms) -> Diseases:
    names, twin_keys, mapped = zip(*graph.read(_DISEASES, ids=ids), strict=True)
    position = positions(all_terms.ids)
    return Diseases(
        ids=ids,
        names=list(names),
        terms=np.array([position.get(term, -1) for term in mapped]),
        twins=np.unique(twin_keys, return_inverse=True)[1],
        all_terms=all_terms,
    )


def correlated(graph: Graph, label: str, ids: list[str]) -> Correlated:
    query = f"""
        UNWIND $ids AS id MATCH (a:{label} {{id: id}})
        RETURN a.name, [(a)-[r:CORRELATES_WITH]->(b) | [r.kind, b.id, r.score]]
    """
    records = graph.read(query, ids=ids)
    position = positions(ids)
    networks = {"correlation": np.eye(len(ids))}
    for row, (_, others) in enumerate(records):
        for kind, other, score in others:
            if other in position:
                if kind not in networks:
                    networks[kind] = np.eye(len(ids))
                networks[kind][row, position[other]] = networks[kind][position[other], row] = score
    return Correlated(ids, [name for name, _ in records], dict(sorted(networks.items())))
