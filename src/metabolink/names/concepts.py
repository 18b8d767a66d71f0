"""A vocabulary of diseases, Mondo or MEDIC, as the judge of what a source's row names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import pyarrow as pa

from metabolink.names.disease_words import (
    catalogue_id,
    name_key,
    usual_meanings,
    without_abbreviation,
)

# Shorter synonyms, such as PD, are abbreviations that mean something else to most people.
SHORTEST_SYNONYM = 3


@dataclass(frozen=True, eq=False)
class Concept:
    id: str
    name: str
    synonyms: list[str]
    xrefs: list[str]
    parents: list[str]
    definition: str | None


class Vocabulary:
    def __init__(self, concepts: pa.Table) -> None:
        """From `concept_rows`."""
        columns = concepts.select([entry.name for entry in fields(Concept)]).to_pydict().values()
        self._concepts = {
            one: Concept(one, name, synonyms or [], xrefs or [], parents or [], definition)
            for one, name, synonyms, xrefs, parents, definition in zip(*columns, strict=True)
        }

    def __len__(self) -> int:
        return len(self._concepts)

    def get(self, concept_id: str) -> Concept | None:
        return self._concepts.get(concept_id)

    def concept_of(self, row: Mapping[str, Any], ids_first: bool = False) -> Concept | None:
        """The concept of a source's disease: by its name or a synonym, else by an id."""
        ids = [*(row["alt_ids"] or ()), row["mesh_id"], row["omim_id"] and f"OMIM:{row['omim_id']}"]
        ids.append(catalogue_id(row["name"] or ""))
        by_id = [found[0] for i in ids if len(found := self._by_id.get(i, [])) == 1]
        if not ids_first and row["name"]:
            by_name = self.by_name(row["name"])
            agreeing = [c for c in by_name if c.name.casefold() == row["name"].casefold()]
            agreeing += [concept for concept in by_name if concept in by_id]
            if agreeing:
                return agreeing[0]
            if len(by_name) == 1:
                # A group lists its members' old names as synonyms. The id tells which is meant.
                is_synonym = name_key(by_name[0].name) != name_key(row["name"])
                members = [c for c in by_id if is_synonym and by_name[0].id in self.ancestors(c.id)]
                return (members or by_name)[0]
        return next(iter(by_id), None)

    def named(self, row: Mapping[str, Any]) -> Concept | None:
        """The concept that the row names by its own heading or id, not through a synonym."""
        found = self._by_id.get(row["mesh_id"]) or self._names.get(name_key(row["name"] or ""))
        return found[0] if found and len(found) == 1 else None

    def are_related(self, first: Concept | None, second: Concept | None) -> bool:
        """False only where the vocabulary has both, and neither is a kind of the other."""
        if not (first and second and first.id in self._concepts and second.id in self._concepts):
            return True
        # Mondo files "susceptibility to asthma" apart from asthma.
        words = sorted(
            (set(name_key(concept.name).split()) for concept in (first, second)), key=len
        )
        return (
            words[0] <= words[1]
            or first.id in self.ancestors(second.id)
            or second.id in self.ancestors(first.id)
        )

    def ancestors(self, concept_id: str) -> list[str]:
        """The nearest first."""
        return _reached(concept_id, self._parents)

    def descendants(self, concept_id: str) -> list[str]:
        return _reached(concept_id, self._children)

    def lineage(self, concept: Concept) -> list[str]:
        """Its name and those of its ancestors."""
        above = map(self._concepts.get, self.ancestors(concept.id))
        return [one.name for one in (concept, *above) if one]

    def by_name(self, name: str) -> list[Concept]:
        found = []
        for meaning in usual_meanings(name):
            found += next(filter(None, (self._by_key(name_key(n)) for n in meaning.names)), [])
        return found if usual_meanings(name) else self._by_key(without_abbreviation(name))

    def _by_key(self, key: str) -> list[Concept]:
        return self._names.get(key) or self._synonyms.get(key) or []

    @cached_property
    def _parents(self) -> dict[str, Sequence[str]]:
        return {concept.id: concept.parents for concept in self._concepts.values()}

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for concept in self._concepts.values():
            for parent in concept.parents:
                found[parent].append(concept.id)
        return found

    @cached_property
    def _by_id(self) -> dict[str, list[Concept]]:
        found = defaultdict(list)
        for concept in self._concepts.values():
            for xref in {concept.id, *concept.xrefs}:
                found[xref].append(concept)
        return found

    @cached_property
    def _names(self) -> dict[str, list[Concept]]:
        found = defaultdict(list)
        for concept in self._concepts.values():
            found[name_key(concept.name)].append(concept)
        return found

    @cached_property
    def _synonyms(self) -> dict[str, list[Concept]]:
        found = defaultdict(list)
        for concept in self._concepts.values():
            for key in {name_key(s) for s in concept.synonyms if len(s) >= SHORTEST_SYNONYM}:
                found[key].append(concept)
        return found


def _reached(start: str, steps: Mapping[str, Sequence[str]]) -> list[str]:
    """All that the steps lead to from the start, the nearest first."""
    found, seen = [start], {start}
    for one in found:  # which grows meanwhile
        new = [other for other in steps.get(one, ()) if other not in seen]
        found += new
        seen.update(new)
    return found[1:]
