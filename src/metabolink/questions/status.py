"""What a database holds: sources, rows not placed, disease mappings, edits and runs."""

from __future__ import annotations

import shlex
from collections import Counter
from typing import Any

from metabolink.errors import NotReadyError
from metabolink.graph.connection import Graph
from metabolink.store.edits import describe_edits, name_of
from metabolink.store.runs import Run, stored_runs
from metabolink.store.schema import SLOTS
from metabolink.store.source_tables import Store
from metabolink.store.sources import (
    Source,
    has_newer_linking,
    has_newer_reader,
    require_finished,
    stored_sources,
)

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
RETURN d.name, CASE WHEN r IS NOT NULL THEN coalesce(toStringOrNull(r.method), 'Cypher') END,
    t.id, t.name, d.omim_id, other.id, other.name ORDER BY d.id
"""


def sources(graph: Graph) -> list[Row]:
    return [
        {"kind": "source", "name": name, "state": source["state"]}
        | {column: source.get(column) for column in _SOURCE_COLUMNS}
        | {"unplaced": source["unplaced"], "left_out": "; ".join(source["left_out"]) or None}
        | {"detail": _upgrade_step(source)}
        for name, source in stored_sources(graph).items()
    ]


def _upgrade_step(source: Source) -> str | None:
    if has_newer_reader(source):
        name = [] if source["id"] in SLOTS else ["--name", source["id"]]
        options = ", with its options as before" if source.get("read_with") else ""
        command = shlex.join(["metabolink", "ingest", source["file"], *name])
        return f"Its reader was mended. Load it again{options}: {command}"
    if has_newer_linking(source) and (source.get("task") or source["unplaced"]):
        return "Names are matched better now. The next ingest, of any file, applies that."
    return None


def edits(graph: Graph) -> list[Row]:
    """A load that is under way differs from its tables too, and is no edit."""
    try:
        require_finished(graph)
    except NotReadyError:
        return []
    return [{"kind": "edit", "name": "Cypher", "detail": text} for text in describe_edits(graph)]


def own_targets(graph: Graph, source: str) -> list[str]:
    """The diseases and drugs that only this source has, and whose term each one shares."""
    query = f"""
        MATCH (t:Disease|Drug) WHERE t.sources = [$source]
        RETURN {name_of("t")},
            [(t)-[:MAPS_TO]->()<-[:MAPS_TO]-(other) | {name_of("other")}] AS alike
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
    changed, detail = run.changed_sources(graph), None
    if changed:
        detail = f"{', '.join(changed)} changed. Run: {run.command}"
    elif run.outdated:
        detail = f"From another version: fitted again when first needed, or by: {run.command}"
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
        "detail": detail,
    }


SECTIONS = {
    "sources": sources,
    "unplaced": unplaced,
    "mappings": mappings,
    "edits": edits,
    "runs": runs,
}
