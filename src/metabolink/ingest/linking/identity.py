"""One disease, one node: which rows of which sources name the same disease.

Sources are taken in order of precedence, never of loading. A row joins an earlier node that has
its name, its concept in Mondo, or its OMIM id. Otherwise it starts a node, and names it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from metabolink.names.concepts import Concept, Vocabulary
from metabolink.names.disease_words import name_key
from metabolink.names.identifiers import disease_id
from metabolink.store.tables import table, table_of_rows

Row = dict[str, Any]


@dataclass(frozen=True)
class Claims:
    """The diseases that one source names."""

    source: str
    rows: pa.Table  # its own Disease table
    is_catalogue: bool = False  # its ids are exact, and its names only label them
    keeps_names_apart: bool = True  # two of its names are two nodes, even for one concept
    genes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by the rows' ids


@dataclass(eq=False)
class _Node:
    id: str
    name: str
    precedence: int  # of the source that started it
    concept: Concept | None
    twin_of: _Node | None = None
    rows: list[Row] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)
    concepts: list[Concept] = field(default_factory=list)  # of all its rows
    former_ids: list[str] = field(default_factory=list)  # what users may have known it by


def merge_diseases(
    sources: Sequence[Claims], mondo: Vocabulary, medic: Vocabulary
) -> dict[tuple[str, str], pa.Table]:
    """For each source, its `Disease` nodes, and the ids that give way to a node's."""
    merger = _Merger(mondo, medic)
    placed = {claims.source: merger.add(claims) for claims in sources}
    tables, described = {}, set[str]()
    for source, nodes in placed.items():
        ids = sorted(set(nodes.values()))
        rows = [{"id": i} if i in described else _describe(merger.nodes[i], mondo) for i in ids]
        described.update(ids)
        tables[source, "Disease"] = table_of_rows("Disease", rows)
        moved = {given: node for given, node in sorted(nodes.items()) if given != node}
        pairs = {"given_id": list(moved), "node_id": list(moved.values())}
        tables[source, "disease_id_rows"] = table("disease_id_rows", pairs)
    return tables


