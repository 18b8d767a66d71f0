"""Paths in the graph, which bear out a reason."""

from __future__ import annotations

from typing import NamedTuple

LINKED_TO, LINKED_FROM = "-[:ASSOCIATED_WITH]->", "<-[:ASSOCIATED_WITH]-"
TO_GENE, FROM_GENE = "-[:INTERACTS_WITH]->", "<-[:INTERACTS_WITH]-"
TO_PATHWAY, FROM_PATHWAY = "-[:IN_PATHWAY]->", "<-[:IN_PATHWAY]-"
MAPS_TO, MAPPED_FROM = "-[:MAPS_TO]->", "<-[:MAPS_TO]-"
IMPLICATED, UP, DOWN = "-[:IMPLICATED_IN]->", "-[:IS_A*0..]->", "<-[:IS_A*0..]-"
HAS_PHENOTYPE = "-[:HAS_PHENOTYPE|IS_A*]->"  # the phenotype itself, or a narrower one
CORRELATES = "-[:CORRELATES_WITH {kind: 'correlation'}]-"


class Node(NamedTuple):
    label: str
    id: str | None  # None for any node with that label
    name: str


# Nodes, with an arrow such as "-[:IN_PATHWAY]->" between each two.
Path = tuple[Node | str, ...]


def in_words(path: Path) -> str:
    return " ".join(step.name if isinstance(step, Node) else step for step in path)
