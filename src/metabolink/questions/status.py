"""What a database holds: sources, rows not placed, disease mappings, edits and runs."""

from __future__ import annotations

from collections import Counter

from metabolink.errors import InputError, NotReadyError
from metabolink.graph.connection import Graph
from metabolink.store.edits import describe_edits
from metabolink.store.mappings import term_mappings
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
from metabolink.store.support import Row
from metabolink.wording import command_line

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
        name = None if source["id"] in SLOTS else source["id"]
        options = ", with its options as before" if source.get("read_with") else ""
        command = command_line("ingest", source["file"], name=name)
        why = "to get its links' directions" if source.get("task") else "as its reader was mended"
        return f"Load it again{options}, {why}: {command}"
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
    records = term_mappings(graph)
    methods = Counter(record.method or "unmapped" for record in records)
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
        {"kind": "disagreement", "name": one.disease, "term_id": one.term_id, "term": one.term}
        | {"detail": f"OMIM {one.omim_id} is {one.omim_term} ({one.omim_term_id})"}
        for one in records
        if one.omim_term_id
    ]
    unmapped = [{"kind": "unmapped", "name": one.disease} for one in records if not one.method]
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


def status(graph: Graph, section: str | None) -> list[Row]:
    """It answers even while a load is unfinished, and shows that."""
    if section is not None and section not in SECTIONS:
        raise InputError(f"No section is called '{section}': {', '.join(SECTIONS)}.")
    wanted = [SECTIONS[section]] if section else list(SECTIONS.values())
    return graph.consistent_read(lambda: [row for rows_of in wanted for row in rows_of(graph)])
