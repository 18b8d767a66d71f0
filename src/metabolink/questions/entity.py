"""Answers `links`: what the sources say of one entity, with a row for each that it is linked to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

from metabolink.graph.connection import Graph
from metabolink.questions.workspace import Workspace
from metabolink.store.entities import LinksAlike, known_links, properties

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
    groups = known_links(graph, label, entity_id)
    groups_of: dict[tuple[str, str, str], tuple[int, ...]] = defaultdict(tuple)
    for number, group in enumerate(groups):
        for other in zip(repeat(KINDS[group.label]), group.ids, group.names):
            groups_of[other] += (number,)
    summaries = {own: _summary([groups[n] for n in own]) for own in set(groups_of.values())}
    places = {own: (-len(own), direction is None) for own, (direction, *_) in summaries.items()}
    ordered = sorted(groups_of.items(), key=lambda pair: (places[pair[1]], pair[0][2].lower()))
    return [other + summaries[own] for other, own in ordered]


def _summary(links: list[LinksAlike]) -> Row:
    """What all sources together say of a pair."""
    stated = {link.direction for link in links if link.direction}
    return (
        "both" if len(stated) > 1 else next(iter(stated), None),
        _joined(fluid for link in links for fluid in link.up_in or ()),
        _joined(fluid for link in links for fluid in link.down_in or ()),
        max((link.frequency for link in links if link.frequency is not None), default=None),
        _joined(link.source for link in links),
    )


def _joined(texts: Iterable[str | None]) -> str | None:
    return ";".join(sorted(set(filter(None, texts)))) or None
