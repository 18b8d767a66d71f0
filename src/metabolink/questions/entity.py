"""Answers `links`: what the sources say of one entity, with a row for each that it is linked to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any

from metabolink.graph.connection import Graph
from metabolink.questions.workspace import Workspace
from metabolink.store.entities import known_links, properties

Facts = dict[str, Any]
Row = tuple[object, ...]

COLUMNS = ("kind", "id", "name", "direction", "up_in", "down_in", "frequency", "sources")
KEPT_ENTITIES = 16  # a page asks again whenever it is sorted, and a disease may have 20,000 links
KINDS = {
    "Metabolite": "metabolite",
    "Marker": "marker",
    "Disease": "disease",
    "DiseaseTerm": "disease",
    "Drug": "drug",
    "Measure": "measure",
    "Gene": "gene",
    "Reaction": "reaction",
}


def entity_links(workspace: Workspace, name: str, kind: str | None) -> tuple[Facts, list[Row]]:
    graph, found = workspace.graph, workspace.finder.of_kind(kind, name)
    facts = {"name": found.name} | properties(graph, found.label, found.id)
    links = workspace.cached("links", lambda: lru_cache(KEPT_ENTITIES)(partial(_links, graph)))
    return facts | {"kind": KINDS[found.label], "id": found.id}, links(found.label, found.id)


def _links(graph: Graph, label: str, entity_id: str) -> list[Row]:
    """First those that most sources list, and of those the signed."""
    by_other = defaultdict(list)
    for other_label, other_id, other, *link in known_links(graph, label, entity_id):
        by_other[KINDS[other_label], other_id, other].append(link)
    ordered = sorted(
        by_other.items(),
        key=lambda pair: (-len(pair[1]), not any(link[1] for link in pair[1]), pair[0][2].lower()),
    )
    return [(*other, *_summary(links)) for other, links in ordered]


def _summary(links: list[list[Any]]) -> Row:
    """What all sources together say of a pair."""
    sources, directions, up_in, down_in, frequencies = zip(*links, strict=True)
    stated = set(filter(None, directions))
    return (
        "both" if len(stated) > 1 else next(iter(stated), None),
        _joined(fluid for fluids in up_in for fluid in fluids or ()),
        _joined(fluid for fluids in down_in for fluid in fluids or ()),
        max((one for one in frequencies if one is not None), default=None),
        _joined(sources),
    )


def _joined(texts: Iterable[str | None]) -> str | None:
    return ";".join(sorted(set(filter(None, texts)))) or None
