"""How the loaded diseases are related to a name, by Mondo's hierarchy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import pyarrow as pa

from metabolink.names import abbreviations
from metabolink.names.concepts import Concept, Vocabulary
from metabolink.names.resolver import Entity


class Kin:
    def __init__(self, diseases: pa.Table, concepts: pa.Table) -> None:
        self._diseases, self._concepts = diseases, concepts

    @cached_property
    def _mondo(self) -> Vocabulary:
        return Vocabulary(self._concepts)

    @cached_property
    def _rows(self) -> dict[str, dict[str, str]]:
        rows = self._diseases.select(["id", "name", "mondo_id", "twin_of"]).to_pylist()
        return {row["id"]: row for row in rows if row["mondo_id"]}

    def concept_id(self, disease_id: str) -> str | None:
        return self._rows[disease_id]["mondo_id"] if disease_id in self._rows else None

    def diseases_of(self, concept_ids: Iterable[str]) -> list[Entity]:
        """Of twins, the first."""
        wanted = set(concept_ids)
        rows = (row for row in self._rows.values() if row["mondo_id"] in wanted)
        return [Entity(row["id"], row["name"]) for row in rows if not row["twin_of"]]

    def forms(self, concept_id: str) -> list[Entity]:
        """The diseases below a concept."""
        return self.diseases_of(self._mondo.descendants(concept_id))

    def broadest(self, diseases: Sequence[Entity]) -> list[Entity]:
        """Those that are no kind of another among them."""
        concepts = {one: self.concept_id(one.id) or "" for one in diseases}
        among = set(concepts.values())
        return [one for one in diseases if among.isdisjoint(self._mondo.ancestors(concepts[one]))]

    def below(self, concept_id: str, diseases: Iterable[Entity]) -> list[Entity]:
        forms = set(self._mondo.descendants(concept_id))
        return [one for one in diseases if self.concept_id(one.id) in forms]

    def strangers(self, names: Iterable[str], concept_ids: Sequence[str]) -> list[Concept]:
        """What these names mean that is neither above nor below each of the concepts."""
        named = (self._mondo.by_name(name) for name in names if not abbreviations.is_short(name))
        own = list(map(self._mondo.get, concept_ids))
        return [
            concept
            for concept in dict.fromkeys(found[0] for found in named if len(found) == 1)
            if "susceptibility" not in concept.name  # which Mondo files apart from its disease
            and not all(self._mondo.are_related(concept, one) for one in own)
        ]
