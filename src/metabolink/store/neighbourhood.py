"""An entity with what surrounds it: read for an export, or as a query that Browser draws."""

from collections.abc import Sequence

from neo4j import Record

from metabolink.graph.connection import Graph
from metabolink.store.drawing import literal
from metabolink.store.links import predicted_link_rows
from metabolink.store.runs import Run
from metabolink.store.schema import NODES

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


def is_stored(graph: Graph, run: Run, metabolite: str, target: str) -> bool:
    """Whether the pair has a PREDICTED link of this run, which Browser can draw."""
    return bool(predicted_link_rows(graph, run, run.top, metabolite=metabolite, target=target))


def known_neighbours(graph: Graph, label: str, entity: str) -> int:
    query = f"MATCH (:{label} {{id: $id}})-[:{_known_types(label)}]-(x) RETURN count(DISTINCT x)"
    return int(graph.read(query, id=entity)[0][0])


def star_query(
    label: str, entity: str, known: int, model: str, other_label: str, predicted: Sequence[str]
) -> str:
    """Draws the entity with one arrow for each neighbour.

    The neighbours are the `predicted` ids, and the `known` ones that most sources agree on.
    A prediction that the model's run did not store has no arrow.
    """
    return f"""\
MATCH (n:{label} {{id: {literal(entity)}}})
WITH n, [{", ".join(map(literal, predicted))}] AS best
RETURN n, COLLECT {{
  MATCH (x:{other_label}) WHERE x.id IN best
  OPTIONAL MATCH p = (n)-[:PREDICTED {{model: {literal(model)}}}]-(x) RETURN coalesce(p, x)
}} AS predicted, COLLECT {{
  MATCH p = (n)-[r:{_known_types(label)}]-(x) WHERE NOT coalesce(x.id, '') IN best
  WITH x, p ORDER BY r.direction, r.source WITH x, collect(p) AS sources
  RETURN sources[0] ORDER BY size(sources) DESC, x.name LIMIT {known}
}} AS known"""


def _known_types(label: str) -> str:
    return "IS_A|IMPLICATED_IN" if label == "DiseaseTerm" else "ASSOCIATED_WITH"
