"""One entity's properties and known links, and how many links each entity has."""

from __future__ import annotations

from typing import Any, NamedTuple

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


class LinksAlike(NamedTuple):
    """Links that differ only in their other end. A disease's 20,000 make a few dozen of these."""

    label: str
    ids: list[str]
    names: list[str]
    source: str | None
    direction: str | None
    up_in: list[str] | None
    down_in: list[str] | None
    frequency: float | None


def properties(graph: Graph, label: str, entity_id: str) -> dict[str, Any]:
    """Empty if the node is gone.

    A disease also gets its twins and, if it has no definition, its term's with the term's name.
    """
    twins = f"""COLLECT {{
        MATCH (twin:Disease) WHERE coalesce(twin.twin_of, twin.id) = first AND twin <> n
            AND {has_id("twin")}
        RETURN {{id: twin.id, name: {name_of("twin")}}} }}"""
    query = f"""
        MATCH (n:{label} {{id: $id}}) WITH n, coalesce(n.twin_of, n.id) AS first
        RETURN properties(n), {twins if label == "Disease" else "[]"},
            head([(n)-[:MAPS_TO]->(t) WHERE n.definition IS NULL | t {{term: t.name, .definition}}])
    """
    for own, others, term in graph.read(query, id=entity_id):
        return {"definition": None, **(term or {}), **own, "twins": others}
    return {}


def known_links(graph: Graph, label: str, entity_id: str) -> list[LinksAlike]:
    """Genes that CTD only infers for a disease are left out."""
    query = f"""
        MATCH (:{label} {{id: $id}})-[r:{_KNOWN[label]}]-(other:{"|".join(_OTHER_LABELS)})
        WHERE {has_id("other")} AND (r.inference_score IS NULL OR r.direct_evidence IS NOT NULL)
        WITH labels(other) AS own, type(r) AS type, properties(r) AS r, collect(other) AS others
        RETURN [label IN own WHERE label IN $labels][0], [other IN others | other.id],
            [other IN others | coalesce(toStringOrNull(other.equation), {name_of("other")})],
            coalesce(toStringOrNull(r.source), CASE type WHEN 'ASSOCIATED_WITH' THEN 'Cypher' END),
            toStringOrNull(r.direction), toStringList([] + r.up_in), toStringList([] + r.down_in),
            toFloatOrNull(r.frequency)
    """
    return [LinksAlike(*row) for row in graph.read(query, id=entity_id, labels=_OTHER_LABELS)]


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