class _Merger:
    def __init__(self, mondo: Vocabulary, medic: Vocabulary) -> None:
        self._mondo, self._medic = mondo, medic
        self._precedence = 0
        self._by_key: dict[tuple[str, str | None], list[_Node]] = defaultdict(list)
        self.nodes: dict[str, _Node] = {}

    def add(self, claims: Claims) -> dict[str, str]:
        """The node of each row of the next source."""
        self._precedence += 1
        rows = claims.rows.to_pylist()
        concepts = {row["id"]: self._concept(row, claims) for row in rows}

        def order(row: Row) -> tuple[bool, bool, bool, str]:
            """A row that has a node's name goes first, so that no synonym takes its place."""
            concept = concepts[row["id"]]
            is_label = concept and name_key(concept.name) == name_key(row["name"] or "")
            return row["id"] not in self.nodes, not row["omim_id"], not is_label, row["id"]

        placed = {}
        for row in sorted(rows, key=order):
            node = self._node(row, concepts[row["id"]], claims)
            self._join(node, row, concepts[row["id"]], claims)
            placed[row["id"]] = node.id
        return placed

    def _concept(self, row: Row, claims: Claims) -> Concept | None:
        if claims.is_catalogue:
            return self._mondo.concept_of(row, ids_first=True)
        if not len(self._mondo):
            # MEDIC files several OMIM entries under one term, so those ids do not say "the same".
            return self._medic.concept_of(row | {"omim_id": None})
        heading = self._medic.named(row)
        return self._mondo.concept_of(row | {"mesh_id": heading.id} if heading else row)

    def _node(self, row: Row, concept: Concept | None, claims: Claims) -> _Node:
        if claims.keeps_names_apart and row["id"] in self.nodes:
            return self.nodes[row["id"]]
        twin_of = None
        for node in self._candidates(row, concept, claims):
            first_twin = node.twin_of or node
            if not (claims.keeps_names_apart and claims.source in first_twin.sources):
                return first_twin
            if concept and concept is node.concept:
                twin_of = twin_of or first_twin
        name = row["name"] or (concept.name if concept else row["id"])
        if claims.is_catalogue and concept:  # Mondo's label reads better than OMIM's title
            name = concept.name[0].upper() + concept.name[1:]
        node_id = disease_id(name) if claims.is_catalogue and name != row["id"] else row["id"]
        if node_id in self.nodes:  # one title for two diseases
            node_id = f"{node_id} ({row['id'].lower()})"
        self.nodes[node_id] = _Node(node_id, name, self._precedence, concept, twin_of)
        return self.nodes[node_id]

    def _candidates(self, row: Row, concept: Concept | None, claims: Claims) -> list[_Node]:
        """The nodes that this row may be: the earliest source's first, and its surest first."""
        found = (
            self._by_key["id", row["id"]] + self._by_key["concept", concept.id if concept else None]
        )
        alike = self._by_key["name", name_key(row["name"] or "")]
        alike = alike + self._by_key["omim", row["omim_id"]]
        found += [node for node in alike if self._may_be(node, row, concept, claims)]
        if not claims.is_catalogue and not found:
            if heading := self._medic.named(row):
                found += _only(self._by_key["term", heading.id])
            if not concept and len(genes := claims.genes.get(row["id"], ())) == 1:
                found += _only(self._by_key["gene", genes[0]])
        return sorted(found, key=lambda node: node.precedence)

    def _may_be(self, node: _Node, row: Row, concept: Concept | None, claims: Claims) -> bool:
        """Sources give a disease's OMIM id to its subtypes too, and now and then a wrong one."""
        catalogue = row["id"].partition(":")[0]
        if claims.is_catalogue and any(r["id"].startswith(f"{catalogue}:") for r in node.rows):
            return False  # another entry of the same catalogue
        return self._mondo.are_related(node.concept, concept)

    def _join(self, node: _Node, row: Row, concept: Concept | None, claims: Claims) -> None:
        node.rows.append(row)
        node.sources.add(claims.source)
        if claims.keeps_names_apart:
            node.former_ids.append(row["id"])
        if concept and node.concept and concept.id in self._mondo.ancestors(node.concept.id):
            concept = None  # the row is this subtype, but the rest of its group is not
        if concept and concept not in node.concepts:
            node.concepts.append(concept)
        keys = [("id", row["id"]), ("omim", row["omim_id"]), ("concept", concept and concept.id)]
        keys += [("name", name_key(name)) for name in {row["name"] or "", node.name}]
        keys += [("gene", gene) for gene in claims.genes.get(row["id"], ()) if row["omim_id"]]
        if not claims.is_catalogue and (term := self._medic.concept_of(row | {"omim_id": None})):
            keys.append(("term", term.id))
        for kind, value in keys:
            if value and node not in self._by_key[kind, value]:
                self._by_key[kind, value].append(node)


def _only(nodes: list[_Node]) -> list[_Node]:
    return nodes if len({node.twin_of or node for node in nodes}) == 1 else []


def _describe(node: _Node, mondo: Vocabulary) -> Row:
    in_mondo = [concept for concept in node.concepts if concept.id.startswith("MONDO:")]
    names = [row["name"] for row in node.rows]
    ids = []
    for concept in in_mondo:  # first, since a source's OMIM id may be its gene's, or outdated
        names += [concept.name, *concept.synonyms]
        ids += [concept.id, *concept.xrefs]
    for row in node.rows:
        ids += [row["omim_id"] and f"OMIM:{row['omim_id']}", row["mesh_id"]]
        ids += row["alt_ids"] or ()
    ids += node.former_ids
    mondo_id = in_mondo[0].id if in_mondo else None
    ids = [i for i in dict.fromkeys(ids) if i]
    aliases = {name.casefold(): name for name in reversed(names) if name}
    aliases.pop(node.name.casefold(), None)
    return {
        "id": node.id,
        "name": node.name,
        "omim_id": next((i.removeprefix("OMIM:") for i in ids if i.startswith("OMIM:")), None),
        "mesh_id": next(filter(None, (row["mesh_id"] for row in node.rows)), None),
        "mondo_id": mondo_id,
        "mondo_definition": next(filter(None, (one.definition for one in in_mondo)), None),
        "mondo_lineage": mondo.lineage(in_mondo[0]) if in_mondo else None,
        "aliases": sorted(aliases.values()) or None,
        "alt_ids": [i for i in ids if i not in (node.id, mondo_id)] or None,
        "twin_of": node.twin_of and node.twin_of.id,
        "incidence": next(filter(None, (row["incidence"] for row in node.rows)), None),
    }
