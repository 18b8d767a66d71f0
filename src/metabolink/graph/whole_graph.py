"""Arrow tables to the whole graph of a new local database.

A large graph goes through Neo4j's offline importer. A small one is a single statement, as a server
that has just started takes longer to plan a statement than to write thousands of rows.
"""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from metabolink.graph.bulk import LinkKind
from metabolink.graph.connection import FORMAT_VERSION
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import Writer
from metabolink.progress import progress

ROWS_PER_GROUP = 50_000  # the importer's threads take a group each
START, END = ":START_ID", ":END_ID"

Links = tuple[LinkKind, pa.Table, dict[str, Any]]  # as for `bulk.create_links`

_CREATE_GRAPH = """
UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1]
WITH collect(n) AS nodes
UNWIND $links AS link
WITH link, nodes[link[0]] AS a, nodes[link[1]] AS b
CREATE (a)-[r:$(link[2])]->(b) SET r = link[3]
"""


def create_graph(writer: Writer, nodes: dict[str, pa.Table], links: Iterable[Links]) -> None:
    """It takes the writer's second lane, and leaves the first to other work."""
    with progress("Writing the graph"):
        values = {
            "nodes": [[label, row] for label, rows in nodes.items() for row in rows.to_pylist()],
            "links": [
                [row.pop(START), row.pop(END), link_type, row]
                for link_type, rows in _numbered(nodes, links)
                for row in rows.to_pylist()
            ],
        }
        writer.transact([(_CREATE_GRAPH, values)], lane=1)


def import_graph(server: LocalServer, nodes: dict[str, pa.Table], links: Iterable[Links]) -> None:
    """Call it within `LocalServer.making`. Empty text is left out, like a null."""
    # Without this node, metabolink would take the graph for someone else's.
    nodes = nodes | {"_Control": pa.table({"id": ["format"], "version": [FORMAT_VERSION]})}
    with (
        progress("Writing the graph"),
        tempfile.TemporaryDirectory(dir=server.data) as folder,
    ):
        options = ["--input-type=parquet", "--id-type=actual", "--path-pattern-style=none"]
        for number, (option, rows) in enumerate(_files(nodes, links)):
            if len(rows):
                path = Path(folder, f"{number}.parquet")
                pq.write_table(
                    _with_typed_lists(rows), path, row_group_size=ROWS_PER_GROUP, compression="none"
                )
                # The importer would split the folder's full path at a comma.
                options.append(f"{option}={path.relative_to(server.home)}")
        server.admin("database", "import", "full", "neo4j", *options)


def _files(nodes: dict[str, pa.Table], links: Iterable[Links]) -> Iterator[tuple[str, pa.Table]]:
    """Each table with the importer's option for it."""
    for label, first in _first_numbers(nodes).items():
        numbers = np.arange(first, first + len(nodes[label]))
        yield f"--nodes={label}", nodes[label].append_column(":ID", [numbers])
    for link_type, rows in _numbered(nodes, links):
        yield f"--relationships={link_type}", rows


def _first_numbers(nodes: dict[str, pa.Table]) -> dict[str, int]:
    """The nodes are numbered in the order given, which spares Neo4j its look-ups."""
    return dict(zip(nodes, accumulate(map(len, nodes.values()), initial=0), strict=False))


def _numbered(nodes: dict[str, pa.Table], links: Iterable[Links]) -> Iterator[tuple[str, pa.Table]]:
    """Each table's type, and its rows with numbers for their ends."""
    first = _first_numbers(nodes)

    def numbers(label: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.add(pc.index_in(ids, nodes[label]["id"]), pa.scalar(first[label], pa.int64()))

    for kind, rows, shared in links:
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        columns[START] = numbers(kind.start, columns.pop("start"))
        columns[END] = numbers(kind.end, columns.pop("end"))
        columns |= {key: pa.repeat(value, len(rows)) for key, value in shared.items()}
        yield kind.type, pa.table(columns)


def _with_typed_lists(rows: pa.Table) -> pa.Table:
    """The importer takes an empty list of no stated type for bytes."""
    texts = pa.list_(pa.string())
    return rows.rename_columns(
        [f"{field.name}:string[]" if field.type == texts else field.name for field in rows.schema]
    )
