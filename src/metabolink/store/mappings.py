"""Which vocabulary term each disease is mapped to, and which diseases are one."""

from collections.abc import Sequence
from typing import NamedTuple

from metabolink.graph.connection import Graph
from metabolink.names.twins import Identity, Twins, find_twins
from metabolink.store.edits import has_id, is_named_by_a_source, name_of

_SAME_TERM = f"""
[(d)-[:MAPS_TO]->()<-[:MAPS_TO]-(other) WHERE EXISTS {{ (other)<-[:ASSOCIATED_WITH]-() }}
    | {name_of("other")}]
"""
# Of thousands of diseases, only the few that share an OMIM id, a concept or a term are fetched.
# A catalogue's diseases are distinct by their ids, whichever terms they share.
_POSSIBLE_TWINS = f"""
CALL () {{
    MATCH (d:Disease) WHERE d.omim_id IS NOT NULL
    WITH toStringOrNull(d.omim_id) AS key, collect(d) AS sharing WHERE size(sharing) > 1
    UNWIND sharing AS d RETURN d
    UNION
    MATCH (later:Disease) WHERE later.twin_of IS NOT NULL
    OPTIONAL MATCH (first:Disease {{id: later.twin_of}})
    UNWIND [first, later] AS d RETURN d
    UNION
    MATCH (d:Disease)-[:MAPS_TO]->(term)
    WITH term, collect(d) AS sharing WHERE size(sharing) > 1
    UNWIND sharing AS d WITH d WHERE {is_named_by_a_source("d")} RETURN d
}}
WITH d WHERE {has_id("d")}
RETURN collect([d.id, toStringOrNull(d.omim_id),
    head([(d)-[:MAPS_TO]->(t) WHERE {is_named_by_a_source("d")} | toStringOrNull(t.id)]),
    head([(d)-[r:MAPS_TO]->() | toStringOrNull(r.method)]),
    'hmdb' IN [] + coalesce(d.sources, []), toStringOrNull(d.twin_of), toStringOrNull(d.mondo_id)])
"""


class TermMapping(NamedTuple):
    disease: str
    method: str | None  # none without a term
    term_id: str | None
    term: str | None
    omim_id: str | None
    omim_term_id: str | None  # the term of the OMIM id, if that is another
    omim_term: str | None


def term_mappings(graph: Graph) -> list[TermMapping]:
    """Without HPO's own diseases, thousands of which are too rare to have a term."""
    query = f"""
        MATCH (d:Disease) WHERE {is_named_by_a_source("d")} OPTIONAL MATCH (d)-[r:MAPS_TO]->(t)
        OPTIONAL MATCH (other:DiseaseTerm {{id: r.omim_term_id}})
        RETURN d.name,
            CASE WHEN r IS NOT NULL THEN coalesce(toStringOrNull(r.method), 'Cypher') END,
            t.id, t.name, d.omim_id, other.id, other.name ORDER BY d.id
    """
    return [TermMapping(*record) for record in graph.read(query)]


def twins_in_graph(graph: Graph) -> Twins:
    def read() -> Twins:
        [(records,)] = graph.read(_POSSIBLE_TWINS)
        return find_twins([Identity(*record) for record in records])

    return graph.until_next_commit("twins", read)


def terms_of(graph: Graph, diseases: list[str]) -> list[dict[str, str | None]]:
    query = """
        UNWIND $diseases AS id MATCH (d:Disease {id: id}) OPTIONAL MATCH (d)-[:MAPS_TO]->(t)
        RETURN d.name AS disease, t.id AS term_id, t.name AS term
    """
    return [record.data() for record in graph.read(query, diseases=diseases)]


def diseases_of_gene(graph: Graph, symbol: str) -> list[str]:
    """A former symbol counts unless another gene has it now."""
    query = """
        MATCH (g:Gene)
        WHERE g.id = $symbol OR ($symbol IN g.aliases AND NOT EXISTS { (:Gene {id: $symbol}) })
        MATCH (g)-[:IMPLICATED_IN]->(d:Disease) WHERE d.sources IS NOT NULL RETURN DISTINCT d.id
    """
    return [disease for (disease,) in graph.read(query, symbol=symbol)]


def diseases_on_term(graph: Graph, term: str, methods: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each one's id, name and method. A mapping made by none of `methods` is the user's own."""
    query = f"""
        MATCH (d:Disease)-[r:MAPS_TO]->(:DiseaseTerm {{id: $term}}) WHERE {has_id("d")}
        RETURN d.id, {name_of("d")}, CASE WHEN r.method IN $methods THEN r.method ELSE 'user' END
        ORDER BY d.id
    """
    return [tuple(record) for record in graph.read(query, term=term, methods=list(methods))]


def with_links(graph: Graph, diseases: Sequence[str]) -> set[str]:
    query = """
        UNWIND $diseases AS id MATCH (d:Disease {id: id})
        WHERE EXISTS { (d)<-[:ASSOCIATED_WITH|MARKER_OF]-() } RETURN id
    """
    return {disease for (disease,) in graph.read(query, diseases=list(diseases))}


def others_on_same_term(graph: Graph, disease: str) -> list[str]:
    query = f"MATCH (d:Disease {{id: $id}}) UNWIND {_SAME_TERM} AS name RETURN name ORDER BY name"
    return [name for (name,) in graph.read(query, id=disease)]


def targets_only_in(graph: Graph, source: str) -> list[tuple[str, list[str]]]:
    """The diseases and drugs that only this source has, each with the others on its term."""
    query = f"""
        MATCH (d:Disease|Drug) WHERE d.sources = [$source]
        RETURN {name_of("d")}, {_SAME_TERM} AS others ORDER BY size(others) DESC, d.id
    """
    return [tuple(record) for record in graph.read(query, source=source)]
