"""Neo4j and no biology: connection, writer, stored files and the local server."""
