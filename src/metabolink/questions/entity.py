"""Answers `links`: what the sources say of one entity, with a row for each that it is linked to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from metabolink.questions.workspace import Workspace
from metabolink.store.entities import known_links, properties

Facts = dict[str, Any]
Row = tuple[object, ...]

COLUMNS = ("kind", "id", "name", "direction", "up_in", "down_in", "frequency", "sources")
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
    """Its facts and its links: first those that most sources list, and of those the signed."""
    found = workspace.finder.of_kind(kind, name)
    facts = {"name": found.name} | properties(workspace.graph, found.label, found.id)
    by_other = defaultdict(list)
    for label, other_id, other, *link in known_links(workspace.graph, found.label, found.id):
        by_other[KINDS[label], other_id, other].append(link)
    ordered = sorted(
        by_other.items(),
        key=lambda pair: (-len(pair[1]), not any(link[1] for link in pair[1]), pair[0][2].lower()),
    )
    rows = [(*other, *_summary(links)) for other, links in ordered]
    return facts | {"kind": KINDS[found.label], "id": found.id}, rows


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
