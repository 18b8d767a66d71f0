"""What a reader returns: one file's content as tables of the schema."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from metabolink.store.schema import SCHEMAS


@dataclass
class Tables:
    """Node ids are unique and link rows distinct; both ends of a link are among the nodes."""

    tables: dict[str, pa.Table]
    records: int  # how many records or rows the file has
    release: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)  # reason -> records or rows
    notes: list[str] = field(default_factory=list)  # what else the user should know


def table(name: str, columns: Mapping[str, Any]) -> pa.Table:
    """A table of the schema, from lists or arrays. Columns that are not given are null."""
    length = len(next(iter(columns.values()), ()))
    schema = SCHEMAS[name]
    return pa.table(
        {f.name: columns.get(f.name, pa.nulls(length, f.type)) for f in schema}, schema=schema
    )


def table_of_rows(name: str, rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    return pa.Table.from_pylist(rows, schema=SCHEMAS[name])


def tuples(rows: pa.Table, *columns: str) -> Iterator[Any]:
    """Each row's values, in these columns or in all."""
    return zip(*(rows[name].to_pylist() for name in columns or rows.column_names), strict=True)
