"""Each source's tables, kept inside the database as Parquet.

The visible graph is a function of these tables. That is why the order of files never matters, why
an update writes only what differs, and why forgetting a source uncovers what it had overridden.

A `_Part` node refers to one version of one table. A table has several only while the graph is
being changed from the earlier ones to the current one.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from metabolink.graph import blobs
from metabolink.graph.connection import Graph
from metabolink.graph.writer import Statement, Writer
from metabolink.store.schema import SCHEMAS, SLOTS, TEXTS
from metabolink.store.tables import table

Value = TypeVar("Value")
Key = tuple[str, str]  # owner and table name
USER = "_user"  # owns corrections
LINKING = "_linking"  # owns the mappings of diseases to terms


@dataclass
class Part:
    owner: str
    name: str
    rows: int = 0
    blob: str | None = None  # none for an empty table
    step: str | None = None  # the linking step that made it, if no file did
    current: bool = True


class Store:
    def __init__(self, graph: Graph | None) -> None:
        """Without a graph, it is the empty store of a database that has yet to be made."""
        self._graph = graph
        self._current: dict[Key, Part] = {}
        self._earlier: dict[Key, list[Part]] = {}
        self._staged: dict[Key, pa.Table] = {}
        self._encoded: dict[Key, bytes] = {}
        self._loaded: dict[str, pa.Table] = {}
        self._from_nodes: dict[str, dict[object, Any]] = {}
        for (properties,) in graph.read("MATCH (p:_Part) RETURN properties(p)") if graph else []:
            part = Part(**properties)
            if part.current:
                self._current[part.owner, part.name] = part
            else:
                self._earlier.setdefault((part.owner, part.name), []).append(part)
        for key, parts in self._earlier.items():  # the graph may hold some of the current one too
            parts.append(replace(self._current[key], current=False))
        self.was_cut_off = bool(self._earlier)

    def parts(self) -> list[Part]:
        return [part for part in self._current.values() if part.rows]

    def given_by(self, slot: str) -> list[Part]:
        """The parts that came from this source's file, and not from linking."""
        return [part for part in self.parts() if part.owner == slot and part.step is None]

    def owners(self, name: str) -> list[str]:
        """Who has rows in this table, in order of precedence."""
        found = [part.owner for part in self.parts() if part.name == name]
        return sorted(found, key=lambda o: (SLOTS.index(o) if o in SLOTS else len(SLOTS), o))

    def table(self, owner: str, name: str) -> pa.Table:
        if (owner, name) in self._staged:
            return self._staged[owner, name]
        return self._load(self._current.get((owner, name), Part(owner, name)))

    def nodes(
        self, label: str, owners: Iterable[str] | None = None, ids: pa.Array | None = None
    ) -> pa.Table:
        """One row a node: each property from the first source that has it, and `sources`."""
        claims = {o: self.table(o, label) for o in self.owners(label) if not owners or o in owners}
        if ids is None:
            chunks = [chunk for claim in claims.values() for chunk in claim["id"].chunks]
            ids = pc.unique(pa.chunked_array(chunks, pa.string()))
        merged = {f.name: pa.nulls(len(ids), f.type) for f in SCHEMAS[label]}
        listed = np.zeros((len(ids), len(claims)), dtype=bool)
        for position, claim in enumerate(claims.values()):
            rows = pc.index_in(ids, claim["id"])
            listed[:, position] = rows.is_valid()
            for column, known in merged.items():
                if known.null_count and claim[column].null_count < len(claim):
                    given = claim[column].take(rows)
                    unset = known.null_count == len(ids)
                    merged[column] = given if unset else pc.coalesce(known, given)
        merged["name"] = pc.coalesce(merged["name"], merged["id"])
        names = pa.array(list(claims), pa.string()).take(np.nonzero(listed)[1])
        sources = pa.ListArray.from_arrays(np.r_[0, listed.sum(axis=1).cumsum()], names, TEXTS)
        nodes = pa.table(merged | {"sources": sources})
        return nodes.filter(nodes["id"].is_valid()) if nodes["id"].null_count else nodes

    def excerpt(self, names: set[str]) -> Store:
        """A store with only these tables, and no graph behind it."""
        excerpt = Store(None)
        keys = [(part.owner, part.name) for part in self.parts() if part.name in names]
        excerpt.stage([], {key: self.table(*key) for key in keys}, None)
        return excerpt

    def from_nodes(self, label: str, make: Callable[[pa.Table], Value]) -> Value:
        """What `make` gives for these nodes. It is kept until they are staged again."""
        made: dict[object, Value] = self._from_nodes.setdefault(label, {})
        if make not in made:
            made[make] = make(self.nodes(label))
        return made[make]

    def stage(self, old: Iterable[Part], new: dict[Key, pa.Table], step: str | None) -> None:
        """Put `new` in place of `old`. Nothing is written until `save`."""
        emptied = {(part.owner, part.name): SCHEMAS[part.name].empty_table() for part in old}
        for key, content in (emptied | new).items():
            if not content.equals(self.table(*key)):
                if key not in self._earlier:
                    self._earlier[key] = [
                        replace(self._current.get(key, Part(*key)), current=False)
                    ]
                self._staged[key] = content
                self._encoded.pop(key, None)
                self._from_nodes.pop(key[1], None)
                self._current[key] = Part(*key, rows=len(content), step=step)
            elif key in self._current:  # an earlier release may have made it in another step
                self._current[key].step = step

    def rewrite(self, part: Part) -> None:
        """Have this table written afresh, as if the graph held an unknown share of it."""
        versions = [Part(part.owner, part.name, current=False), replace(part, current=False)]
        self._earlier.setdefault((part.owner, part.name), []).extend(versions)

    def put(self, part: Part) -> None:
        """Record a part whose content is stored, and written to the graph, already."""
        self._current[part.owner, part.name] = part

    def staged(self) -> list[Key]:
        return list(self._staged)

    def staged_bytes(self) -> int:
        return sum(content.nbytes for content in self._staged.values())

    def staged_names(self) -> set[str]:
        return {name for _, name in self._staged}

    def unfinished(self) -> list[Key]:
        """The tables that the graph may not match yet."""
        return list(self._earlier)

    def earlier_versions(self, key: Key) -> list[pa.Table]:
        return [self._load(part) for part in self._earlier[key]]

    def earlier_ids(self, label: str) -> pa.ChunkedArray:
        """The ids of the nodes that the graph held before this change, some more than once."""
        settled = [p for key, p in self._current.items() if key not in self._earlier]
        parts = [*settled, *(part for parts in self._earlier.values() for part in parts)]
        chunks = [c for part in parts if part.name == label for c in self._load(part)["id"].chunks]
        return pa.chunked_array(chunks, pa.string())

    def mark_written(self) -> None:
        """The graph already matches the current tables."""
        self._earlier.clear()
        self._current = {key: part for key, part in self._current.items() if part.rows}

    def encode(self) -> None:
        """The part of `save` that needs no server, for a caller that has time for it earlier."""
        for key, content in self._staged.items():
            if len(content) and key not in self._encoded:
                self._encoded[key] = _parquet(content)

    def save(self, writer: Writer, also: list[Statement]) -> None:
        """Make the staged tables current, in one transaction with `also`."""
        self.encode()
        digests = blobs.put(writer, list(self._encoded.values()))
        for key, digest in zip(self._encoded, digests, strict=True):
            self._current[key].blob = digest
        earlier = [part for parts in self._earlier.values() for part in parts]
        writer.swap([*_record([*self._current.values(), *earlier]), *also])

    def finish(self, writer: Writer, also: list[Statement]) -> None:
        """Drop the earlier versions, once the graph matches the current ones."""
        writer.swap([*_record(self.parts()), *also])
        blobs.sweep(writer)

    def _load(self, part: Part) -> pa.Table:
        if part.blob is None or self._graph is None:
            return SCHEMAS[part.name].empty_table()
        if part.blob not in self._loaded:
            stored = pq.ParquetFile(pa.BufferReader(blobs.get(self._graph, part.blob))).read()
            self._loaded[part.blob] = table(part.name, {c: stored[c] for c in stored.column_names})
        return self._loaded[part.blob]


def _parquet(content: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(content, buffer, compression="zstd", write_statistics=False)
    return buffer.getvalue()


def _record(parts: list[Part]) -> list[Statement]:
    create = "UNWIND $parts AS part CREATE (p:_Part) SET p = part"
    return [("MATCH (p:_Part) DELETE p", {}), (create, {"parts": [asdict(p) for p in parts]})]
