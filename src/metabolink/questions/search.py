"""Answers `search`: the entities that a text names, or may be the beginning of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.graph.connection import Graph
from metabolink.names.completion import Completions
from metabolink.names.entities import Entity
from metabolink.names.spelling import LONGEST_NAME
from metabolink.questions.entity import KINDS
from metabolink.questions.finder import Finder
from metabolink.questions.workspace import Workspace
from metabolink.store.entities import link_counts, mapped_terms
from metabolink.store.source_tables import Store

Row = dict[str, Any]

COLUMNS = ("kind", "id", "name", "matched", "links", "exact")
MOST_WEIGHED = 400  # of the names that fit; the index gives those with most links first
_OTHER_NAMES = ("id", "synonyms", "aliases")


class Index:
    def __init__(self, graph: Graph, finder: Finder) -> None:
        terms = finder.terms.entities
        # A term that a disease is mapped to is found as that disease.
        is_mapped = pc.is_in(terms["id"], pa.array(mapped_terms(graph), pa.string()))
        tables = {
            "Disease": finder.diseases.entities,
            "Drug": finder.drugs.entities,
            "Metabolite": finder.metabolites.entities,
            "Gene": Store(graph).nodes("Gene"),
            "Measure": finder.measures.entities,
            "DiseaseTerm": terms.filter(pc.invert(is_mapped)),
        }
        self.genes = set(tables["Gene"]["id"].to_pylist())
        self.links = {label: link_counts(graph, label) for label in tables}
        self.twin_of = dict(
            zip(*tables["Disease"].select(["id", "twin_of"]).to_pydict().values(), strict=True)
        )
        names = pa.concat_tables(
            part for label, table in tables.items() for part in self._names(label, table)
        )
        names = names.append_column("length", pc.utf8_length(names["matched"]))
        order = [("links", "descending"), ("length", "ascending")]
        self._names_found = names.sort_by(order).combine_chunks()
        self._completions = Completions(self._names_found["matched"].combine_chunks())

    def _names(self, label: str, entities: pa.Table) -> Iterator[pa.Table]:
        """A row for each of an entity's names."""
        links = [self.links[label].get(one, 0) for one in entities["id"].to_pylist()]
        own = entities.select(["id", "name"]).append_column("links", pa.array(links, pa.int64()))
        own = own.append_column("label", pa.repeat(label, len(own)))
        for column in ("name", *(c for c in _OTHER_NAMES if c in entities.column_names)):
            names, owners = entities[column].combine_chunks(), own
            if pa.types.is_list(names.type):
                names, owners = names.flatten(), own.take(pc.list_parent_indices(names))
            yield owners.append_column("matched", names).drop_null()

    def completing(self, text: str) -> list[Row]:
        """Whole names first, then own names before synonyms, beginnings, and those with links."""
        fits = dict(islice(self._completions.of(text), MOST_WEIGHED))
        rows = self._names_found.take(pa.array(fits, pa.int64())).to_pylist()
        for row, fit in zip(rows, fits.values(), strict=True):
            is_synonym = row["matched"] != row["name"]
            row["order"] = (fit > 0, not row["links"], is_synonym, fit)
            row["exact"] = False
        return sorted(rows, key=lambda row: row["order"])


def index_of(workspace: Workspace) -> Index:
    return workspace.cached("search", lambda: Index(workspace.graph, workspace.finder))


def search(index: Index, finder: Finder | None, text: str, kind: str | None, top: int) -> list[Row]:
    """`exact` marks what the other questions take this text to mean.

    Without a finder, no row is exact and the graph is not read.
    """
    if not (text := text.strip()[:LONGEST_NAME]):
        return []
    resolved = _resolved(finder, index, text) if finder else ()
    return _distinct([*resolved, *index.completing(text)], index, kind)[:top]


def _distinct(candidates: Iterable[Row], index: Index, kind: str | None) -> list[Row]:
    rows = []
    seen: set[tuple[str, str]] = set()
    for row in candidates:
        own = KINDS[row["label"]]
        same = {(own, index.twin_of.get(row["id"]) or row["id"]), (own, row["name"].lower())}
        if kind in (None, own) and seen.isdisjoint(same):
            is_name = row["matched"].lower() == row["name"].lower()
            rows.append(row | {"kind": own, "matched": None if is_name else row["matched"]})
        seen |= same
    return rows


def _resolved(finder: Finder, index: Index, text: str) -> Iterator[Row]:
    resolvers = {
        "Disease": finder.diseases,
        "Drug": finder.drugs,
        "Metabolite": finder.metabolites,
        "Measure": finder.measures,
    }
    symbol = text.upper()
    found = {"Gene": [Entity(symbol, symbol)] if symbol in index.genes else []}
    for label, resolver in resolvers.items():
        match = resolver.match(text)
        found[label] = match.entities or match.members
    for label, entities in found.items():
        for entity in entities:
            yield {
                "label": label,
                "id": entity.id,
                "name": entity.name,
                "matched": text,
                "links": index.links[label].get(entity.id, 0),
                "exact": True,
            }
