"""The three changes that a user can make to the sources: ingest, forget and correct."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from metabolink.errors import InputError
from metabolink.formats.stream import MB
from metabolink.graph.connection import Address, Graph
from metabolink.graph.server import LocalServer
from metabolink.graph.whole_graph import create_graph, import_graph
from metabolink.graph.writer import Statement, Writer, ensure_schema, writing
from metabolink.ingest.guard import refuse_large_removal
from metabolink.ingest.linking import link
from metabolink.ingest.migration import keep_tables_as_given
from metabolink.ingest.plan import Load
from metabolink.ingest.second_process import SecondProcess, second_process
from metabolink.ingest.sources import SOURCES, read
from metabolink.notes import note
from metabolink.store.edits import NAMES_SHOWN, describe_edits
from metabolink.store.schema import LINKS, NODES, given
from metabolink.store.source_tables import LINKING, USER, Store
from metabolink.store.sources import (
    FINISH_CHANGE,
    LINK_TABLES,
    LINKING_VERSION,
    RECORD_FORMAT,
    RECORD_SOURCES,
    SET_ASIDE_OWN_PROPERTIES,
    Source,
    has_newer_linking,
    has_newer_reader,
    stored_sources,
)
from metabolink.store.sync import (
    BOOKKEEPING_IDS,
    SEARCH_INDEX,
    await_indexes,
    constraints,
    synchronise,
    whole_graph,
)
from metabolink.store.tables import Tables
from metabolink.wording import call, counted, first_few

WORTH_IMPORTING = 100_000  # fewer rows are written in the time that the importer takes to start
MOST_IN_ONE_STATEMENT = 16 * MB  # of tables; the smallest heap has room for them
LARGEST_WITHOUT_BAR = 32 * MB  # a file that the second process reads shows no progress


def ingest(
    graph: Graph, loads: list[Load], replace: bool, already_read: dict[Load, Tables]
) -> dict[str, str]:
    """Every file is read and checked before anything is written. Returns each slot's outcome.

    With `replace`, an unchanged file is written afresh if the graph was edited through Cypher.
    """
    with writing(graph) as writer:
        store, before = _migrated(graph), stored_sources(graph)
        outcomes = {load.slot: _outcome(load, before.get(load.slot)) for load in loads}
        fresh = [load for load in loads if outcomes[load.slot] in ("loaded", "updated")]
        contents = already_read or read_all(fresh)
        for load in fresh:
            # What a mended reader drops from the same file is no slip of the user's.
            if not replace and not _same_file(load, before.get(load.slot)):
                refuse_large_removal(store, load, contents[load])
        unchanged = [slot for slot, outcome in outcomes.items() if outcome == "unchanged"]
        if replace and unchanged and not store.was_cut_off and describe_edits(graph):
            outcomes |= dict.fromkeys(unchanged, "restored")
            for part in store.parts():
                if part.owner in (*unchanged, LINKING) and part.name in (*NODES, *LINKS):
                    store.rewrite(part)
        staged = _stage(store, {load: contents[load] for load in fresh})
        _commit(writer, store, before | staged)
        relinked = _changed_owners(store).intersection(unchanged)
        outcomes |= {slot: "updated" for slot in relinked if has_newer_linking(before[slot])}
        for message in describe_edits(graph):
            note(message)
    return outcomes


def create(server: LocalServer, contents: dict[Load, Tables]) -> bool:
    """Make a new local database from these files. False if another command made it first."""
    with server.making() as start:
        if start:
            fill(server, start, contents)
    return start is not None


def fill(server: LocalServer, start: Callable[[], Address], contents: dict[Load, Tables]) -> None:
    """Call it within `LocalServer.making`. No one sees the steps, so any order will do."""
    store = Store(None)
    sources = _stage(store, contents)
    link(store)
    rows = sum(part.rows for part in store.parts())
    offline = rows >= WORTH_IMPORTING or store.staged_bytes() > MOST_IN_ONE_STATEMENT
    with ExitStack() as stack:
        beside = stack.enter_context(ThreadPoolExecutor(1))
        encoding = beside.submit(store.encode)
        if offline:
            import_graph(server, *whole_graph(store))
        graph = stack.enter_context(closing(Graph(start())))
        encoding.result()
        ensure_schema(graph, SEARCH_INDEX | BOOKKEEPING_IDS)
        # A server that has just started is slow to plan, so both cores get statements.
        steps = [beside.submit(ensure_schema, graph, constraints())]
        with writing(graph) as writer:
            if not offline:
                steps.append(beside.submit(create_graph, writer, *whole_graph(store)))
            store.mark_written()
            ready = {slot: source | {"state": "ready"} for slot, source in sources.items()}
            store.save(writer, [_recording(store, ready)])
            for step in steps:
                step.result()
        await_indexes(graph)


def forget(graph: Graph, slot: str) -> None:
    with changing(graph) as (store, sources):
        slot = slot if slot in sources else {s.lower(): s for s in sources}.get(slot.lower(), slot)
        if slot not in sources:
            raise InputError(
                f"No source is called '{slot}'. Loaded: {', '.join(sources) or 'none'}."
            )
        # `_user` is listed as the source of what `link` says. `map` only shares its owner.
        parts = {part.name: part for part in store.given_by(slot)}
        corrections = parts.pop("correction_rows", None)
        store.stage(parts.values(), {}, None)
        sources[slot]["state"] = "forgetting"
    if slot == USER:
        pairs = counted(sources[slot]["records"], "pair")
        note(f"Took back what you said of {pairs} with `link`, rejections too.")
    if corrections:
        undo = call("map", "DISEASE", undo=True)
        note(f"Kept {counted(corrections.rows, 'correction')} by `map`. To take one back: {undo}")


@contextmanager
def changing(graph: Graph) -> Iterator[tuple[Store, dict[str, Source]]]:
    """Commit what the caller stages in the store, and changes in the sources."""
    with writing(graph) as writer:
        store, sources = _migrated(graph), stored_sources(graph)
        yield store, sources
        _commit(writer, store, sources)


def _migrated(graph: Graph) -> Store:
    store = Store(graph)
    keep_tables_as_given(store)
    return store


def _outcome(load: Load, source: Source | None) -> str:
    if source is None or source["state"] == "forgetting":
        return "loaded"
    if not _same_file(load, source) or has_newer_reader(source):
        return "updated"
    return "unchanged" if source["state"] == "ready" else "finished"


def _same_file(load: Load, source: Source | None) -> bool:
    stored = source and (source["checksum"], source.get("read_with"))
    return stored == (load.checksum, load.read_with)


def read_all(loads: list[Load]) -> dict[Load, Tables]:
    if len(loads) == 1:  # in this thread, where Ctrl-C stops it at once
        return {loads[0]: _read(loads[0])}
    pool = ThreadPoolExecutor(2)
    try:
        with second_process(sum(map(_size_if_small, loads))) as second:
            # HMDB takes as long as the rest together, so it must not start last.
            order = sorted(loads, key=lambda load: load.kind != "hmdb")
            reading = {load: pool.submit(_read, load, second) for load in order}
            return {load: reading[load].result() for load in loads}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _read(load: Load, second: SecondProcess | None = None) -> Tables:
    _ = load.checksum  # taken first: a file saved again meanwhile must count as changed next time
    arguments, content = (load.path, load.kind, load.options), None
    if second and _size_if_small(load):
        content = second.call(f"Reading {load.path.name}", read, *arguments)
    return content or read(*arguments)


def _size_if_small(load: Load) -> int:
    size = load.path.stat().st_size if isinstance(load.path, Path) else 0
    return size if size <= LARGEST_WITHOUT_BAR else 0


def _stage(store: Store, contents: dict[Load, Tables]) -> dict[str, Source]:
    for load, content in contents.items():
        tables = {(load.slot, given(name)): rows for name, rows in content.tables.items()}
        store.stage(store.given_by(load.slot), tables, None)
    return {load.slot: _describe(load, content) for load, content in contents.items()}


def _describe(load: Load, content: Tables) -> Source:
    filled = {name for name, rows in content.tables.items() if len(rows)}
    source = SOURCES[load.kind]
    tasks = (task for task, names in LINK_TABLES.items() if filled & set(names))
    return {
        "id": load.slot,
        "name": load.slot,
        "file": load.path.name,
        "release": content.release,
        "checksum": load.checksum,
        "read_with": load.read_with,
        "reader_version": source.version,
        "linking_version": LINKING_VERSION,
        "licence": source.licence,
        "task": next(tasks, source.task),
        "records": content.records,
        "left_out": [f"{count:,} {why}" for why, count in sorted((+content.left_out).items())],
        "notes": content.notes,
        "state": "loading",
    }


def _commit(writer: Writer, store: Store, sources: dict[str, Source]) -> None:
    before = stored_sources(writer.graph)
    relink = any(map(has_newer_linking, before.values()))
    if not (relink or store.unfinished() or any(s["state"] != "ready" for s in sources.values())):
        return
    if store.was_cut_off and not store.staged():
        note("Finishing a change that was cut off.")
    link(store, everything=relink)
    changed = _changed_owners(store)
    for slot, source in sources.items():
        source["linking_version"] = LINKING_VERSION
        if (old := before.get(slot)) and old["checksum"] == source["checksum"]:
            # Runs know a source by its checksum, and that stays when only the code was mended.
            mended = source["reader_version"] > old["reader_version"] or has_newer_linking(old)
            revision = f"{source['reader_version']}.{LINKING_VERSION}"
            source["revision"] = revision if mended and slot in changed else old.get("revision")
    _apply(writer, store, sources)


def _changed_owners(store: Store) -> set[str]:
    """The sources whose nodes or relationships this change alters."""
    return {owner for owner, name in store.staged() if name in NODES or name in LINKS}


def _apply(writer: Writer, store: Store, sources: dict[str, Source]) -> None:
    """Store the tables, then change the graph. Cut off in between, any later commit finishes."""
    ensure_schema(writer.graph, constraints())
    store.save(writer, [_recording(store, sources), SET_ASIDE_OWN_PROPERTIES, RECORD_FORMAT])
    if (restored := synchronise(writer, store)) and not store.was_cut_off:
        listing = first_few(restored, NAMES_SHOWN)
        note(f"Deleted through Cypher, and put back because this load needs it: {listing}.")
    store.finish(writer, FINISH_CHANGE)


def _recording(store: Store, sources: dict[str, Source]) -> Statement:
    rows = [source | _counts(store, slot) for slot, source in sources.items()]
    return RECORD_SOURCES, {"rows": rows}


def _counts(store: Store, slot: str) -> dict[str, Any]:
    rows = {part.name: part.rows for part in store.parts() if part.owner == slot}
    return {
        "nodes": sum(rows.get(name, 0) for name in NODES),
        "relationships": sum(rows.get(name, 0) for name in LINKS),
        "links": sum(rows.get(names[0], 0) for names in LINK_TABLES.values()),
        "tasks": [task for task, names in LINK_TABLES.items() if names[0] in rows],
        "unplaced": rows.get("unplaced_rows", 0),
    }
