"""Byte strings kept inside the database, so that they go wherever the graph goes.

A blob is written first and referred to afterwards, by the `blob` property of a `_Part` or a
`Run`. One that nothing refers to is the remains of a cut-off write, or has been replaced.
"""

import hashlib

import pyarrow as pa

from metabolink.errors import DatabaseError
from metabolink.graph.connection import Graph
from metabolink.graph.jobs import Job
from metabolink.graph.writer import Writer

CHUNK_BYTES = 1 << 20
CHUNKS_PER_BATCH = 16


def put(writer: Writer, contents: list[bytes]) -> list[str]:
    """Store each content under its digest, and return the digests."""
    keys, job = prepare(contents)
    for statement in job.statements:
        writer.transact([statement])
    return keys


def prepare(contents: list[bytes]) -> tuple[list[str], Job]:
    """The digests, and the job that stores each content under its own."""
    keys = [hashlib.sha256(content).hexdigest() for content in contents]
    chunks = [
        {"id": f"{key}/{offset:012}", "bytes": content[offset : offset + CHUNK_BYTES]}
        for key, content in zip(keys, contents, strict=True)
        for offset in range(0, len(content), CHUNK_BYTES)
    ]
    query = "UNWIND $chunks AS c MERGE (b:_Blob {id: c.id}) ON CREATE SET b.bytes = c.bytes"
    rows = pa.Table.from_pylist(chunks)
    return keys, Job(rows, CHUNKS_PER_BATCH, lambda batch: (query, {"chunks": batch.to_pylist()}))


def get(graph: Graph, key: str) -> bytes:
    query = "MATCH (b:_Blob) WHERE b.id STARTS WITH $key RETURN b.bytes ORDER BY b.id"
    content = b"".join(chunk for (chunk,) in graph.read(query, key=key))
    if hashlib.sha256(content).hexdigest() != key:
        raise DatabaseError(
            "Stored data changed while it was read. Run the command again; "
            "if this persists, restore a backup."
        )
    return content


def sweep(writer: Writer) -> None:
    writer.write("""
        WITH COLLECT { MATCH (p:_Part) RETURN p.blob }
            + COLLECT { MATCH (r:Run) RETURN r.blob } AS used
        MATCH (b:_Blob) WHERE NOT left(b.id, 64) IN used DELETE b
    """)
