"""An entity with what surrounds it: read for an export, or as a query that Browser draws."""

import re

from neo4j import Record

from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import task_of
from metabolink.store.drawing import literal
from metabolink.store.runs import stored_runs
from metabolink.store.schema import NODES

KNOWN_DRAWN, PREDICTED_DRAWN, TERM_LINKS_DRAWN = 12, 5, 40

_KEY = "coalesce(labels({0})[0], '') + ':' + coalesce(toStringOrNull({0}.id), elementId({0}))"
_OF_MODEL = "(type(r) <> 'PREDICTED' OR $model IS NULL OR r.model = $model)"


def nodes_with_edges(
    graph: Graph, centre: tuple[str, str] | None, model: str | None
) -> list[Record]:
    """Each node's key, properties and outgoing edges, around a (label, id) or in the whole graph.

    A key is `Label:id`. An edge is the key of its end, its type and its properties.
    """
    if centre:
        match = f"MATCH (c:{centre[0]} {{id: $id}}) "
        match += f"UNWIND [c] + [(c)-[r]-(n) WHERE {_OF_MODEL} | n] AS a WITH DISTINCT c, a"
        edges = f"[(a)-[r]->(c) WHERE {_OF_MODEL} | [c, r]] + "
        edges += f"CASE a WHEN c THEN [(c)-[r]->(b) WHERE {_OF_MODEL} | [b, r]] ELSE [] END"
    else:
        match, edges = f"MATCH (a:{'|'.join(NODES)})", f"[(a)-[r]->(b) WHERE {_OF_MODEL} | [b, r]]"
    query = f"""
        {match} RETURN {_KEY.format("a")} AS key, a {{.*, type: labels(a)[0]}},
            [e IN {edges} | [{_KEY.format("e[0]")}, type(e[1]), properties(e[1])]]
        ORDER BY key
    """
    return graph.read(query, id=centre and centre[1], model=model)


def drawing_query(graph: Graph, label: str, entity: str) -> str:
    """The entity with some of its known links and the latest run's best new ones."""
    start = f"MATCH (n:{label} {{id: {_literal_for_url(entity)}}})"
    if label == "DiseaseTerm":
        return (
            f"{start}\nOPTIONAL MATCH path = (n)-[:IS_A|IMPLICATED_IN]-()\n"
            f"RETURN n, path LIMIT {TERM_LINKS_DRAWN}"
        )
    model = next((run.model for run in stored_runs(graph) if run.task == task_of(label).name), "")
    return (
        f"{start} RETURN n,\n"
        "COLLECT { MATCH p = (n)-[:ASSOCIATED_WITH]-()\n"
        f"  RETURN p LIMIT {KNOWN_DRAWN} }} AS known,\n"
        f"COLLECT {{ MATCH p = (n)-[r:PREDICTED {{model: {literal(model)}}}]-()\n"
        f"  RETURN p ORDER BY r.score DESC LIMIT {PREDICTED_DRAWN} }} AS predicted"
    )


def _literal_for_url(text: str) -> str:
    """Browser would cut or decode a link's query at a literal & # % or +."""
    parts = re.split(r"([&#%+])", text)
    return " || ".join(
        f"'\\u{ord(part):04x}'" if position % 2 else literal(part)
        for position, part in enumerate(parts)
    )
