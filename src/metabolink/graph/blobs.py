"""Byte strings kept inside the database, so that they go wherever the graph goes.

A blob is written first and referred to afterwards, by the `blob` property of a `_Part` or a
`Run`. One that nothing refers to is the remains of a cut-off write, or has been replaced.
"""

import hashlib

from metabolink.errors import DatabaseError
from metabolink.graph.connection import Graph
from metabolink.graph.writer import Writer

CHUNK_BYTES = 1 << 20
CHUNKS_PER_TRANSACTION = 16


def put(writer: Writer, contents: list[bytes]) -> list[str]:
    """Store each content under its digest, and return the digests."""
    keys = [hashlib.sha256(content).hexdigest() for content in contents]
    chunks = [
        [f"{key}/{offset:012}", content[offset : offset + CHUNK_BYTES]]
        for key, content in zip(keys, contents, strict=True)
        for offset in range(0, len(content), CHUNK_BYTES)
    ]
    for start in range(0, len(chunks), CHUNKS_PER_TRANSACTION):
        writer.write(
            "UNWIND $chunks AS c MERGE (b:_Blob {id: c[0]}) ON CREATE SET b.bytes = c[1]",
            chunks=chunks[start : start + CHUNKS_PER_TRANSACTION],
        )
    return keys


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
