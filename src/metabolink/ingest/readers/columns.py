"""Small steps over Arrow tables that the readers share."""

from __future__ import annotations

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metabolink.store.tables import table

TERM_PATTERN = r"^(MESH:[CD][0-9]*|OMIM:[0-9]+)$"
GO_PATTERN = r"^GO:[0-9]{7}$"


def keep(rows: pa.Table, wanted: pa.Array, left_out: Counter[str], reason: str) -> pa.Table:
    """The wanted rows. The others are counted under `reason`."""
    if pc.all(wanted, skip_nulls=False).as_py():
        return rows
    kept = rows.filter(wanted)
    left_out[reason] += len(rows) - len(kept)
    return kept


def matches(column: pa.Array, pattern: str) -> pa.Array:
    """Whether each value fits, tested once for each distinct value. Null does not."""
    distinct = pc.unique(column)
    fitting = distinct.filter(pc.match_substring_regex(distinct, pattern))
    if len(fitting) == len(distinct):
        return pa.repeat(True, len(column))
    return pc.is_in(column, fitting)


def nodes(label: str, ids: pa.Array, **properties: pa.Array) -> pa.Table:
    """One node for each id, with the properties of its first row."""
    distinct = pc.unique(ids)
    first_rows = pc.index_in(distinct, ids)
    firsts = {name: column.take(first_rows) for name, column in properties.items()}
    return table(label, {"id": distinct} | firsts)


def links(name: str, starts: pa.Array, ends: pa.Array) -> pa.Table:
    """The distinct pairs."""
    pairs = table(name, {"start": starts, "end": ends})
    start, end = (pc.dictionary_encode(pairs[side].combine_chunks()) for side in ("start", "end"))
    keys = np.sort(start.indices.to_numpy().astype(np.int64) << 32 | end.indices.to_numpy())
    keys = keys[np.diff(keys, prepend=-1) != 0]
    starts, ends = start.dictionary.take(keys >> 32), end.dictionary.take(keys & 0xFFFFFFFF)
    return table(name, {"start": starts, "end": ends})


def split(*cells: str | None) -> list[str]:
    """The distinct items of CTD's lists, which are joined by `|`."""
    items = (item.strip() for cell in cells if cell for item in cell.split("|"))
    return [item for item in dict.fromkeys(items) if item]
