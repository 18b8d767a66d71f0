"""The network of reactions, read from the graph."""

from __future__ import annotations

from metabolink.graph.connection import Graph
from metabolink.graphml.mechanism.network import Reaction, Reactions

_REACTIONS = """
MATCH (r:Reaction) WHERE r.id IS NOT NULL AND r.substrates IS NOT NULL AND r.products IS NOT NULL
    AND (r.substrates <> r.products OR EXISTS { ()-[:CATALYSES]->(r) })
RETURN r.id, r.substrates, r.products, coalesce(r.reversible, false),
    coalesce(r.compartments, []), coalesce(r.subsystem, ''),
    [(g:Gene)-[c:CATALYSES]->(r) WHERE g.id IS NOT NULL | [g.id, coalesce(c.share, 1.0)]]
ORDER BY r.id
"""
_METABOLITES = """
MATCH (:Reaction)-[r:CONSUMES|PRODUCES|REFLECTS]-(m:Metabolite)
WHERE r.compound IS NOT NULL AND m.id IS NOT NULL
RETURN DISTINCT r.compound AS compound, m.id AS id, coalesce(r.form, '') AS form, r.rank AS rank
ORDER BY compound, form DESC, rank, id
"""
_GENE = """
MATCH (g:Gene) WHERE g.id = $text OR $text IN g.aliases OR g.ncbi_id = $text
RETURN g.id, EXISTS { (g)-[:CATALYSES]->() } ORDER BY g.id <> $text, g.id LIMIT 1
"""


def read_reactions(graph: Graph) -> Reactions:
    """Empty if none are loaded. A transport without a gene says nothing, and is left out."""
    if not graph.read("MATCH (r:Reaction) RETURN count(r)")[0][0]:  # spares the server two plans
        return Reactions()
    reactions = [
        Reaction(
            one, tuple(left), tuple(right), two_way, tuple(places), subsystem, dict(sorted(by))
        )
        for one, left, right, two_way, places, subsystem, by in graph.read(_REACTIONS)
    ]
    metabolites: dict[str, dict[str, str]] = {}
    for compound, metabolite, form, _ in graph.read(_METABOLITES):
        metabolites.setdefault(compound, {})[metabolite] = form
    return Reactions(reactions, metabolites)


def find_gene(graph: Graph, text: str) -> tuple[str, bool] | None:
    """By symbol, former symbol or NCBI id: the gene's id, and whether it has a reaction."""
    records = graph.read(_GENE, text=text.strip().upper())
    return (records[0][0], records[0][1]) if records else None


def enzyme_genes(graph: Graph) -> list[str]:
    query = "MATCH (g:Gene) WHERE EXISTS { (g)-[:CATALYSES]->() } RETURN g.id ORDER BY g.id"
    return [gene for (gene,) in graph.read(query)]
