"""Cypher for Neo4j Browser to draw. It is safe in a link, whatever the names in it."""

import re
from collections.abc import Iterable

from metabolink.graphml.paths import Node, Path

# Browser would cut or decode a link's query at the last four. Cypher 5 reads \u even in comments.
_LOOKALIKES = str.maketrans("\\&#%+", "\uff3c\uff06\uff03\uff05\uff0b")
_ESCAPES = str.maketrans(
    {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
    | {sign: f"\\u{ord(sign):04x}" for sign in "&#%+"}
)


def drawing(paths: Iterable[Path]) -> str:
    """One query that returns each path, by the shortest way where there are several."""
    return "\nUNION\n".join(dict.fromkeys(map(_match, paths)))


def predicted_link(metabolite: Node, model: str, target: Node) -> Path:
    return metabolite, f"-[:PREDICTED {{model: {literal(model)}}}]->", target


def captioned(query: str, caption: Iterable[str]) -> str:
    """With a comment on top for each line of the caption."""
    comments = [f"// {' '.join(line.translate(_LOOKALIKES).split())}" for line in caption]
    return "\n".join([*comments, query])


def literal(text: str) -> str:
    """Text as a Cypher string. No backslash can pair up with what follows it."""
    parts = re.split(r"(?<=\\)(?=[u&#%+])", text)
    return " || ".join(f"'{part.translate(_ESCAPES)}'" for part in parts)


def _match(path: Path) -> str:
    pattern = "".join(_node(step) if isinstance(step, Node) else step for step in path)
    order = " ORDER BY length(path)" if "*" in "".join(map(str, path[1::2])) else ""
    return f"MATCH path = {pattern} RETURN path{order} LIMIT 1"


def _node(node: Node) -> str:
    return f"(:{node.label})" if node.id is None else f"(:{node.label} {{id: {literal(node.id)}}})"
