"""Cypher that draws paths, for users to paste into Neo4j Browser."""

from collections.abc import Iterable

from metabolink.graphml.paths import Node, Path


def drawing(paths: Iterable[Path]) -> str:
    """One query that returns each path, by the shortest way where there are several."""
    return "\nUNION\n".join(dict.fromkeys(map(_match, paths)))


def literal(text: str) -> str:
    """Text as a Cypher string. No backslash can pair up with what follows it."""
    escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
    parts = text.replace("\\u", "\\\0u").split("\0")
    return " || ".join("'" + part.translate(str.maketrans(escapes)) + "'" for part in parts)


def _match(path: Path) -> str:
    pattern = "".join(_node(step) if isinstance(step, Node) else step for step in path)
    order = " ORDER BY length(path)" if "*" in "".join(map(str, path[1::2])) else ""
    return f"MATCH path = {pattern} RETURN path{order} LIMIT 1"


def _node(node: Node) -> str:
    return f"(:{node.label})" if node.id is None else f"(:{node.label} {{id: {literal(node.id)}}})"
