"""From a user's text to loaded diseases: directly, as a group's forms, or through a term."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from metabolink.errors import NameNotResolvedError
from metabolink.graph.connection import Graph
from metabolink.ingest.linking.diseases import METHODS
from metabolink.names.disease_kin import Kin
from metabolink.names.disease_words import has_words, usual_meanings
from metabolink.names.diseases import DiseaseResolver, are_said_alike, concept_resolver
from metabolink.names.entities import Entity, Match, Resolver
from metabolink.names.resolver import listed
from metabolink.names.spelling import folded
from metabolink.notes import note
from metabolink.questions.found import Found, noted
from metabolink.store.mappings import diseases_on_term, others_on_same_term, with_links
from metabolink.store.source_tables import Store

MOST_SUBTYPES = 3  # that answer for their group; of more, the user chooses one
_PROTEIN = re.compile(r"[A-Z][A-Z\d-]{3,}")  # as clinicians shorten it: AADC, GLUT1


class DiseaseFinder:
    def __init__(
        self, graph: Graph, store: Store, diseases: DiseaseResolver, terms: Callable[[], Resolver]
    ) -> None:
        """Most names need neither the terms nor Mondo, so those are read on demand."""
        self._graph, self._store, self._diseases, self._terms = graph, store, diseases, terms

    @cached_property
    def _concepts(self) -> DiseaseResolver:
        return concept_resolver(self._store.table("mondo", "concept_rows"))

    @cached_property
    def _kin(self) -> Kin:
        return Kin(self._diseases.entities, self._store.table("mondo", "concept_rows"))

    def find(self, text: str) -> list[Found]:
        match = self._diseases.match(text)
        if match.entities or match.refusal:
            disease = noted(text, self._diseases.one(text), "Disease")
            if alike := others_on_same_term(self._graph, disease.id):
                note(f"On the same term, with links of their own: {'; '.join(alike)}.")
            elif not self._with_links([disease]):
                self._note_forms(self._kin.concept_id(disease.id))
            return [disease]
        try:
            return self._find_indirectly(match)
        except NameNotResolvedError:
            if _PROTEIN.fullmatch(text.strip()):
                with suppress(NameNotResolvedError):
                    return self.find(f"{text.strip()} deficiency")
            raise

    def _find_indirectly(self, match: Match) -> list[Found]:
        text, terms = match.text, self._terms()
        term_match = terms.match(text)
        if len(term_match.entities) != 1 or _may_be_narrower(term_match):
            concept = self._concept(text)
            if own_term := concept and self._term_of(concept):
                term_match = own_term
            elif kinds := self._subtypes(text, concept, term_match.entities):
                return self._as_group(text, kinds)
            elif concept:
                return self._by_concept(concept, term_match)
            elif term_match.tier == "synonym" and term_match.entities:
                return self._by_synonym(text, term_match.entities)
        if not (term_match.entities or term_match.refusal):
            near = terms.entities["name"].to_pylist()
            raise NameNotResolvedError(self._diseases.problem(match, near))
        return self._by_term(text, term_match)

    def _by_term(self, text: str, match: Match) -> list[Found]:
        if len(match.entities) != 1:
            problem = match if match.refusal else Match(text, match.entities)
            raise NameNotResolvedError(self._terms().problem(problem))
        [term] = match.entities
        found, others = self._on_term(term, text if match.tier == "synonym" else None)
        if not found:
            itself = noted(text, term, "DiseaseTerm")
            if concept := self._concept(term.id):
                self._note_forms(concept.id)
            return [itself]
        also = f" Also on that term: {'; '.join(others)}." if others else ""
        note(f"'{text}' is {'; '.join(map(str, found))}, by the term {term}.{also}")
        return found

    def _on_term(self, term: Entity, synonym: str | None = None) -> tuple[list[Found], list[str]]:
        """The diseases most directly mapped to it, and the names of the others.

        MeSH lists distinct diseases as synonyms, so those that Mondo tells from it are left out.
        """
        mapped = diseases_on_term(self._graph, term.id, METHODS)
        if synonym and (named := {one.id for one in self._concepts.match(synonym).entities}):
            mapped = [row for row in mapped if self._kin.concept_id(row[0]) in (None, *named)]
        best = min((method for *_, method in mapped), key=METHODS.index, default=None)
        found = [Found(one, name, "Disease") for one, name, method in mapped if method == best]
        return found, [name for _, name, method in mapped if method != best]

    def _by_concept(self, concept: Entity, match: Match) -> list[Found]:
        """A disease that Mondo knows is not the broader term that lists it among its synonyms."""
        text = match.text
        if len(match.entities) != 1:
            match = self._terms().match(concept.name)
        term = match.entities[0] if len(match.entities) == 1 else None
        may_be_it = term and self._concept(term.id) in (None, concept)
        if term and may_be_it and self._on_term(term, text)[0]:
            return self._by_term(text, match)
        forms = self._with_links(self._kin.forms(concept.id))
        is_form = term and set(self._ids_on(term)) & {one.id for one in forms}
        if may_be_it and not is_form and not 1 < len(forms) <= MOST_SUBTYPES:
            found = self._by_term(text, match)
            self._note_forms(concept.id)
            return found
        if len(forms) > 1:
            return self._as_group(text, forms)
        refusal = f"'{text}' is {concept}, of which no loaded source says anything."
        if forms:  # one alone would pass for the whole group
            refusal = f"'{text}' is {concept}. Of its forms, only {forms[0]} has links: give that."
        if term:
            refusal += f"\nThe term {term} lists it. To use that term, give its id."
        raise NameNotResolvedError(refusal)

    def _by_synonym(self, text: str, terms: list[Entity]) -> list[Found]:
        """A name that only terms list. One that also lists unrelated diseases vouches for none."""
        strangers = {term: self._strangers(term) for term in terms}
        plain = [term for term in terms if not strangers[term]]
        others = self._kin.diseases_of(one for term in terms for one in strangers[term])
        # Of several terms, one may be for the very disease that the others only list.
        if len(plain) == 1 and not {one.id for one in others}.isdisjoint(self._ids_on(plain[0])):
            terms = plain
        if plain:
            return self._by_term(text, Match(text, terms, "synonym"))
        own = [Entity(one.id, one.name) for term in terms for one in self._on_term(term)[0]]
        choices = list(dict.fromkeys([*own, *others]))
        if len(own) == len(choices) == 1 and has_words(text, own[0].name):  # "acute stroke"
            return self._by_term(text, Match(text, terms, "synonym"))
        bearers = self._diseases.with_words(text) or self._diseases.with_words(text, "aliases")
        if len(meant := [one for one in choices if one in bearers]) == 1:
            return [noted(text, meant[0], "Disease")]
        raise NameNotResolvedError(
            f"'{text}' is listed under {listed(terms)}, along with other diseases.\n"
            + (f"Give the one you mean: {listed(choices)}. " if choices else "")
            + "To use a term, give its id."
        )

    def _ids_on(self, term: Entity) -> list[str]:
        return [one for one, *_ in diseases_on_term(self._graph, term.id, METHODS)]

    def _strangers(self, term: Entity) -> list[str]:
        """The concepts among a term's synonyms that are unrelated to what the term stands for."""
        own = [self._kin.concept_id(one.id) for one in self._on_term(term)[0]]
        if not own and (concept := self._concept(term.id)):
            own = [concept.id]
        names = self._terms().values_of(term, "synonyms")
        return [one.id for one in self._kin.strangers(names, list(filter(None, own)))]

    def _concept(self, text: str) -> Entity | None:
        found = self._concepts.match(text).entities
        return found[0] if len(found) == 1 else None

    def _term_of(self, concept: Entity) -> Match | None:
        """Mondo knows more names and ids than the vocabulary does."""
        ids = self._concepts.values_of(concept, "alt_ids")
        matches = self._terms().match_all(
            [*(i for i in ids if i.startswith("MESH:")), concept.name]
        )
        found = (m for m in matches.values() if len(m.entities) == 1 and not _may_be_narrower(m))
        return next(found, None)

    def _subtypes(self, text: str, concept: Entity | None, terms: list[Entity]) -> list[Entity]:
        """The diseases that bear a group's name, as "sialidosis type 2" does.

        Without Mondo's word, a name has to say "type", and no disease may be the term itself.
        """
        kinds = []
        if concept:
            bearers = self._kin.below(concept.id, self._diseases.with_words(concept.name))
            kinds = self._kin.broadest(bearers)
        elif len(terms) == 1 and not self._has_own_disease(terms[0]):
            subtype = re.compile(rf"{re.escape(folded(text))},? (\S+ )?type\b", re.IGNORECASE)
            kinds = [one for one in self._diseases.with_words(text) if subtype.match(one.name)]
        return kinds if len(kinds) > 1 else []

    def _as_group(self, text: str, kinds: list[Entity]) -> list[Found]:
        if len(kinds) > MOST_SUBTYPES:
            raise NameNotResolvedError(self._diseases.problem(Match(text, kinds)))
        note(f"'{text}' is a group. Of it, the sources have {listed(kinds)}.")
        return [Found(one.id, one.name, "Disease") for one in kinds]

    def _has_own_disease(self, term: Entity) -> bool:
        methods = {method for *_, method in diseases_on_term(self._graph, term.id, METHODS)}
        return not methods.isdisjoint(("user", "mesh", "name"))

    def _with_links(self, diseases: Sequence[Entity]) -> list[Entity]:
        linked = with_links(self._graph, [one.id for one in diseases])
        return [one for one in diseases if one.id in linked]

    def _note_forms(self, concept_id: str | None) -> None:
        if concept_id and (forms := self._with_links(self._kin.forms(concept_id))):
            note(f"It has no links itself. These forms of it have: {listed(forms)}.")


def _may_be_narrower(match: Match) -> bool:
    """Than its one term: MeSH lists a term's subtypes among its synonyms."""
    is_synonym = match.tier == "synonym" and not usual_meanings(match.text)
    return is_synonym and not are_said_alike(match.text, match.entities[0].name)
