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
_CREATE_LINKS = "CREATE (a)-[r:$($type)]->(b)"
_SET_PROPERTIES = " SET r = $shared FOREACH (key IN $keys | SET r[key] = $own[key][i])"
_DELETE_LINKS = """MATCH (a)-[r]->(b)
WHERE type(r) = $type AND all(key IN keys($shared) WHERE r[key] = $shared[key]) DELETE r
"""


@dataclass(frozen=True)
class LinkKind:
    """Labels come from the schema, never from a user: they are written into Cypher."""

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
    """Columns beside `start` and `end` become properties, as do the `shared` values."""
    action = _CREATE_LINKS + (_SET_PROPERTIES if shared or links.num_columns > 2 else "")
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
            UNWIND $start_ids AS id OPTIONAL MATCH (n:{kind.start} {{id: id}}) RETURN n
        }} AS starts, COLLECT {{
            UNWIND $end_ids AS id OPTIONAL MATCH (n:{kind.end} {{id: id}}) RETURN n
        }} AS ends
        UNWIND range(0, size($start) - 1) AS i
        WITH i, starts[$start[i]] AS a, ends[$end[i]] AS b WHERE a IS NOT NULL AND b IS NOT NULL
        {action}
    """
    keys = [name for name in links.column_names if name not in _SIDES]

    def statement(batch: pa.Table) -> Statement:
        own = {key: batch[key].to_pylist() for key in keys}
        values = {"type": kind.type, "shared": shared, "keys": keys, "own": own}
        for side in _SIDES:
            encoded = batch[side].combine_chunks().dictionary_encode()
            values[f"{side}_ids"] = encoded.dictionary.to_pylist()
            values[side] = encoded.indices.to_numpy().tolist()
        return query, values

    return Job(_grouped(links, batch_rows), batch_rows, statement)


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
