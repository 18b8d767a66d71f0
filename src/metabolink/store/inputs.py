"""Which sources and links each task reads, and whether they have changed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence

from metabolink.errors import LOAD_FIRST, InputError, NotReadyError
from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import TASKS, task_named
from metabolink.store.edits import has_id, link_surplus
from metabolink.store.schema import needs
from metabolink.store.source_tables import USER
from metabolink.store.sources import Source, stored_sources
from metabolink.wording import call

# Whether the link `r` counts. Unless sources are `$chosen`, so does one made through Cypher.
IS_CHOSEN = "($chosen IS NULL OR r.source IN $chosen)"
MOST_COMPARED = 100_000  # past so many links, an edit shows only in their count

_MAPPINGS = """
MATCH (d:Disease) WHERE any(source IN d.sources WHERE source IN $sources) WITH d ORDER BY d.id
RETURN collect([d.id, d.omim_id, [(d)-[:MAPS_TO]->(t) | t.id]])
"""


def link_sources(graph: Graph, task: str, chosen: Sequence[str] | None) -> list[str]:
    """The sources whose links are used: those chosen, or all that have some."""
    task_named(task)
    available = _with_links(stored_sources(graph), task)
    if not available:
        raise NotReadyError(f"There are no {task} links in this database.\n{LOAD_FIRST}")
    for name in chosen or ():
        if name not in available:
            raise InputError(
                f"No {task} links are called '{name}'. Loaded: {', '.join(available)}."
            )
    return sorted(set(chosen or available))


def tasks_with_links(graph: Graph, chosen: Sequence[str] | None = None) -> list[str]:
    sources = stored_sources(graph)
    available = {task: _with_links(sources, task) for task in TASKS}
    tasks = [t for t, names in available.items() if set(names) & set(chosen or names)]
    known = sorted(name for names in available.values() for name in names)
    if not known:
        raise NotReadyError(
            f"None of this database's rows could be placed. See: {call('status', 'unplaced')}"
            if any(source.get("task") for source in sources.values())
            else f"There are no links in this database.\n{LOAD_FIRST}"
        )
    if unknown := sorted(set(chosen or ()) - set(known)):
        raise InputError(f"No links are called '{unknown[0]}'. Loaded: {', '.join(known)}.")
    return tasks


def sources_read(graph: Graph, task: str, links: Sequence[str] | None) -> dict[str, Source]:
    sources = stored_sources(graph)
    names = {name for group in needs(task).values() for name in group}
    names.add(USER)  # who may have rejected or signed any source's links
    names.update(links or _with_links(sources, task))
    return {name: source for name, source in sources.items() if name in names}


def input_stamps(graph: Graph, task: str, links: Sequence[str] | None) -> list[str]:
    """These change whenever a source or a correction that the task reads, or misses, does."""
    read = sources_read(graph, task, links)
    stamps = [
        f"{name}: {source['checksum']} {source.get('read_with', '')}".strip()
        + (f" revision {source['revision']}" if "revision" in source else "")
        for name, source in read.items()
    ]
    if TASKS[task].annotated:
        query = "MATCH (p:_Part {name: 'correction_rows', current: true}) RETURN p.blob"
        stamps += [f"corrections: {digest}" for (digest,) in graph.read(query)]
        # Another table can give one of these diseases a MeSH or OMIM id.
        [(mappings,)] = graph.read(_MAPPINGS, sources=list(links or _with_links(read, task)))
        stamps.append(f"mappings: {_digest(mappings)}")
    return stamps


def edit_stamps(graph: Graph, task: str) -> list[str]:
    """These change when Cypher adds or deletes relationships that the task reads."""
    surplus = link_surplus(graph)
    return [f"{kind}: {surplus[kind]:+}" for kind in TASKS[task].relationships if kind in surplus]


def link_checksum(graph: Graph, task: str, chosen: Sequence[str] | None) -> int:
    """It changes when a known link is moved. It is 0 if there are too many to visit quickly.

    The server adds up a hash of each link's two internal node ids, and so reads no node.
    """
    target = TASKS[task].target_label
    query = f"""
        WITH COUNT {{ (:{target})<-[:ASSOCIATED_WITH]-() }} AS count
        WHERE count <= $most
        MATCH (t:{target})<-[r:ASSOCIATED_WITH]-(m) WHERE {IS_CHOSEN}
        WITH (id(m) * $spread + id(t)) % $prime AS pair RETURN sum(pair * pair % $prime)
    """
    values = {"most": MOST_COMPARED, "spread": 1_000_003, "prime": 2**31 - 1}
    return int(graph.read(query, values, chosen=list(chosen or ()) or None)[0][0])


def link_digest(graph: Graph, task: str, chosen: Sequence[str] | None) -> str:
    """Slower than the checksum, but the same in a copy of the graph, whose internal ids differ."""
    return digest_of_links(known_links(graph, task, chosen))


def digest_of_links(by_target: dict[str, list[str]]) -> str:
    return _digest(sorted((target, sorted(set(rows))) for target, rows in by_target.items()))


def known_links(
    graph: Graph, task: str, chosen: Sequence[str] | None, excluded: Sequence[str] = ()
) -> dict[str, list[str]]:
    """For each target that has links in the chosen sources (default: any), their other ends."""
    query = f"""
        MATCH (t:{TASKS[task].target_label}) WHERE {has_id("t")} AND NOT t.id IN $excluded
        RETURN t.id, [(t)<-[r:ASSOCIATED_WITH]-(m:{TASKS[task].row_label})
            WHERE {IS_CHOSEN} AND {has_id("m")} | m.id]
    """
    records = graph.read(query, chosen=list(chosen or ()) or None, excluded=list(excluded))
    return {target: rows for target, rows in records if rows}


def missing_sources(graph: Graph, task: str) -> list[str]:
    loaded = stored_sources(graph)
    groups = needs(task).items()
    return [
        f"{what} ({' or '.join(group)})"
        for what, group in groups
        if loaded.keys().isdisjoint(group)
    ]


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()


def _with_links(sources: dict[str, Source], task: str) -> list[str]:
    return [
        name
        for name, s in sources.items()
        if s["links"] and task in s.get("tasks", [s.get("task")])
    ]
