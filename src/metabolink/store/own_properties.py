"""A user's properties on the sources' relationships, which a load deletes and makes again.

They wait on a `SET_ASIDE` relationship between the same nodes. So they outlast a kill, move with a
merge as any relationship of the user's does, and are still there when a link comes back.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graph.writer import Writer
from metabolink.notes import note
from metabolink.store.compare import among
from metabolink.store.schema import ID_ROWS, KNOWN_LINK, LINKS, SHARED_TYPES
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import tuples
from metabolink.wording import counted

Properties = dict[str, Any]

_WITH_OTHER_KEYS = """
UNWIND $starts AS id MATCH (a:{start} {{id: id}})-[r:{type}]->(b:{end})
WHERE ($source IS NULL OR r.source = $source) AND any(key IN keys(r) WHERE NOT key IN $unread)
RETURN collect([a.id, b.id, properties(r)])
"""
_SET_ASIDE = """
UNWIND $rows AS row MATCH (a:{start} {{id: row.start}}), (b:{end} {{id: row.end}})
MERGE (a)-[kept:SET_ASIDE {{
    _type: $type, _source: coalesce($source, ''), _kind: row.kind, _under: row.under
}}]->(b)
SET kept += row.properties
"""
_IS_BACK = """
type(r) = kept._type AND kept._source IN ['', r.source] AND kept._kind IN ['', r.kind]
"""
# Of two values, the source's has the key, or else the one from the node that remains.
_PUT_BACK = f"""
MATCH (a)-[kept:SET_ASIDE]->(b) MATCH (a)-[r]->(b) WHERE {_IS_BACK}
WITH r, kept ORDER BY NOT kept._under IN [a.id, b.id], kept._under
WITH r, collect(kept) AS waiting
FOREACH (kept IN waiting | FOREACH (key IN [key IN keys(kept) WHERE NOT key IN $internal] |
    SET r[CASE WHEN r[key] IS NULL OR r[key] = kept[key] THEN key
        WHEN key IN $attributes THEN 'own_' + key
        ELSE key + ' (' + kept._under + ')' END] = kept[key]))
"""
_DELETE = f"""
MATCH (a)-[kept:SET_ASIDE]->(b) WHERE EXISTS {{ MATCH (a)-[r]->(b) WHERE {_IS_BACK} }} DELETE kept
"""
_WAITING = "MATCH ()-[kept:SET_ASIDE]->() WHERE kept._type IS NOT NULL RETURN count(*)"


def set_aside(writer: Writer, store: Store, stale: Mapping[Key, pa.Table]) -> bool:
    """Before the relationships of these pairs are deleted. Had any a property of the user's?"""
    statements = []
    for key, pairs in stale.items():
        owner, name = key
        labels = dict(zip(("start", "type", "end"), name.split("-"), strict=True))
        source = owner if labels["type"] in SHARED_TYPES else None
        # Users sign known links themselves. Other columns are the source's alone, and not fetched.
        unread = ["source", *(() if _is_known_link(name) else LINKS[name])]
        if not len(pairs):
            continue
        starts = pc.unique(pairs["start"]).to_pylist()
        query = _WITH_OTHER_KEYS.format(**labels)
        [(found,)] = writer.graph.read(query, starts=starts, source=source, unread=unread)
        if found and (rows := _own_rows(store, key, pairs, found, unread)):
            values = {"rows": rows, "type": labels["type"], "source": source}
            statements.append((_SET_ASIDE.format(**labels), values))
    if statements:
        writer.transact(statements)
    return bool(statements)


def put_back(writer: Writer, with_note: bool) -> None:
    """On each relationship that is there again."""
    if not writer.graph.read(_WAITING)[0][0]:
        return
    keys = {"internal": ["_type", "_source", "_kind", "_under"], "attributes": list(KNOWN_LINK)}
    writer.transact([(_PUT_BACK, keys), (_DELETE, {})])
    if with_note and (count := writer.graph.read(_WAITING)[0][0]):
        note(
            f"No source has {counted(count, 'relationship')} any longer that you gave properties. "
            "Those are kept on SET_ASIDE, and go back if the relationship returns."
        )


def _is_known_link(name: str) -> bool:
    return LINKS[name].keys() >= KNOWN_LINK.keys()


def _own_rows(
    store: Store, key: Key, pairs: pa.Table, found: list[list[Any]], unread: list[str]
) -> list[Properties]:
    """Of each relationship that is about to go, the values that no version of its table gave it."""
    name, stale = key[1], set(tuples(pairs))
    given: dict[tuple[str, str], list[tuple[str, Any]]] = defaultdict(list)
    for version in store.earlier_versions(key) if _is_known_link(name) else ():
        for row in version.filter(among(version, pairs)).to_pylist():
            given[row.pop("start"), row.pop("end")] += row.items()
    rows = []
    for start, end, properties in found:
        if isinstance(end, str) and (start, end) in stale:
            own = {
                column: value
                for column, value in properties.items()
                if column not in unread and (column, value) not in given[start, end]
            }
            row = {"start": start, "end": end, "properties": own}
            row["under"] = start if name.split("-")[2] not in ID_ROWS else end
            row["kind"] = properties.get("kind", "") if "kind" in LINKS[name] else ""
            rows += [row] if own else []
    return rows
