"""What a panel is ranked by: diseases with their links and genes, markers, and pathways."""

from __future__ import annotations

from neo4j import Record

from metabolink.graph.connection import Graph
from metabolink.store.edits import has_id, name_of

# SMPDB also draws a pathway for each disease, drug and lipid species. Those repeat the others.
_METABOLIC = (
    "(?i).*(metabolism|synthesis|degradation|oxidation|cycle|recycling|shuttle|glycolysis"
    "|gluconeogenesis|pentose phosphate|elongation|transport chain|transfer of|interconversion).*"
)
_REPEATING = (
    r"(?i).*(\d:\d|deficiency|defect|syndrome|disease|metabolism pathway|protein synthesis).*"
)


def diseases(graph: Graph) -> list[Record]:
    """Each one, with its genes."""
    return graph.read(f"""
        MATCH (d:Disease) WHERE {has_id("d")}
        WITH d, [(g:Gene)-[:IMPLICATED_IN]->(d) WHERE {has_id("g")} | g.id] AS genes
        RETURN d.id AS id, {name_of("d")} AS name, toStringOrNull(d.twin_of) AS twin_of,
            toStringOrNull(d.omim_id) AS omim_id, toStringOrNull(d.mondo_id) AS mondo_id,
            toFloatOrNull(d.incidence) AS incidence, genes,
            COUNT {{ (d)-[:HAS_PHENOTYPE]->() }} AS phenotype_count
        ORDER BY id
    """)


def genes_through_terms(graph: Graph) -> dict[str, list[str]]:
    """By disease, the genes that CTD's curators give its term."""
    query = f"""
        MATCH (d:Disease)-[:MAPS_TO]->(:DiseaseTerm)<-[r:IMPLICATED_IN]-(g:Gene)
        WHERE r.direct_evidence CONTAINS 'marker' AND {has_id("g")}
        RETURN d.id, collect(DISTINCT g.id)
    """
    return dict(map(tuple, graph.read(query)))


def gene_aliases(graph: Graph) -> dict[str, str]:
    query = """
        MATCH (g:Gene) WHERE g.aliases IS NOT NULL AND EXISTS { (g)-[:IMPLICATED_IN]->(:Disease) }
        UNWIND toStringList([] + g.aliases) AS alias RETURN alias, g.id
    """
    return dict(map(tuple, graph.read(query)))


def signed_links(graph: Graph) -> list[Record]:
    """Each disease's id, with its links to metabolites and markers as lists of attributes."""
    return graph.read(f"""
        MATCH (m:Metabolite|Marker)-[r:ASSOCIATED_WITH|MARKER_OF]->(d:Disease)
        WHERE {has_id("m")} AND {has_id("d")}
        WITH d, m, r ORDER BY m.id, r.source
        RETURN d.id, collect([
            m.id, coalesce(toStringOrNull(r.source), 'Cypher'),
            CASE WHEN r.direction IN ['up', 'down', 'both'] THEN r.direction END,
            toStringList([] + r.up_in), toStringList([] + r.down_in),
            CASE WHEN 0 <= r.frequency <= 1 THEN r.frequency END,
            CASE WHEN r.weight > 0 THEN r.weight END, r.indispensable = true
        ])
    """)


def metabolic_pathways(graph: Graph) -> list[Record]:
    """Each one's id, name and metabolites, the largest first."""
    query = f"""
        MATCH (p:Pathway) WHERE {has_id("p")} AND NOT p.name =~ $repeating AND p.name =~ $metabolic
        WITH p, [(m:Metabolite)-[:IN_PATHWAY]->(p) | m.id] AS members
        RETURN p.id, p.name, members ORDER BY size(members) DESC, p.id
    """
    return graph.read(query, metabolic=_METABOLIC, repeating=_REPEATING)
