"""Makes the graph match the store, by writing only what differs.

It compares with every version that the graph may hold a part of, so the same code does a first
load, an update, a removal and the rest of a load that was cut off.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graph import bulk
from metabolink.graph.bulk import LinkKind
from metabolink.graph.connection import Graph
from metabolink.graph.jobs import Job, run_jobs
from metabolink.graph.whole_graph import Links
from metabolink.graph.writer import Writer, ensure_schema, unique_ids
from metabolink.store.compare import among, differing
from metabolink.store.merges import carry_over
from metabolink.store.own_properties import put_back, set_aside
from metabolink.store.schema import LINKS, NODES, SHARED_TYPES
from metabolink.store.source_tables import Key, Store

SEARCH_INDEX = {
    "names": "CREATE FULLTEXT INDEX names IF NOT EXISTS "
    "FOR (n:Metabolite|Disease|DiseaseTerm|Drug|Measure) ON EACH [n.name, n.synonyms]"
}
BOOKKEEPING_IDS = unique_ids("Source", "Run", "_Blob", "_Control")
PAIR = ["start", "end"]

Ids = dict[str, pa.Array]  # by label


def constraints() -> dict[str, str]:
    return unique_ids(*NODES) | BOOKKEEPING_IDS


def synchronise(writer: Writer, store: Store) -> list[str]:
    """Returns the ids of the nodes that a user had deleted, and that this change needs.

    They are put back with all their relationships.
    """
    link_keys = [key for key in store.unfinished() if key[1] in LINKS]
    with ThreadPoolExecutor(2) as pool:
        changed = dict(zip(NODES, pool.map(partial(_changed_ids, store), NODES), strict=True))
        changes = dict(zip(link_keys, pool.map(partial(_changes, store), link_keys), strict=True))
    added = {key: rows for key, (rows, _) in changes.items()}
    deleted = _deleted_nodes(writer.graph, store, changed, added)
    for label, ids in deleted.items():
        changed[label] = pc.unique(pa.concat_arrays([changed[label], ids]))
    for key in ((part.owner, part.name) for part in store.parts() if part.name in LINKS):
        if deleted.keys() & _ends(key).values():
            current = store.table(*key)
            new = added.get(key, current.slice(0, 0))
            others = new.filter(pc.invert(_touching(key, new, deleted)))
            added[key] = pa.concat_tables(
                [others, current.filter(_touching(key, current, deleted))]
            )
    nodes = [_node_jobs(store, label, ids) for label, ids in changed.items() if len(ids)]
    removals = [bulk.delete_links(*_links(key, stale)) for key, (_, stale) in changes.items()]
    additions = [bulk.create_links(*_links(key, rows)) for key, rows in added.items()]
    run_jobs(writer, "Writing nodes", [put for put, _ in nodes])
    # Filling an index in one go is quicker than updating it node by node.
    ensure_schema(writer.graph, SEARCH_INDEX)
    has_set_aside = set_aside(writer, store, {key: stale for key, (_, stale) in changes.items()})
    # Deletions side by side would deadlock.
    run_jobs(writer, "Removing relationships", removals, lanes=1)
    run_jobs(writer, "Writing relationships", additions)
    carry_over(writer, store)
    run_jobs(writer, "Removing nodes", [delete for _, delete in nodes], lanes=1)
    put_back(writer, with_note=has_set_aside)
    await_indexes(writer.graph)
    return [one for ids in deleted.values() for one in ids.to_pylist()]


def await_indexes(graph: Graph) -> None:
    graph.read("CALL db.awaitIndexes(3600)")


def whole_graph(store: Store) -> tuple[dict[str, pa.Table], list[Links]]:
    """The nodes by label, and the relationships."""
    keys = [(part.owner, part.name) for part in store.parts() if part.name in LINKS]
    links = [_links(key, store.table(*key)) for key in keys]
    return {label: store.nodes(label) for label in NODES}, links


def _links(key: Key, rows: pa.Table) -> Links:
    owner, name = key
    kind = LinkKind(*name.split("-"))
    return kind, rows, {"source": owner} if kind.type in SHARED_TYPES else {}


def _changed_ids(store: Store, label: str) -> pa.Array:
    changed = [
        chunk
        for key in store.unfinished()
        if key[1] == label
        for rows in differing([store.table(*key), *store.earlier_versions(key)])
        for chunk in rows["id"].chunks
    ]
    return pc.unique(pa.chunked_array(changed, pa.string()))


def _node_jobs(store: Store, label: str, ids: pa.Array) -> tuple[Job, Job]:
    nodes = store.nodes(label, ids=ids)
    gone = ids.filter(pc.invert(pc.is_in(ids, nodes["id"])))
    return bulk.put_nodes(label, nodes), bulk.delete_nodes(label, gone)


def _changes(store: Store, key: Key) -> tuple[pa.Table, pa.Table]:
    """The relationships to create, and the pairs to delete before that."""
    current = store.table(*key)
    added, *outdated = differing([current, *store.earlier_versions(key)])
    stale = pa.concat_tables(outdated).select(PAIR).group_by(PAIR, use_threads=False).aggregate([])
    if len(stale) and current.num_columns > len(PAIR):
        # Deleting goes by pair, and so takes a pair's unchanged relationships with it.
        again = current.filter(among(current, stale))
        added = pa.concat_tables([again, added.filter(pc.invert(among(added, stale)))])
    return added, stale


def _ends(key: Key) -> dict[str, str]:
    """The label at the `start` and at the `end` of this table's relationships."""
    return dict(zip(PAIR, key[1].split("-")[::2], strict=True))


def _touching(key: Key, rows: pa.Table, nodes: Ids) -> pa.ChunkedArray:
    none = pa.array([], pa.string())
    return pc.or_(
        *(pc.is_in(rows[end], nodes.get(label, none)) for end, label in _ends(key).items())
    )


def _deleted_nodes(graph: Graph, store: Store, changed: Ids, added: dict[Key, pa.Table]) -> Ids:
    """Of the nodes that are about to be written or linked, those that the graph has lost."""
    needed = {label: [ids] for label, ids in changed.items()}
    for key, rows in added.items():
        for end, label in _ends(key).items():
            needed[label] += rows[end].chunks
    deleted = {}
    for label, chunks in needed.items():
        ids = pc.unique(pa.chunked_array(chunks, pa.string()))
        if len(ids) and len(held := ids.filter(pc.is_in(ids, store.earlier_ids(label)))):
            query = f"RETURN [id IN $ids WHERE NOT EXISTS {{ (:{label} {{id: id}}) }}]"
            [(absent,)] = graph.read(query, ids=held.to_pylist())
            if absent and len(kept := store.nodes(label, ids=pa.array(absent))):
                deleted[label] = kept["id"].combine_chunks()
    return deleted
