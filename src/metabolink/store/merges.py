"""When a disease or a gene becomes part of another node, what users added to it goes along."""

from __future__ import annotations

from metabolink.graph.writer import Writer
from metabolink.store.schema import ID_ROWS, NODES
from metabolink.store.source_tables import Store
from metabolink.store.tables import tuples

# Runs after the sources' own relationships have moved. Training writes its own afresh.
# Where both nodes have a value, the old one's is kept under a key such as `clinic (pku)`.
_CARRY_OVER = """
UNWIND $merges AS merge
MATCH (old:{label} {{id: merge[0]}}), (new:{label} {{id: merge[1]}})
FOREACH (key IN [key IN keys(old) WHERE NOT key IN $own] |
    SET new[CASE WHEN new[key] <> old[key] THEN key || ' (' || old.id || ')' ELSE key END]
        = old[key])
FOREACH (label IN labels(old) | SET new:$(label))
WITH old, new
MATCH (old)-[r]-() WHERE NOT type(r) IN ['PREDICTED', 'SIMILAR_TO']
WITH r, [node IN [startNode(r), endNode(r)] | CASE node WHEN old THEN new ELSE node END] AS ends
WITH r, ends[0] AS start, ends[1] AS end
CREATE (start)-[moved:$(type(r))]->(end) SET moved = properties(r)
DELETE r
"""


def carry_over(writer: Writer, store: Store) -> None:
    for label in ID_ROWS:
        own = ["id", "name", "sources", *NODES[label]]
        # One at a time, since a user's relationship may join two nodes that both go.
        merges = sorted(_successors(store, label).items())
        query = _CARRY_OVER.format(label=label)
        if wanted := _with_additions(writer, label, merges, own):
            writer.transact([(query, {"merges": [merge], "own": own}) for merge in wanted])


def _successors(store: Store, label: str) -> dict[str, str]:
    """For each node that is about to go, the node that its sources' rows now belong to."""
    changed = [owner for owner, name in store.unfinished() if name == ID_ROWS[label]]
    remaining = set(store.nodes(label)["id"].to_pylist()) if changed else set()
    successors = {}
    for owner in changed:
        key = (owner, ID_ROWS[label])
        now, *earlier = (
            dict(tuples(ids)) for ids in (store.table(*key), *store.earlier_versions(key))
        )
        for before in earlier:
            for given_id in now.keys() | before.keys():
                old, new = before.get(given_id) or given_id, now.get(given_id) or given_id
                if old not in remaining and new in remaining:
                    successors[old] = new
    return successors


def _with_additions(
    writer: Writer, label: str, merges: list[tuple[str, str]], own: list[str]
) -> list[list[str]]:
    query = f"""
        UNWIND $merges AS merge MATCH (old:{label} {{id: merge[0]}})
        WHERE any(key IN keys(old) WHERE NOT key IN $own) OR size(labels(old)) > 1
            OR EXISTS {{ (old)-[:!PREDICTED&!SIMILAR_TO]-() }}
        RETURN merge
    """
    return (
        [merge for (merge,) in writer.graph.read(query, merges=merges, own=own)] if merges else []
    )
