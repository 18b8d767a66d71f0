"""Arrow tables to batched Cypher, and a scheduler that runs batches side by side."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graph.writer import LANES, Statement, Writer
from metabolink.progress import progress

NODES_PER_BATCH = 5_000
LINKS_PER_BATCH = 25_000


@dataclass(frozen=True)
class LinkKind:
    """Labels and types come from the schema, never from a user: they are written into Cypher."""

    start: str
    type: str
    end: str


@dataclass
class Job:
    """Statements that lock only nodes with these labels."""

    labels: set[str]
    rows: int
    statements: Iterable[Statement]


def put_nodes(label: str, nodes: pa.Table, all_new: bool) -> Job:
    """Set each column as a property; a null removes it. Other properties are left alone."""
    if all_new:
        query = f"UNWIND $rows AS row CREATE (n:{label}) SET n = row"
        nodes = nodes.select([c for c in nodes.column_names if nodes[c].null_count < len(nodes)])
    else:
        query = f"UNWIND $rows AS row MERGE (n:{label} {{id: row.id}}) SET n += row"
    batches = ((query, {"rows": part.to_pylist()}) for part in _slices(nodes, NODES_PER_BATCH))
    return Job({label}, len(nodes), batches)


def delete_nodes(label: str, ids: pa.Array) -> Job:
    query = f"UNWIND $rows AS id MATCH (n:{label} {{id: id}}) DETACH DELETE n"
    batches = ((query, {"rows": part.to_pylist()}) for part in _slices(ids, NODES_PER_BATCH // 5))
    return Job({label}, len(ids), batches)


def create_links(kind: LinkKind, links: pa.Table, shared: dict[str, Any]) -> Job:
    """Columns beside `start` and `end` become properties, as do the `shared` values."""
    own = [c for c in links.column_names if c not in ("start", "end")]
    properties = [f"{key}: $shared.{key}" for key in shared] + [f"{c}: ${c}[i]" for c in own]
    # End nodes are looked up once a batch and then addressed by position.
    query = f"""
        WITH COLLECT {{
            UNWIND $end_ids AS id OPTIONAL MATCH (b:{kind.end} {{id: id}}) RETURN b
        }} AS nodes
        UNWIND $groups AS group MATCH (a:{kind.start} {{id: group[0]}})
        FOREACH (i IN range(group[1], group[2] - 1) | FOREACH (b IN [nodes[$ends[i]]] |
            CREATE (a)-[:{kind.type} {{{", ".join(properties)}}}]->(b)))
    """
    batches = ((query, batch | {"shared": shared}) for batch in _grouped(links))
    return Job({kind.start, kind.end}, len(links), batches)


def delete_links(kind: LinkKind, pairs: pa.Table, shared: dict[str, Any]) -> Job:
    properties = ", ".join(f"{key}: $shared.{key}" for key in shared)
    query = f"""
        UNWIND $groups AS group
        WITH group[0] AS start, [i IN $ends[group[1]..group[2]] | $end_ids[i]] AS ends
        MATCH (:{kind.start} {{id: start}})-[r:{kind.type} {{{properties}}}]->(b)
        WHERE b:{kind.end} AND b.id + '' IN ends DELETE r
    """  # `+ ''` keeps the planner from walking every link of each end node instead
    batches = ((query, batch | {"shared": shared}) for batch in _grouped(pairs))
    return Job({kind.start, kind.end}, len(pairs), batches)


def _slices(rows: Any, size: int) -> Iterator[Any]:
    return (rows.slice(start, size) for start in range(0, len(rows), size))


def _grouped(links: pa.Table) -> Iterator[dict[str, Any]]:
    """Batches of parallel columns; `groups` holds each start id with its range of rows."""
    starts = links["start"].combine_chunks().dictionary_encode()
    for part in _slices(links.take(pc.sort_indices(starts.indices)), LINKS_PER_BATCH):
        runs = pc.run_end_encode(part["start"].combine_chunks())
        bounds = np.r_[0, runs.run_ends].tolist()
        ends = part["end"].combine_chunks().dictionary_encode()
        yield part.drop_columns(["start", "end"]).to_pydict() | {
            "groups": list(zip(runs.values.to_pylist(), bounds, bounds[1:], strict=False)),
            "end_ids": ends.dictionary.to_pylist(),
            "ends": ends.indices.to_numpy().tolist(),
            "rows": len(part),
        }


def run_jobs(writer: Writer, description: str, jobs: list[Job]) -> None:
    """Largest first. Jobs that share a label never overlap, so they cannot deadlock."""
    waiting = sorted((job for job in jobs if job.rows), key=lambda job: -job.rows)
    if not waiting:
        return
    busy: set[str] = set()
    turn = threading.Condition()
    stop = threading.Event()

    def claim() -> Job | None:
        with turn:
            while waiting and not stop.is_set():
                for position, job in enumerate(waiting):
                    if not job.labels & busy:
                        busy.update(job.labels)
                        return waiting.pop(position)
                turn.wait(0.2)
        return None

    def work(lane: int) -> None:
        try:
            while job := claim():
                for query, parameters in job.statements:
                    if stop.is_set():
                        return
                    writer.transact([(query, parameters)], lane)
                    rows = parameters["rows"]
                    advance(rows if isinstance(rows, int) else len(rows))
                with turn:
                    busy.difference_update(job.labels)
                    turn.notify_all()
        except BaseException:
            stop.set()
            raise

    total = sum(job.rows for job in waiting)
    with progress(description, total) as advance, ThreadPoolExecutor(LANES) as pool:
        try:
            list(pool.map(work, range(LANES)))
        finally:
            stop.set()  # on Ctrl-C, the lanes end after their present batch
