"""Finds the entity that a user means in this database, and notes what was matched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import task_named
from metabolink.ingest.linking.diseases import METHODS
from metabolink.names import entities as names
from metabolink.names.concepts import Vocabulary
from metabolink.names.disease_words import usual_meanings
from metabolink.names.diseases import DiseaseResolver, are_said_alike, concept_resolver
from metabolink.names.entities import Entity, Match, MetaboliteResolver, Resolver
from metabolink.names.spelling import folded
from metabolink.notes import note
from metabolink.store.mappings import diseases_of_gene, diseases_on_term, others_on_same_term
from metabolink.store.reactions import enzyme_genes, find_gene
from metabolink.store.source_tables import Store
from metabolink.store.tables import tuples

MOST_SUBTYPES = 3  # that answer for their group; of more, the user chooses one
_CLOSE_SYMBOL = 0.7  # the likeness from which a gene is suggested


@dataclass(frozen=True)
class Found(Entity):
    label: str


class Finder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def _store(self) -> Store:
        return Store(self._graph)

    @cached_property
    def metabolites(self) -> MetaboliteResolver:
        return names.metabolite_resolver(self._store.nodes("Metabolite"))

    @cached_property
    def measures(self) -> Resolver:
        return names.measure_resolver(self._store.nodes("Measure"))

    @cached_property
    def drugs(self) -> Resolver:
        return names.drug_resolver(self._store.nodes("Drug"), by_class=True)

    @cached_property
    def diseases(self) -> DiseaseResolver:
        return DiseaseResolver(self._store.nodes("Disease"), partial(diseases_of_gene, self._graph))

    @cached_property
    def terms(self) -> Resolver:
        return names.term_resolver(self._store.nodes("DiseaseTerm"))

    @cached_property
    def _concepts(self) -> DiseaseResolver:
        return concept_resolver(self._store.table("mondo", "concept_rows"))

    @cached_property
    def _mondo(self) -> Vocabulary:
        return Vocabulary(self._store.table("mondo", "concept_rows"))

    @cached_property
    def _mondo_ids(self) -> dict[str, str | None]:
        return dict(tuples(self.diseases.entities, "id", "mondo_id"))

    def metabolite(self, text: str) -> Found:
        return _found(text, self.metabolites.one(text), "Metabolite")

    def measure(self, text: str) -> Found:
        return _found(text, self.measures.one(text), "Measure")

    def drug(self, text: str) -> Found:
        drug = self.drugs.one(text)
        if self.drugs.match(text).tier != "class":
            return _found(text, drug, "Drug")
        note(f"'{text}' belongs to {drug}, by a model-written table. The atlas tested the class.")
        return Found(drug.id, drug.name, "Drug")

    def gene(self, text: str) -> Found:
        found = find_gene(self._graph, text)
        if found is None:
            near = get_close_matches(text.upper(), enzyme_genes(self._graph), cutoff=_CLOSE_SYMBOL)
            hint = f"\nDid you mean: {'; '.join(near)}?" if near else ""
            raise NameNotResolvedError(f"No gene has the symbol '{text}'.{hint}")
        gene, has_reaction = found
        if not has_reaction:
            note(f"No loaded reaction (human-gem) names {gene}, so only its annotations count.")
        return Found(gene, f"{gene} defect", "Gene")

    def term(self, text: str) -> Found:
        return _found(text, self.terms.one(text), "DiseaseTerm")

    def disease_or_term(self, text: str) -> list[Found]:
        """One Disease; or those most directly mapped to the term so named; or else that term."""
        match = self.diseases.match(text)
        if match.entities or match.refusal:
            disease = _found(text, self.diseases.one(text), "Disease")
            if alike := others_on_same_term(self._graph, disease.id):
                note(f"On the same term, with links of their own: {'; '.join(alike)}.")
            return [disease]
        term_match = self.terms.match(text)
        if len(term_match.entities) != 1 or _may_be_narrower(term_match):
            own_term = self._term_through_mondo(text)
            if not own_term and (subtypes := self._subtypes(text, term_match.entities)):
                return subtypes
            term_match = own_term or self._unless_another_disease(term_match)
        terms = term_match.entities
        if not terms and self.drugs.match(text).entities:
            raise NameNotResolvedError(f"'{text}' is a drug, not a disease.")
        if term_match.refusal:
            raise NameNotResolvedError(self.terms.problem(term_match))
        if not terms:
            near = self.terms.entities["name"].to_pylist()
            raise NameNotResolvedError(self.diseases.problem(match, near))
        if len(terms) > 1:
            raise NameNotResolvedError(self.terms.problem(Match(text, terms)))
        mapped = diseases_on_term(self._graph, terms[0].id, METHODS)
        if term_match.tier == "synonym":
            mapped = [row for row in mapped if not self._are_apart_in_mondo(text, row[0])]
        if not mapped:
            return [_found(text, terms[0], "DiseaseTerm")]
        best = min(METHODS.index(method) for *_, method in mapped)
        found = [Found(one, name, "Disease") for one, name, m in mapped if m == METHODS[best]]
        others = [name for _, name, method in mapped if method != METHODS[best]]
        also = f" Also on that term: {'; '.join(others)}." if others else ""
        note(f"'{text}' is {'; '.join(map(str, found))}, by the term {terms[0]}.{also}")
        return found

    def _concept(self, text: str) -> Entity | None:
        found = self._concepts.match(text).entities
        return found[0] if len(found) == 1 else None

    def _are_apart_in_mondo(self, text: str, disease_id: str) -> bool:
        """MeSH lists several distinct diseases as synonyms of one broad term."""
        named = {concept.id for concept in self._concepts.match(text).entities}
        concept = self._mondo_ids.get(disease_id)
        return bool(named and concept and concept not in named)

    def _term_through_mondo(self, text: str) -> Match | None:
        """Mondo knows more names and ids than the vocabulary does."""
        if not (concept := self._concept(text)):
            return None
        mesh_ids = [one for one in self._concepts.other_ids(concept) if one.startswith("MESH:")]
        matches = self.terms.match_all([*mesh_ids, concept.name]).values()
        return next((m for m in matches if len(m.entities) == 1 and not _may_be_narrower(m)), None)

    def _subtypes(self, text: str, terms: Sequence[Entity]) -> list[Found]:
        """The diseases that bear a group's name, as "sialidosis type 2" does.

        Without Mondo's word, a name has to say "type", and no disease may be the term itself.
        """
        if concept := self._concept(text):
            bearers = self.diseases.with_words(concept.name)
            above = {one: self._mondo.ancestors(self._mondo_ids[one.id] or "") for one in bearers}
            kinds = [one for one in bearers if concept.id in above[one]]
            concepts = {self._mondo_ids[one.id] for one in kinds}
            kinds = [one for one in kinds if concepts.isdisjoint(above[one])]
        elif len(terms) == 1 and not self._has_own_disease(terms[0]):
            subtype = re.compile(rf"{re.escape(folded(text))},? (\S+ )?type\b", re.IGNORECASE)
            kinds = [one for one in self.diseases.with_words(text) if subtype.match(one.name)]
        else:
            return []
        if len(kinds) > MOST_SUBTYPES:
            raise NameNotResolvedError(self.diseases.problem(Match(text, kinds)))
        if len(kinds) < 2:  # one alone would pass for the whole group
            return []
        note(f"'{text}' is a group. Of it, the sources have {'; '.join(map(str, kinds))}.")
        return [Found(one.id, one.name, "Disease") for one in kinds]

    def _has_own_disease(self, term: Entity) -> bool:
        methods = {method for *_, method in diseases_on_term(self._graph, term.id, METHODS)}
        return not methods.isdisjoint(("user", "mesh", "name"))

    def _unless_another_disease(self, match: Match) -> Match:
        """A disease that Mondo knows is not the broader term that lists it among its synonyms."""
        if not (concept := self._concept(match.text)):
            return match
        text, refusal = match.text, f"{concept}, of which no loaded source says anything"
        if len(match.entities) != 1:
            match = self.terms.match(concept.name)
        if len(match.entities) == 1:
            if self._concept(match.entities[0].id) in (None, concept):
                return match
            refusal += f".\nThe term {match.entities[0]} lists it. To use that term, give its id"
        return Match(text, refusal=refusal)

    def disease(self, text: str) -> Found:
        """As `disease_or_term`, where only one will do."""
        found = self.disease_or_term(text)
        if len(found) > 1:
            raise NameNotResolvedError(self.diseases.problem(Match(text, list(found))))
        return found[0]

    def pair(self, compound: str, target: str) -> tuple[Found, Found]:
        """A metabolite and a disease, or a measure and a drug."""
        if self.drugs.match(target).entities and not self.diseases.match(target).entities:
            return self.measure(compound), self.drug(target)
        return self.metabolite(compound), self.disease(target)

    def target_ids(self, task: str, texts: Sequence[str]) -> list[str]:
        if task_named(task).target_label == "Drug":
            return [self.drug(text).id for text in texts]
        return [found.id for text in texts for found in self.disease_or_term(text)]

    def of_kind(self, kind: str | None, text: str) -> Found:
        finders = (self.disease, self.metabolite, self.gene, self.drug, self.measure)
        by_kind = {find.__name__: find for find in finders}
        if kind is not None and kind not in by_kind:
            raise InputError(f"There is no kind '{kind}'. Choose from {', '.join(by_kind)}.")
        return by_kind[kind](text) if kind else self.anything(text)

    def anything(self, text: str) -> Found:
        """For commands that take any kind. Terms come last: many share a compound's name."""
        for resolver, find in (
            (self.diseases, self.disease),
            (self.drugs, self.drug),
            (self.metabolites, self.metabolite),
            (self.measures, self.measure),
            (self.terms, self.disease),
        ):
            match = resolver.match(text)
            if match.entities and match.tier != "class":
                return find(text)
        if self.drugs.match(text).entities:  # only now, since estradiol is a metabolite first
            return self.drug(text)
        for resolver in (self.metabolites, self.terms):
            if (match := resolver.match(text)).refusal:
                raise NameNotResolvedError(resolver.problem(match))
        others = (self.diseases, self.drugs, self.measures)
        also = [name for resolver in others for name in resolver.entities["name"].to_pylist()]
        near = self.metabolites.suggestions(text, also)
        hint = f"\nDid you mean: {'; '.join(near)}?" if near else ""
        raise NameNotResolvedError(f"No disease, drug or metabolite matches '{text}'.{hint}")


def _may_be_narrower(match: Match) -> bool:
    """Than its one term: MeSH lists a term's subtypes among its synonyms."""
    is_synonym = match.tier == "synonym" and not usual_meanings(match.text)
    return is_synonym and not are_said_alike(match.text, match.entities[0].name)


def _found(text: str, entity: Entity, label: str) -> Found:
    if folded(text) not in (entity.id.lower(), entity.name.lower()):
        note(f"'{text}' is {entity}.")
    return Found(entity.id, entity.name, label)
