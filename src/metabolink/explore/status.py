"""What a database holds: sources, rows not placed, disease mappings and runs."""

from __future__ import annotations

from collections import Counter
from typing import Any

from metabolink.graph.connection import Graph
from metabolink.graphml.runs import Run, stored_runs
from metabolink.ingest.sources import stored_sources
from metabolink.ingest.store import Store

Row = dict[str, Any]

_SOURCE_COLUMNS = (
    "release",
    "file",
    "checksum",
    "records",
    "nodes",
    "relationships",
    "links",
    "task",
)
_MAPPINGS = """
MATCH (d:Disease) OPTIONAL MATCH (d)-[r:MAPS_TO]->(t)
OPTIONAL MATCH (other:DiseaseTerm {id: r.omim_term_id})
RETURN d.name, r.method, t.id, t.name, d.omim_id, other.id, other.name ORDER BY d.id
"""


def sources(graph: Graph) -> list[Row]:
    return [
        {"kind": "source", "name": name, "state": source["state"]}
        | {column: source.get(column) for column in _SOURCE_COLUMNS}
        | {"unplaced": source["unplaced"], "left_out": "; ".join(source["left_out"]) or None}
        for name, source in stored_sources(graph).items()
    ]


def own_targets(graph: Graph, source: str) -> list[str]:
    """The diseases and drugs that only this source has, and whose term each one shares."""
    query = """
        MATCH (t:Disease|Drug) WHERE t.sources = [$source]
        RETURN t.name, [(t)-[:MAPS_TO]->()<-[:MAPS_TO]-(other) | other.name] AS alike
        ORDER BY size(alike) DESC, t.id
    """
    return [
        f"{name} (on the same term as {min(alike)})" if alike else name
        for name, alike in graph.read(query, source=source)
    ]


def unplaced(graph: Graph) -> list[Row]:
    store = Store(graph)
    return [
        {"kind": "unplaced", "name": row["value"], "source": owner}
        | {"line": row["line"], "detail": row["reason"]}
        for owner in store.owners("unplaced_rows")
        for row in store.table(owner, "unplaced_rows").to_pylist()
    ]


def mappings(graph: Graph) -> list[Row]:
    """Coverage by method, then each disagreement, then each disease without a term."""
    records = graph.read(_MAPPINGS)
    methods = Counter(record[1] or "unmapped" for record in records)
    coverage = [
        {
            "kind": "coverage",
            "name": method,
            "diseases": count,
            "share": round(count / len(records), 3),
        }
        for method, count in methods.most_common()
    ]
    disagreements = [
        {"kind": "disagreement", "name": name, "term_id": term_id, "term": term}
        | {"detail": f"OMIM {omim} is {other} ({other_id})"}
        for name, _, term_id, term, omim, other_id, other in records
        if other_id
    ]
    unmapped = [{"kind": "unmapped", "name": name} for name, method, *_ in records if not method]
    return [*coverage, *disagreements, *unmapped]


def runs(graph: Graph) -> list[Row]:
    return [run_row(graph, run) for run in stored_runs(graph)]


def run_row(graph: Graph, run: Run) -> Row:
    changed = run.changed_sources(graph)
    return {
        "kind": "run",
        "name": run.id,
        "task": run.task,
        "model": run.model,
        "state": "stale" if changed else "current",
        "source": ", ".join(run.links),
        "links": run.known_links,
        "predicted": run.predicted_links,
        "trained_at": run.trained_at,
        "detail": f"{', '.join(changed)} changed. Run: {run.command}" if changed else None,
    }


SECTIONS = {"sources": sources, "unplaced": unplaced, "mappings": mappings, "runs": runs}
