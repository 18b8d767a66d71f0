"""Arrow tables to the files of a new local database, through Neo4j's offline importer."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from metabolink.graph.bulk import LinkKind
from metabolink.graph.connection import FORMAT_VERSION
from metabolink.graph.server import LocalServer
from metabolink.progress import progress

ROWS_PER_GROUP = 50_000  # the importer's threads take a group each

Links = tuple[LinkKind, pa.Table, dict[str, Any]]  # as for `bulk.create_links`


def import_graph(server: LocalServer, nodes: dict[str, pa.Table], links: Iterable[Links]) -> None:
    """Call it from `LocalServer.create`. Empty text is left out, like a null."""
    # Without this node, metabolink would take the graph for someone else's.
    nodes = nodes | {"_Control": pa.table({"id": ["format"], "version": [FORMAT_VERSION]})}
    with (
        progress("Writing the graph"),
        tempfile.TemporaryDirectory(dir=server.data) as folder,
    ):
        options = ["--input-type=parquet", "--id-type=actual", "--path-pattern-style=none"]
        for number, (option, rows) in enumerate(_numbered(nodes, links)):
            if len(rows):
                path = Path(folder, f"{number}.parquet")
                pq.write_table(_with_typed_lists(rows), path, row_group_size=ROWS_PER_GROUP)
                # The importer would split the folder's full path at a comma.
                options.append(f"{option}={path.relative_to(server.home)}")
        server.admin("database", "import", "full", "neo4j", *options)


def _numbered(nodes: dict[str, pa.Table], links: Iterable[Links]) -> Iterator[tuple[str, pa.Table]]:
    """Each table with its option. Numbering the nodes here spares the importer its look-ups."""
    first: dict[str, int] = {}
    count = 0
    for label, rows in nodes.items():
        first[label], count = count, count + len(rows)
        yield f"--nodes={label}", rows.append_column(":ID", [np.arange(first[label], count)])

    def numbers(label: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.add(pc.index_in(ids, nodes[label]["id"]), pa.scalar(first[label], pa.int64()))

    for kind, rows, shared in links:
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        columns[":START_ID"] = numbers(kind.start, columns.pop("start"))
        columns[":END_ID"] = numbers(kind.end, columns.pop("end"))
        columns |= {key: pa.repeat(value, len(rows)) for key, value in shared.items()}
        yield f"--relationships={kind.type}", pa.table(columns)


def _with_typed_lists(rows: pa.Table) -> pa.Table:
    """The importer takes an empty list of no stated type for bytes."""
    texts = pa.list_(pa.string())
    return rows.rename_columns(
        [f"{field.name}:string[]" if field.type == texts else field.name for field in rows.schema]
    )
