"""Makes the graph match the store, by writing only what differs.

It compares with every version that the graph may hold a part of, so the same code does a first
load, an update, a removal and the rest of a load that was cut off.
"""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graph.bulk import Bulk, LinkKind
from metabolink.graph.jobs import Job, run_jobs
from metabolink.graph.offline import Links, import_graph
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import Writer, ensure_schema, unique_ids
from metabolink.ingest.compare import among, differing
from metabolink.ingest.schema import LINKS, NODES, SHARED_TYPES
from metabolink.ingest.store import Key, Store

CONSTRAINTS = unique_ids(*NODES, "Source", "Run", "_Blob")
SEARCH_INDEX = {
    "names": "CREATE FULLTEXT INDEX names IF NOT EXISTS "
    "FOR (n:Metabolite|Disease|DiseaseTerm|Drug|Measure) ON EACH [n.name, n.synonyms]"
}
PAIR = ["start", "end"]
WORTH_IMPORTING = 300_000  # fewer rows are written in the time that the importer takes to start


def synchronise(writer: Writer, store: Store) -> None:
    keys, bulk = store.unfinished(), Bulk(writer)
    labels = [label for label in NODES if any(name == label for _, name in keys)]
    link_keys = [key for key in keys if key[1] in LINKS]
    with ThreadPoolExecutor(2) as pool:
        nodes = list(pool.map(lambda label: _node_jobs(bulk, store, label), labels))
        links = list(pool.map(lambda key: _link_jobs(bulk, store, key), link_keys))
    run_jobs(writer, "Writing nodes", [put for put, _ in nodes])
    # Filling an index in one go is quicker than updating it node by node.
    ensure_schema(writer.graph, SEARCH_INDEX)
    # Deletions side by side would deadlock.
    run_jobs(writer, "Removing relationships", [delete for _, delete in links], lanes=1)
    run_jobs(writer, "Writing relationships", [create for create, _ in links])
    run_jobs(writer, "Removing nodes", [delete for _, delete in nodes], lanes=1)
    writer.graph.read("CALL db.awaitIndexes(3600)")


def worth_importing(store: Store) -> bool:
    return sum(part.rows for part in store.parts()) >= WORTH_IMPORTING


def import_whole(server: LocalServer, store: Store) -> None:
    """Write a new database's graph offline, which leaves `synchronise` only the indexes."""
    links = [_links(store, key) for key in store.unfinished() if key[1] in LINKS]
    import_graph(server, {label: store.nodes(label) for label in NODES}, links)
    store.mark_written()


def _links(store: Store, key: Key) -> Links:
    owner, name = key
    kind = LinkKind(*name.split("-"))
    return kind, store.table(*key), {"source": owner} if kind.type in SHARED_TYPES else {}


def _node_jobs(bulk: Bulk, store: Store, label: str) -> tuple[Job, Job]:
    changed = [
        chunk
        for key in store.unfinished()
        if key[1] == label
        for rows in differing([store.table(*key), *store.earlier_versions(key)])
        for chunk in rows["id"].chunks
    ]
    ids = pc.unique(pa.chunked_array(changed, pa.string()))
    nodes = store.nodes(label, ids=ids)
    gone = ids.filter(pc.invert(pc.is_in(ids, nodes["id"])))
    return bulk.put_nodes(label, nodes), bulk.delete_nodes(label, gone)


def _link_jobs(bulk: Bulk, store: Store, key: Key) -> tuple[Job, Job]:
    kind, current, shared = _links(store, key)
    added, *outdated = differing([current, *store.earlier_versions(key)])
    stale = pa.concat_tables(outdated).select(PAIR).group_by(PAIR, use_threads=False).aggregate([])
    if len(stale) and current.num_columns > len(PAIR):
        # Deleting goes by pair, and so takes a pair's unchanged relationships with it.
        again = current.filter(among(current, stale))
        added = pa.concat_tables([again, added.filter(pc.invert(among(added, stale)))])
    return bulk.create_links(kind, added, shared), bulk.delete_links(kind, stale, shared)
