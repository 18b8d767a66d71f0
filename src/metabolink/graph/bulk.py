"""Arrow tables to batched Cypher.

Each statement finds its nodes by label and `id`. Element ids would be quicker, but Neo4j
guarantees them only within one transaction.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from metabolink.graph.jobs import Job
from metabolink.graph.writer import Statement

NODES_PER_BATCH = 5_000
LINKS_PER_BATCH = 80_000
DELETED_NODES_PER_BATCH = 1_000
DELETED_LINKS_PER_BATCH = 10_000

_SIDES = ("start", "end")
_DELETE_LINKS = """MATCH (a)-[r]->(b)
WHERE type(r) = $type AND all(key IN keys($shared) WHERE r[key] = $shared[key]) DELETE r
"""


@dataclass(frozen=True)
class LinkKind:
    """Its names come from the schema, never from a user: they are written into Cypher."""

    start: str
    type: str
    end: str


def put_nodes(label: str, nodes: pa.Table) -> Job:
    """Set each column as a property; a null removes it. Other properties are left alone."""
    query = f"UNWIND $rows AS row MERGE (n:{label} {{id: row.id}}) SET n += row"
    return Job(nodes, NODES_PER_BATCH, partial(_row_statement, query))


def delete_nodes(label: str, ids: pa.Array) -> Job:
    query = f"UNWIND $rows AS row MATCH (n:{label} {{id: row.id}}) DETACH DELETE n"
    return Job(pa.table({"id": ids}), DELETED_NODES_PER_BATCH, partial(_row_statement, query))


def create_links(kind: LinkKind, links: pa.Table, shared: dict[str, Any]) -> Job:
    """Columns beside `start` and `end` become properties, as do the `shared` values.

    Their names are the schema's, and are written into Cypher.
    """
    values = {key: f"$shared.{key}" for key in shared}
    for key in links.column_names:
        if key not in _SIDES:
            values[key] = f"$own_{key}[$at_{key}[i]]" if _is_text(links[key]) else f"$own_{key}[i]"
    action = f"CREATE (a)-[r:{kind.type}]->(b)"
    if values:  # in one clause, which the server applies at once
        action += " SET " + ", ".join(f"r.{key} = {value}" for key, value in values.items())
    return _link_job(kind, links, LINKS_PER_BATCH, action, shared)


def delete_links(kind: LinkKind, pairs: pa.Table, shared: dict[str, Any]) -> Job:
    return _link_job(kind, pairs, DELETED_LINKS_PER_BATCH, _DELETE_LINKS, shared)


def _row_statement(query: str, batch: pa.Table) -> Statement:
    return query, {"rows": batch.to_pylist()}


def _link_job(
    kind: LinkKind, links: pa.Table, batch_rows: int, action: str, shared: dict[str, Any]
) -> Job:
    # A batch's nodes are fetched once, and then addressed by position. A user may have deleted one.
    query = f"""
        WITH COLLECT {{
            UNWIND $own_start AS id OPTIONAL MATCH (n:{kind.start} {{id: id}}) RETURN n
        }} AS starts, COLLECT {{
            UNWIND $own_end AS id OPTIONAL MATCH (n:{kind.end} {{id: id}}) RETURN n
        }} AS ends
        UNWIND range(0, size($at_start) - 1) AS i
        WITH i, starts[$at_start[i]] AS a, ends[$at_end[i]] AS b
        WHERE a IS NOT NULL AND b IS NOT NULL
        {action}
    """

    def statement(batch: pa.Table) -> Statement:
        values: dict[str, Any] = {"type": kind.type, "shared": shared}
        for key, column in zip(batch.column_names, batch.columns, strict=True):
            if _is_text(column):  # each distinct text is sent once, and the server keeps one copy
                encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
                column, values[f"at_{key}"] = encoded.dictionary, encoded.indices.to_pylist()
            values[f"own_{key}"] = column.to_pylist()
        return query, values

    return Job(_grouped(links, batch_rows), batch_rows, statement)


def _is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _grouped(links: pa.Table, batch_rows: int) -> pa.Table:
    """Ordered by the side whose batches touch fewer nodes, as a node costs several links' worth."""
    if len(links) <= batch_rows:
        return links
    codes = [links[side].combine_chunks().dictionary_encode().indices.to_numpy() for side in _SIDES]

    def nodes_touched(order: Any) -> int:
        batches = np.split(order, range(batch_rows, len(links), batch_rows))
        counts = [np.count_nonzero(np.bincount(side[rows])) for rows in batches for side in codes]
        return int(np.sum(counts))

    return links.take(min((np.argsort(side, kind="stable") for side in codes), key=nodes_touched))
