"""One entity's properties and known links, and how many links each entity has."""

from __future__ import annotations

from typing import Any

from metabolink.graph.connection import Graph
from metabolink.store.edits import has_id, name_of

# For each label, the relationships that count as its known links.
_KNOWN = {
    "Disease": "ASSOCIATED_WITH|MARKER_OF|IMPLICATED_IN",
    "DiseaseTerm": "IMPLICATED_IN",
    "Metabolite": "ASSOCIATED_WITH|MEASURES|INTERACTS_WITH",
    "Gene": "IMPLICATED_IN|CATALYSES|INTERACTS_WITH",
    "Drug": "ASSOCIATED_WITH",
    "Measure": "ASSOCIATED_WITH|MEASURES",
}
_OTHER_LABELS = [*_KNOWN, "Marker", "Reaction"]


def properties(graph: Graph, label: str, entity_id: str) -> dict[str, Any]:
    """A disease also gets its term's definition and its twins. Empty if the node is gone."""
    query = f"""
        MATCH (n:{label} {{id: $id}})
        RETURN properties(n), head([(n)-[:MAPS_TO]->(term) | term.definition]),
            COLLECT {{ MATCH (twin:Disease) WHERE n:Disease AND twin <> n AND {has_id("twin")}
                AND coalesce(twin.twin_of, twin.id) = coalesce(n.twin_of, n.id)
                RETURN {{id: twin.id, name: {name_of("twin")}}} }}
    """
    for own, definition, twins in graph.read(query, id=entity_id):
        return {"definition": definition, **own, "twins": twins}
    return {}


def known_links(graph: Graph, label: str, entity_id: str) -> list[list[Any]]:
    """Label, id, name, source, direction, up_in, down_in and frequency, for each link and source.

    Genes that CTD only infers for a disease are left out.
    """
    query = f"""
        MATCH (:{label} {{id: $id}})-[r:{_KNOWN[label]}]-(other:{"|".join(_OTHER_LABELS)})
        WHERE {has_id("other")} AND (r.inference_score IS NULL OR r.direct_evidence IS NOT NULL)
        RETURN collect([
            [label IN labels(other) WHERE label IN $labels][0], other.id,
            coalesce(toStringOrNull(other.equation), {name_of("other")}),
            coalesce(toStringOrNull(r.source), CASE WHEN r:ASSOCIATED_WITH THEN 'Cypher' END),
            toStringOrNull(r.direction), toStringList([] + r.up_in), toStringList([] + r.down_in),
            toFloatOrNull(r.frequency)
        ])
    """
    [(links,)] = graph.read(query, id=entity_id, labels=_OTHER_LABELS)
    return list(links)


def link_counts(graph: Graph, label: str) -> dict[str, int]:
    """By id, for those that have any. A gene's are its diseases and reactions."""
    types = "IMPLICATED_IN|CATALYSES" if label == "Gene" else "ASSOCIATED_WITH|MARKER_OF"
    query = f"""
        MATCH (n:{label})-[:{types}]-(other:!DiseaseTerm)
        WITH n, count(DISTINCT other) AS links RETURN collect([n.id, links])
    """
    return dict(graph.read(query)[0][0])


def mapped_terms(graph: Graph) -> set[str]:
    return set(graph.read("MATCH (:Disease)-[:MAPS_TO]->(t) RETURN collect(DISTINCT t.id)")[0][0])
