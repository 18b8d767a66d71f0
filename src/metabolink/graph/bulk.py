"""Arrow tables to batched Cypher.

A newly started Neo4j takes longer to plan a statement than to run a small batch. So labels, types
and property names are parameters, nodes are addressed by element id, and every table shares the
same few statements.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from metabolink.graph.jobs import Job
from metabolink.graph.writer import Statement, Writer

NODES_PER_BATCH = 5_000
LINKS_PER_BATCH = 80_000

_CREATE_NODES = "UNWIND $rows AS row CREATE (n:$($label)) SET n = row"
_UPDATE_NODES = "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] SET n += row[1]"
_DELETE_NODES = "UNWIND $rows AS id MATCH (n) WHERE elementId(n) = id DETACH DELETE n"
# A batch's nodes are fetched once, and then addressed by position. A user may have deleted one.
_PAIRS = """
WITH COLLECT { UNWIND $nodes AS id OPTIONAL MATCH (n) WHERE elementId(n) = id RETURN n } AS nodes
UNWIND range(0, $rows - 1) AS i
WITH i, nodes[$start[i]] AS a, nodes[$end[i]] AS b WHERE a IS NOT NULL AND b IS NOT NULL
"""
_CREATE_LINKS = f"{_PAIRS} CREATE (a)-[r:$($type)]->(b)"
_SET_PROPERTIES = " SET r = $shared FOREACH (key IN $keys | SET r[key] = $own[key][i])"
_DELETE_LINKS = f"""{_PAIRS} MATCH (a)-[r]->(b)
WHERE type(r) = $type AND all(key IN keys($shared) WHERE r[key] = $shared[key]) DELETE r
"""


@dataclass(frozen=True)
class LinkKind:
    """Labels come from the schema, never from a user: look-ups write them into Cypher."""

    start: str
    type: str
    end: str


class Bulk:
    """Makes jobs for one change. While the writer's lock is held, Neo4j reuses no element id."""

    def __init__(self, writer: Writer) -> None:
        self._graph = writer.graph
        self._found: dict[str, dict[str, str]] = defaultdict(dict)

    def put_nodes(self, label: str, nodes: pa.Table) -> Job:
        """Set each column as a property; a null removes it. Other properties are left alone."""

        def batches() -> Iterator[Statement]:
            for part in _slices(nodes, NODES_PER_BATCH):
                found = self._element_ids(label, part["id"])
                if new := part.filter([element is None for element in found]):
                    given = [c for c in new.column_names if new[c].null_count < len(new)]
                    yield _CREATE_NODES, {"label": label, "rows": new.select(given).to_pylist()}
                if old := part.filter([element is not None for element in found]):
                    rows = zip(filter(None, found), old.to_pylist(), strict=True)
                    yield _UPDATE_NODES, {"rows": list(rows)}

        return Job(len(nodes), batches())

    def delete_nodes(self, label: str, ids: pa.Array) -> Job:
        found = (self._element_ids(label, part) for part in _slices(ids, NODES_PER_BATCH // 5))
        return Job(len(ids), ((_DELETE_NODES, {"rows": elements}) for elements in found))

    def create_links(self, kind: LinkKind, links: pa.Table, shared: dict[str, Any]) -> Job:
        """Columns beside `start` and `end` become properties, as do the `shared` values."""
        query = _CREATE_LINKS + (_SET_PROPERTIES if shared or links.num_columns > 2 else "")
        batches = self._link_batches(kind, links, LINKS_PER_BATCH)
        return Job(len(links), ((query, batch | {"shared": shared}) for batch in batches))

    def delete_links(self, kind: LinkKind, pairs: pa.Table, shared: dict[str, Any]) -> Job:
        batches = self._link_batches(kind, pairs, LINKS_PER_BATCH // 8)
        return Job(len(pairs), ((_DELETE_LINKS, batch | {"shared": shared}) for batch in batches))

    def _link_batches(self, kind: LinkKind, links: pa.Table, size: int) -> Iterator[dict[str, Any]]:
        """Parallel columns. Touching a node costs several links' worth, so batches touch few."""
        if not len(links):
            return
        labels = {"start": kind.start, "end": kind.end}
        ids = {side: links[side].combine_chunks().dictionary_encode() for side in labels}
        codes = {side: encoded.indices.to_numpy() for side, encoded in ids.items()}
        cuts = range(size, len(links), size)
        batches = min(
            (np.split(np.argsort(by, kind="stable"), cuts) for by in codes.values()),
            key=lambda split: sum(
                np.count_nonzero(np.bincount(side[rows]))
                for rows in split
                for side in codes.values()
            ),
        )
        keys = [name for name in links.column_names if name not in labels]
        for rows in batches:
            own = {key: links[key].take(rows).to_pylist() for key in keys}
            batch: dict[str, Any] = {"rows": len(rows), "type": kind.type, "keys": keys, "own": own}
            nodes: list[str | None] = []
            for side, label in labels.items():
                used, position = np.unique(codes[side][rows], return_inverse=True)
                batch[side] = (position + len(nodes)).tolist()
                nodes += self._element_ids(label, ids[side].dictionary.take(used))
            yield batch | {"nodes": nodes}

    def _element_ids(self, label: str, ids: pa.Array) -> list[str | None]:
        """None where there is no such node."""
        found, wanted = self._found[label], ids.to_pylist()
        if unknown := [one for one in wanted if one not in found]:
            query = f"""
                UNWIND $ids AS id MATCH (n:{label} {{id: id}})
                RETURN collect(id), collect(elementId(n))
            """
            found.update(zip(*self._graph.read(query, ids=unknown)[0], strict=True))
        return [found.get(one) for one in wanted]


def _slices(rows: Any, size: int) -> Iterator[Any]:
    return (rows.slice(start, size) for start in range(0, len(rows), size))
