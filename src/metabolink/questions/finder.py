"""Finds the entity that a user means in this database, and notes what was matched."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property, partial

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import task_named
from metabolink.names import entities as names
from metabolink.names.diseases import DiseaseResolver
from metabolink.names.entities import Match, MetaboliteResolver, Resolver
from metabolink.notes import note
from metabolink.questions.disease_finder import DiseaseFinder
from metabolink.questions.found import Found, noted
from metabolink.store.mappings import diseases_of_gene
from metabolink.store.reactions import enzyme_genes, find_gene
from metabolink.store.source_tables import Store

_CLOSE_SYMBOL = 0.7  # the likeness from which a gene is suggested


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
    def _disease_finder(self) -> DiseaseFinder:
        return DiseaseFinder(self._graph, self._store, self.diseases, lambda: self.terms)

    def metabolite(self, text: str) -> Found:
        return noted(text, self.metabolites.one(text), "Metabolite")

    def measure(self, text: str) -> Found:
        return noted(text, self.measures.one(text), "Measure")

    def drug(self, text: str) -> Found:
        drug = self.drugs.one(text)
        if self.drugs.match(text).tier != "class":
            return noted(text, drug, "Drug")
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
        return noted(text, self.terms.one(text), "DiseaseTerm")

    def disease_or_term(self, text: str) -> list[Found]:
        """One Disease; or those that a group's or a term's name stands for; or else that term."""
        try:
            return self._disease_finder.find(text)
        except NameNotResolvedError:
            if self.drugs.match(text).entities and not self.terms.match(text).entities:
                raise NameNotResolvedError(f"'{text}' is a drug, not a disease.") from None
            raise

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
