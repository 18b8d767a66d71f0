"""Arrow tables to batched Cypher, and running the batches side by side."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from metabolink.graph.writer import LANES, Statement, Writer
from metabolink.progress import progress

NODES_PER_BATCH = 5_000
LINKS_PER_BATCH = 80_000


@dataclass(frozen=True)
class LinkKind:
    """Labels and types come from the schema, never from a user: they are written into Cypher."""

    start: str
    type: str
    end: str


@dataclass
class Job:
    rows: int
    statements: Iterator[Statement]


def put_nodes(label: str, nodes: pa.Table, all_new: bool) -> Job:
    """Set each column as a property; a null removes it. Other properties are left alone."""
    if all_new:
        query = f"UNWIND $rows AS row CREATE (n:{label}) SET n = row"
        nodes = nodes.select([c for c in nodes.column_names if nodes[c].null_count < len(nodes)])
    else:
        query = f"UNWIND $rows AS row MERGE (n:{label} {{id: row.id}}) SET n += row"
    batches = ((query, {"rows": part.to_pylist()}) for part in _slices(nodes, NODES_PER_BATCH))
    return Job(len(nodes), batches)


def delete_nodes(label: str, ids: pa.Array) -> Job:
    query = f"UNWIND $rows AS id MATCH (n:{label} {{id: id}}) DETACH DELETE n"
    batches = ((query, {"rows": part.to_pylist()}) for part in _slices(ids, NODES_PER_BATCH // 5))
    return Job(len(ids), batches)


def create_links(kind: LinkKind, links: pa.Table, shared: dict[str, Any]) -> Job:
    """Columns beside `start` and `end` become properties, as do the `shared` values."""
    own = [c for c in links.column_names if c not in ("start", "end")]
    properties = [f"{key}: $shared.{key}" for key in shared] + [f"{c}: ${c}[i]" for c in own]
    # Nodes are looked up once a batch and then addressed by position.
    query = f"""
        WITH COLLECT {{
            UNWIND $start_ids AS id OPTIONAL MATCH (n:{kind.start} {{id: id}}) RETURN n
        }} AS starts, COLLECT {{
            UNWIND $end_ids AS id OPTIONAL MATCH (n:{kind.end} {{id: id}}) RETURN n
        }} AS ends
        UNWIND range(0, $rows - 1) AS i
        WITH i, starts[$start[i]] AS a, ends[$end[i]] AS b
        CREATE (a)-[:{kind.type} {{{", ".join(properties)}}}]->(b)
    """
    batches = ((query, batch | {"shared": shared}) for batch in _compact_batches(links))
    return Job(len(links), batches)


def delete_links(kind: LinkKind, pairs: pa.Table, shared: dict[str, Any]) -> Job:
    properties = ", ".join(f"{key}: $shared.{key}" for key in shared)
    query = f"""
        UNWIND $rows AS row
        MATCH (a:{kind.start} {{id: row.start}}), (b:{kind.end} {{id: row.end}})
        CALL (a, b) {{ MATCH (a)-[r:{kind.type} {{{properties}}}]->(b) DELETE r }}
    """
    parts = _slices(pairs, NODES_PER_BATCH)
    return Job(len(pairs), ((query, {"rows": p.to_pylist(), "shared": shared}) for p in parts))


def _slices(rows: Any, size: int) -> Iterator[Any]:
    return (rows.slice(start, size) for start in range(0, len(rows), size))


def _compact_batches(links: pa.Table) -> Iterator[dict[str, Any]]:
    """Parallel columns. Touching a node costs several links' worth, so batches touch few."""
    if not len(links):
        return
    ids = {side: links[side].combine_chunks().dictionary_encode() for side in ("start", "end")}
    codes = {side: encoded.indices.to_numpy() for side, encoded in ids.items()}
    cuts = range(LINKS_PER_BATCH, len(links), LINKS_PER_BATCH)
    batches = min(
        (np.split(np.argsort(by, kind="stable"), cuts) for by in codes.values()),
        key=lambda split: sum(
            np.count_nonzero(np.bincount(side[rows])) for rows in split for side in codes.values()
        ),
    )
    properties = links.drop_columns(list(ids))
    for rows in batches:
        batch = {name: properties[name].take(rows).to_pylist() for name in properties.column_names}
        for side, encoded in ids.items():
            used, position = np.unique(codes[side][rows], return_inverse=True)
            batch[f"{side}_ids"] = encoded.dictionary.take(used).to_pylist()
            batch[side] = position.tolist()
        yield batch | {"rows": len(rows)}


def run_jobs(writer: Writer, description: str, jobs: list[Job], lanes: int = LANES) -> None:
    """Each batch is a transaction. Lanes start at opposite ends, to meet few of the same nodes."""
    waiting = deque(job for job in jobs if job.rows)
    if not waiting:
        return
    total = sum(job.rows for job in waiting)
    turn = threading.Lock()

    def next_batch(lane: int) -> Statement | None:
        end = -1 if lane % 2 else 0
        with turn:
            while waiting:
                if statement := next(waiting[end].statements, None):
                    return statement
                del waiting[end]
        return None

    def work(lane: int) -> None:
        while statement := next_batch(lane):
            writer.transact([statement], lane)
            rows = statement[1]["rows"]
            advance(rows if isinstance(rows, int) else len(rows))

    with progress(description, total) as advance, ThreadPoolExecutor(lanes) as pool:
        try:
            for finished in as_completed([pool.submit(work, lane) for lane in range(lanes)]):
                finished.result()
        finally:
            with turn:  # after an error or Ctrl-C, the lanes end with their present batch
                waiting.clear()
