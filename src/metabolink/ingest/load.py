"""The three changes that a user can make to the sources: ingest, forget and correct."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from metabolink.errors import InputError
from metabolink.graph.connection import Address, Graph
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import Writer, ensure_schema, writing
from metabolink.ingest.catalogue import CATALOGUE
from metabolink.ingest.guard import refuse_large_removal
from metabolink.ingest.linking import link
from metabolink.ingest.plan import Load
from metabolink.ingest.readers import read
from metabolink.ingest.schema import LINKS, NODES
from metabolink.ingest.sources import LINK_TABLES, Source, stored_sources
from metabolink.ingest.store import USER, Store
from metabolink.ingest.sync import (
    CONSTRAINTS,
    SEARCH_INDEX,
    import_whole,
    synchronise,
    worth_importing,
)
from metabolink.ingest.tables import Tables, table
from metabolink.progress import note


def ingest(
    graph: Graph, loads: list[Load], replace: bool, already_read: dict[Load, Tables]
) -> dict[str, str]:
    """Every file is read and checked before anything is written. Returns each slot's outcome."""
    with writing(graph) as writer:
        sources = stored_sources(graph)
        outcomes = {load.slot: _outcome(load, sources.get(load.slot)) for load in loads}
        fresh = [load for load in loads if outcomes[load.slot] in ("loaded", "updated")]
        contents = already_read or read_all(fresh)
        write(writer, {load: contents[load] for load in fresh}, replace)
    return outcomes


def write(writer: Writer, contents: dict[Load, Tables], replace: bool) -> None:
    store, sources = Store(writer.graph), stored_sources(writer.graph)
    if not replace:
        for load, content in contents.items():
            refuse_large_removal(store, load, content)
    _commit(writer, store, sources | _stage(store, contents))


def create(server: LocalServer, contents: dict[Load, Tables]) -> bool:
    """Make a new local database from these files. False if another command made it first."""
    store = Store(None)
    sources = _stage(store, contents)
    link(store)
    offline = worth_importing(store)

    def fill() -> None:
        if offline:
            import_whole(server, store)

    def finish(address: Address) -> None:
        with closing(Graph(address)) as graph, writing(graph) as writer:
            if offline:  # the index can fill while the rest is saved
                ensure_schema(graph, SEARCH_INDEX)
            _apply(writer, store, sources)

    return server.create(fill, finish)


def forget(graph: Graph, slot: str) -> None:
    with writing(graph) as writer:
        store, sources = Store(graph), stored_sources(graph)
        slot = slot if slot in sources else {s.lower(): s for s in sources}.get(slot.lower(), slot)
        if slot not in sources:
            raise InputError(
                f"No source is called '{slot}'. Loaded: {', '.join(sources) or 'none'}."
            )
        store.stage(store.given_by(slot), {}, None)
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


def read_all(loads: list[Load]) -> dict[Load, Tables]:
    if len(loads) == 1:  # in this thread, where Ctrl-C stops it at once
        return {loads[0]: _read(loads[0])}
    pool = ThreadPoolExecutor(2)
    try:
        return dict(zip(loads, pool.map(_read, loads), strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _read(load: Load) -> Tables:
    _ = load.checksum  # taken first: a file saved again meanwhile must count as changed next time
    return read(load.path, load.kind, load.options)


def _stage(store: Store, contents: dict[Load, Tables]) -> dict[str, Source]:
    for load, content in contents.items():
        tables = {(load.slot, name): rows for name, rows in content.tables.items()}
        store.stage(store.given_by(load.slot), tables, None)
    return {load.slot: _describe(load, content) for load, content in contents.items()}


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
        "notes": content.notes,
        "state": "loading",
    }


def _commit(writer: Writer, store: Store, sources: dict[str, Source]) -> None:
    if not store.unfinished() and all(source["state"] == "ready" for source in sources.values()):
        return
    if store.unfinished() and not store.staged_names():
        note("Finishing a change that was cut off.")
    link(store)
    _apply(writer, store, sources)


def _apply(writer: Writer, store: Store, sources: dict[str, Source]) -> None:
    """Store the tables, then change the graph. Cut off in between, any later commit finishes."""
    ensure_schema(writer.graph, CONSTRAINTS)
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
