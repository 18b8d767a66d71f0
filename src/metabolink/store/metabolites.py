"""Look-ups on metabolites and on the NMR measures."""

from neo4j import Record

from metabolink.graph.connection import Graph

IDENTIFIERS = ("inchikey", "formula", "kegg_id")


def identifiers_of(graph: Graph, ids: list[str]) -> list[list[str | None]]:
    """The IDENTIFIERS of each metabolite, or of each measure's compound."""
    query = """
        UNWIND $ids AS id
        OPTIONAL MATCH (own:Metabolite {id: id})
        OPTIONAL MATCH (:Measure {id: id})-[:MEASURES]->(measured)
        WITH coalesce(own, measured) AS m RETURN toStringList([key IN $keys | m[key]])
    """
    return [row for (row,) in graph.read(query, ids=ids, keys=list(IDENTIFIERS))]


def biospecimens(graph: Graph, wanted: str) -> dict[str, list[str]]:
    """Every biospecimen. Those whose name contains `wanted` come with their metabolites."""
    query = """
        MATCH (m:Metabolite) UNWIND toStringList([] + m.biospecimens) AS name
        RETURN name, CASE WHEN toLower(name) CONTAINS $wanted THEN collect(m.id) ELSE [] END
        ORDER BY name
    """
    return dict(map(tuple, graph.read(query, wanted=wanted)))


def measured_compounds(graph: Graph) -> list[Record]:
    """The id and name of each measure that is one compound, then those of the compound."""
    return graph.read("""
        MATCH (a:Measure)-[:MEASURES]->(m:Metabolite)
        RETURN a.id, a.name, m.id, m.name ORDER BY a.id
    """)


def screened_measures(graph: Graph) -> list[Record]:
    """Each one's id, name and linked drugs."""
    return graph.read("""
        MATCH (m:Measure) WHERE m.screened OR EXISTS { (m)-[:ASSOCIATED_WITH]->() }
        RETURN m.id, m.name, [(m)-[:ASSOCIATED_WITH]->(d:Drug) | d.id] ORDER BY m.id
    """)


def drug_names(graph: Graph) -> list[Record]:
    return graph.read("MATCH (d:Drug) RETURN d.id, d.name ORDER BY d.id")
