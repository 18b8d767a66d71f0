"""The three changes that a user can make to the sources: ingest, forget and correct."""

from __future__ import annotations

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graph.writer import Writer, ensure_schema, writing
from metabolink.ingest.catalogue import CATALOGUE
from metabolink.ingest.linking import link
from metabolink.ingest.plan import Load
from metabolink.ingest.readers import read
from metabolink.ingest.schema import LINKS, NODES, SCHEMAS, SLOTS
from metabolink.ingest.sources import LINK_TABLES, Source, stored_sources
from metabolink.ingest.store import USER, Part, Store
from metabolink.ingest.sync import CONSTRAINTS, row_keys, synchronise
from metabolink.ingest.tables import Tables, table
from metabolink.progress import note

MOST_REMOVED = 0.2


def ingest(graph: Graph, loads: list[Load], replace: bool) -> dict[str, str]:
    """Every file is read and checked before anything is written. Returns each slot's outcome."""
    with writing(graph) as writer:
        sources = stored_sources(graph)
        outcomes = {load.slot: _outcome(load, sources.get(load.slot)) for load in loads}
        fresh = [load for load in loads if outcomes[load.slot] in ("loaded", "updated")]
        write(writer, dict(zip(fresh, _read_all(fresh), strict=True)), replace)
    return outcomes


def write(writer: Writer, contents: dict[Load, Tables], replace: bool) -> None:
    store, sources = Store(writer.graph), stored_sources(writer.graph)
    for load, content in contents.items():
        if not replace:
            _refuse_large_removal(store, load, content)
        tables = {(load.slot, name): rows for name, rows in content.tables.items()}
        store.stage(_given_by(store, load.slot), tables, None)
        sources[load.slot] = _describe(load, content)
    _commit(writer, store, sources)


def forget(graph: Graph, slot: str) -> None:
    with writing(graph) as writer:
        store, sources = Store(graph), stored_sources(graph)
        slot = slot if slot in sources else {s.lower(): s for s in sources}.get(slot.lower(), slot)
        if slot not in sources:
            raise InputError(
                f"No source is called '{slot}'. Loaded: {', '.join(sources) or 'none'}."
            )
        store.stage(_given_by(store, slot), {}, None)
        sources[slot]["state"] = "forgetting"
        _commit(writer, store, sources)


def correct(graph: Graph, disease_id: str, term_id: str | None) -> None:
    """Map a disease to this term, or to none, whatever is loaded later."""
    with writing(graph) as writer:
        store = Store(graph)
        earlier = zip(*store.table(USER, "correction_rows").to_pydict().values(), strict=True)
        terms = dict(sorted((dict(earlier) | {disease_id: term_id}).items()))
        rows = table(
            "correction_rows", {"disease_id": list(terms), "term_id": list(terms.values())}
        )
        store.stage([], {(USER, "correction_rows"): rows}, None)
        _commit(writer, store, stored_sources(graph))


def _outcome(load: Load, source: Source | None) -> str:
    if source is None or source["state"] == "forgetting":
        return "loaded"
    if (source["checksum"], source.get("read_with")) != (load.checksum, load.read_with):
        return "updated"
    return "unchanged" if source["state"] == "ready" else "finished"


def _read_all(loads: list[Load]) -> list[Tables]:
    if len(loads) == 1:  # in this thread, where Ctrl-C stops it at once
        return [read(loads[0].path, loads[0].kind, loads[0].options)]
    pool = ThreadPoolExecutor(2)
    try:
        return list(pool.map(lambda load: read(load.path, load.kind, load.options), loads))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _given_by(store: Store, slot: str) -> list[Part]:
    return [part for part in store.parts() if part.owner == slot and part.step is None]


def _refuse_large_removal(store: Store, load: Load, content: Tables) -> None:
    """A subset loaded over the whole, such as HMDB's serum file, is more often a slip."""
    held: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for part in _given_by(store, load.slot):
        if part.name in NODES:
            if load.slot not in SLOTS:  # a user's records are the rows
                continue
            group, identity = "records", ["id"]
        elif part.name in LINKS:
            group = "known links" if "ASSOCIATED_WITH" in part.name else "links"
            identity = ["start", "end"]
        else:
            details = ("line", "pubmed_ids")
            group, identity = "links", [c for c in SCHEMAS[part.name].names if c not in details]
        old = store.table(load.slot, part.name).select(identity)
        new = content.tables.get(part.name, SCHEMAS[part.name].empty_table()).select(identity)
        held[group] += len(old)
        if not old.equals(new):
            removed[group] += pc.is_in(row_keys(old), row_keys(new)).combine_chunks().false_count
    if any(removed[group] > MOST_REMOVED * held[group] for group in held):
        counts = ", ".join(f"{removed[g]:,} of {held[g]:,} {g}" for g in sorted(+removed))
        raise InputError(
            f"{load.path} would remove {counts} from '{load.slot}'. Nothing was changed.\n"
            "Add --replace if that is meant, or load its links beside them with --name NAME."
        )


def _describe(load: Load, content: Tables) -> Source:
    filled = {name for name, rows in content.tables.items() if len(rows)}
    return {
        "id": load.slot,
        "name": load.slot,
        "file": load.path.name,
        "release": content.release,
        "checksum": load.checksum,
        "read_with": load.read_with,
        "licence": getattr(CATALOGUE.get(load.kind.removesuffix("-links")), "licence", None),
        "task": next((task for task, names in LINK_TABLES.items() if filled & set(names)), None),
        "records": content.records,
        "left_out": [f"{count:,} {why}" for why, count in sorted((+content.left_out).items())],
        "state": "loading",
    }


def _commit(writer: Writer, store: Store, sources: dict[str, Source]) -> None:
    """Store the tables, then change the graph. Cut off in between, any later commit finishes."""
    if not store.unfinished() and all(source["state"] == "ready" for source in sources.values()):
        return
    if store.unfinished() and not store.staged_names():
        note("Finishing a change that was cut off.")
    ensure_schema(writer.graph, CONSTRAINTS)
    link(store)
    rows = [source | _counts(store, slot) for slot, source in sources.items()]
    describe = "UNWIND $rows AS row MERGE (s:Source {id: row.id}) SET s = row"
    store.save(writer, [(describe, {"rows": rows})])
    synchronise(writer, store)
    remove = "MATCH (s:Source {state: 'forgetting'}) DETACH DELETE s"
    store.finish(writer, [(remove, {}), ("MATCH (s:Source) SET s.state = 'ready'", {})])


def _counts(store: Store, slot: str) -> dict[str, Any]:
    rows = {part.name: part.rows for part in store.parts() if part.owner == slot}
    return {
        "nodes": sum(rows.get(name, 0) for name in NODES),
        "relationships": sum(rows.get(name, 0) for name in LINKS),
        "links": sum(rows.get(names[0], 0) for names in LINK_TABLES.values()),
        "unplaced": rows.get("unplaced_rows", 0),
    }
