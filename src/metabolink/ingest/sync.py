"""Makes the graph match the store, by writing only what differs.

It compares with every version that the graph may hold a part of, so the same code does a first
load, an update, a removal and the rest of a load that was cut off.
"""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graph import bulk
from metabolink.graph.writer import Writer, ensure_schema, unique_ids
from metabolink.ingest.schema import LINKS, NODES, SHARED_TYPES
from metabolink.ingest.store import Key, Store

CONSTRAINTS = unique_ids(*NODES, "Source", "Run", "_Blob")
SEARCH_INDEX = {
    "names": "CREATE FULLTEXT INDEX names IF NOT EXISTS "
    "FOR (n:Metabolite|Disease|DiseaseTerm|Drug|Measure) ON EACH [n.name, n.synonyms]"
}
PAIR = ["start", "end"]


def synchronise(writer: Writer, store: Store) -> None:
    keys = store.unfinished()
    nodes = [
        _node_jobs(store, label, [key for key in keys if key[1] == label])
        for label in NODES
        if any(name == label for _, name in keys)
    ]
    links = [_link_jobs(store, key) for key in keys if key[1] in LINKS]
    bulk.run_jobs(writer, "Writing nodes", [put for put, _ in nodes])
    # Filling an index in one go is quicker than updating it node by node.
    ensure_schema(writer.graph, SEARCH_INDEX)
    bulk.run_jobs(writer, "Removing relationships", [delete for _, delete in links], lanes=1)
    bulk.run_jobs(writer, "Writing relationships", [create for create, _ in links])
    bulk.run_jobs(writer, "Removing nodes", [delete for _, delete in nodes], lanes=1)
    writer.graph.read("CALL db.awaitIndexes(3600)")


def _node_jobs(store: Store, label: str, keys: list[Key]) -> tuple[bulk.Job, bulk.Job]:
    changed = [
        rows["id"]
        for key in keys
        for rows in _differing([store.table(*key), *store.earlier_versions(key)])
    ]
    ids = pc.unique(_joined(changed))
    nodes = store.nodes(label, ids=ids)
    gone = ids.filter(pc.invert(pc.is_in(ids, nodes["id"])))
    [(present,)] = store.graph.read(f"MATCH (n:{label}) RETURN count(n)")
    return bulk.put_nodes(label, nodes, all_new=not present), bulk.delete_nodes(label, gone)


def _link_jobs(store: Store, key: Key) -> tuple[bulk.Job, bulk.Job]:
    owner, name = key
    kind = bulk.LinkKind(*name.split("-"))
    shared = {"source": owner} if kind.type in SHARED_TYPES else {}
    current = store.table(*key)
    added, *outdated = _differing([current, *store.earlier_versions(key)])
    stale = pa.concat_tables(outdated).select(PAIR).group_by(PAIR, use_threads=False).aggregate([])
    if len(stale) and current.num_columns > len(PAIR):
        # Deleting goes by pair, and so takes a pair's unchanged relationships with it.
        again = current.filter(pc.is_in(row_keys(current.select(PAIR)), row_keys(stale)))
        others = added.filter(pc.invert(pc.is_in(row_keys(added.select(PAIR)), row_keys(stale))))
        added = pa.concat_tables([again, others])
    return bulk.create_links(kind, added, shared), bulk.delete_links(kind, stale, shared)


def _differing(versions: list[pa.Table]) -> list[pa.Table]:
    """Of each version, the rows that some other version lacks."""
    if not all(map(len, versions)):
        return versions
    keys = [row_keys(version) for version in versions]
    common = [
        reduce(pc.and_, (pc.is_in(own, other) for other in keys if other is not own))
        for own in keys
    ]
    return [v.filter(pc.invert(same)) for v, same in zip(versions, common, strict=True)]


def row_keys(rows: pa.Table) -> pa.ChunkedArray:
    """Each row as one string, since Arrow compares no lists. Ids hold no control characters."""
    columns = [
        (pc.binary_join(c, "\x1e") if pa.types.is_list(c.type) else c).cast(pa.string())
        for c in rows.columns
    ]
    return pc.binary_join_element_wise(*columns, "\x1f", null_handling="replace")


def _joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
