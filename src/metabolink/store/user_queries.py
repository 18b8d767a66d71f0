"""Runs a user's own Cypher and turns the answer into plain values."""

from __future__ import annotations

import math
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import neo4j
from neo4j import exceptions
from neo4j import graph as entities

from metabolink.errors import DatabaseError, InputError, NotReadyError
from metabolink.graph.connection import Graph
from metabolink.graph.writer import writing
from metabolink.notes import note
from metabolink.store.edits import describe_edits
from metabolink.store.sources import consistent_read
from metabolink.wording import call, option

Answer = tuple[list[str], list[list[Any]]]

_OUTCOME_UNKNOWN = (
    "The query may or may not have been applied. Look at the graph before you run it again."
)
_PROPERTIES = (
    f"Properties that models read count from the next {call('train')}. Names, synonyms and ids "
    "are looked up in the loaded files: to change those, edit the file and ingest it."
)


def run_query(graph: Graph, query: str, parameters: Mapping[str, Any], write: bool) -> Answer:
    if not write:
        return consistent_read(graph, lambda: _run(graph, query, parameters, neo4j.READ_ACCESS))
    with writing(graph):
        try:
            answer = _run(graph, query, parameters, neo4j.WRITE_ACCESS)
        except (DatabaseError, KeyboardInterrupt) as error:
            # Unlike metabolink's own writes, the user's may not be safe to repeat.
            cause = str(error).partition("\n")[0] or "Interrupted."
            raise DatabaseError(f"{cause}\n{_OUTCOME_UNKNOWN}") from error
        with suppress(DatabaseError, NotReadyError):  # the write is done, whatever happens here
            for message in consistent_read(graph, lambda: describe_edits(graph)):
                note(message)
    return answer


def _run(graph: Graph, query: str, parameters: Mapping[str, Any], access: str) -> Answer:
    # One attempt: nobody knows whether the user's statement may be repeated.
    tag = uuid.uuid4().hex
    with graph.session(access) as session:
        try:
            result = session.run(neo4j.Query(query, metadata={"tag": tag}), dict(parameters))
            columns, records = list(result.keys()), list(result)
            changes = result.consume().counters
        except KeyboardInterrupt:
            _terminate(graph, tag)  # or else closing the session would wait for the answer
            raise
        except exceptions.ClientError as error:
            if access == neo4j.READ_ACCESS and any(
                word in str(error.code) for word in ("AccessMode", "Forbidden")
            ):
                raise InputError(
                    f"This query writes. Add {option('write', True)} if that is meant."
                ) from error
            raise InputError(f"Cypher: {str(error.message).splitlines()[0]}") from error
    if counts := {k: v for k, v in vars(changes).items() if v and not k.startswith("_")}:
        note(", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in counts.items()))
    if changes.properties_set:
        note(_PROPERTIES)
    return columns, [[_plain(value) for value in record] for record in records]


def _terminate(graph: Graph, tag: str) -> None:
    find = "SHOW TRANSACTIONS YIELD transactionId, metaData WHERE metaData.tag = $tag"
    with graph.session() as session:
        if running := session.run(find, tag=tag).value():
            session.run("TERMINATE TRANSACTIONS $running", running=running).consume()


def _plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no such numbers
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, entities.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(part for step in steps for part in step)])
    if isinstance(value, entities.Relationship):
        return {"type": value.type} | {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    return f"{len(value):,} bytes" if isinstance(value, bytes) else str(value)
