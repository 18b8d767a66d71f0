"""What `panel` reads from the graph. Each part is read when first needed, and then kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from metabolink.errors import NotReadyError
from metabolink.graphml.mechanism.effects import CONTESTED, Effect, effects_down_to
from metabolink.graphml.mechanism.network import Reactions
from metabolink.graphml.panel.markers import (
    MECHANISM,
    MOST_GENES,
    WEAKEST_INFERRED,
    Candidate,
    Link,
)
from metabolink.graphml.tasks import DISEASE
from metabolink.graphml.threads import together
from metabolink.names.entities import Entity, metabolite_resolver
from metabolink.notes import note, unheard_notes
from metabolink.questions.panel.knowledge import GeneEffect, Knowledge, Marker, Markers, Prediction
from metabolink.questions.panel.matching import Matcher
from metabolink.questions.panel.sets import NamedSet
from metabolink.questions.panel.verdicts import Predicted
from metabolink.questions.predict.request import Request, predict
from metabolink.questions.workspace import Workspace
from metabolink.store import markers as stored
from metabolink.store import metabolites
from metabolink.store.links import best_by_target
from metabolink.store.reactions import read_reactions
from metabolink.store.runs import TARGET_TOP, Run, find_run, trained_tasks
from metabolink.store.source_tables import Store

FEWEST_IN_A_POOL = 4  # fewer records of one compound are its stereo forms
PREDICTED_DEPTH = 10  # of each disease's predicted links, so many count for a list


class Facts:
    """Get it from `Facts.of`, which keeps one for each version of the data."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._graph = workspace, workspace.graph
        self._store = Store(workspace.graph)

    @classmethod
    def of(cls, workspace: Workspace) -> Facts:
        return workspace.cached("panel", lambda: cls(workspace))

    @cached_property
    def matcher(self) -> Matcher:
        resolver = metabolite_resolver(self._store.nodes("Metabolite"), self._store.nodes("Marker"))
        measured = metabolites.measured_compounds(self._graph)
        pairs = [(Entity(*row[:2]), Entity(*row[2:])) for row in map(tuple, measured)]
        return Matcher(resolver, self._workspace.finder.measures, pairs)

    @cached_property
    def knowledge(self) -> Knowledge:
        # The server works on one while Python unpacks the other.
        diseases, reactions = together(self._diseases, lambda: read_reactions(self._graph))
        resolver = self.matcher.metabolites
        markers = {
            row["id"]: Marker(
                row["name"], row["numerator"] or [row["id"]], row["denominator"] or ()
            )
            for row in self._store.nodes("Marker").to_pylist()
        }
        genes = {g for d in diseases.values() if len(d.genes) <= MOST_GENES for g in d.genes}
        effects = self._effects(reactions, sorted(genes), markers)
        table = resolver.entities
        names = dict(zip(table["id"].to_pylist(), table["name"].to_pylist(), strict=True))
        return Knowledge(
            diseases, Markers(markers, names), effects, resolver, stored.gene_aliases(self._graph)
        )

    @cached_property
    def drugs(self) -> tuple[list[NamedSet], list[Entity]]:
        """The drug classes with their linked measures, and all measures that the atlas tested."""
        screened, linked = metabolites.screened_measures(self._graph), defaultdict(list)
        for measure, _, drugs in screened:
            for drug in drugs:
                linked[drug].append(measure)
        classes = [NamedSet(i, name, linked[i]) for i, name in metabolites.drug_names(self._graph)]
        return classes, [Entity(one, name) for one, name, _ in screened]

    @cached_property
    def pathways(self) -> list[NamedSet]:
        return [NamedSet(*row) for row in stored.metabolic_pathways(self._graph)]

    def run(self, model: str | None) -> Run | None:
        """That model's run. By default the latest, and None if there is none."""
        if model is None and DISEASE.name not in trained_tasks(self._graph, None):
            return None
        return find_run(self._graph, DISEASE.name, model)

    def describe(self, run: Run) -> list[str]:
        trained = f"The predicted links are {run.model}'s, trained on {', '.join(run.links)}."
        return [trained, *filter(None, [run.staleness(self._graph)])]

    def predictions(self, run: Run) -> dict[str, list[Prediction]]:
        def read() -> dict[str, list[Prediction]]:
            found = best_by_target(self._graph, run, PREDICTED_DEPTH)
            return {target: list(map(tuple, links)) for target, links in found.items()}

        return self._workspace.cached(("panel", run.id), read)

    def find_diseases(self, text: str) -> list[str]:
        with unheard_notes():  # a file may have hundreds of diagnoses
            found = self._workspace.finder.disease_or_term(text)
        return [one.id for one in found if one.id in self.knowledge.diseases]

    def disease_facts(
        self, text: str, model: str | None
    ) -> tuple[str, list[Link], list[Predicted]]:
        """A disease's name, links and predictions. A term stands for the diseases mapped to it."""
        found = self._workspace.finder.disease_or_term(text)
        known = [self.knowledge.diseases[one.id] for one in found if one.label == "Disease"]
        links = [link for disease in {d.id: d for d in known}.values() for link in disease.links]
        rows: list[dict[str, Any]] = []
        if self.run(model):
            try:
                rows = predict(self._workspace, Request(disease=text, top=TARGET_TOP, model=model))
            except NotReadyError as error:
                note(f"Without predictions: {error}")
        predicted = [Predicted._make(map(row.get, Predicted._fields)) for row in rows]
        return "; ".join(one.name for one in found), links, predicted

    def _diseases(self) -> dict[str, Candidate]:
        """By id. Twins, which one source lists under several names, are one candidate."""
        rows = {row["id"]: row for row in stored.diseases(self._graph)}
        first_of = {
            one: row["twin_of"] if row["twin_of"] in rows else one for one, row in rows.items()
        }
        own_genes = {one: row["genes"] for one, row in rows.items() if row["genes"]}
        genes: dict[str | None, set[str]] = defaultdict(set)
        links: dict[str, list[Link]] = defaultdict(list)
        for one, symbols in (own_genes or stored.genes_through_terms(self._graph)).items():
            genes[first_of.get(one)].update(symbols)
        for one, attributes in stored.signed_links(self._graph):
            links[first_of[one]] += map(Link._make, attributes)
        concepts = self._store.table("mondo", "concept_rows")
        parents = dict(
            zip(concepts["id"].to_pylist(), concepts["parents"].to_pylist(), strict=True)
        )
        candidates = {
            one: Candidate(
                id=one,
                name=row["name"],
                omim_id=row["omim_id"],
                mondo_id=row["mondo_id"],
                genes=sorted(genes[one]),
                families=_families(row["mondo_id"], parents),
                incidence=row["incidence"],
                phenotype_count=row["phenotype_count"],
                links=links[one],
            )
            for one, row in rows.items()
        }
        return {one: candidates[first] for one, first in first_of.items()}

    def _effects(
        self, reactions: Reactions, genes: Iterable[str], markers: dict[str, Marker]
    ) -> dict[str, list[GeneEffect]]:
        """By gene. The species of a pool of lipids are one marker, which is added to `markers`."""
        found: dict[str, list[GeneEffect]] = defaultdict(list)
        weakest = WEAKEST_INFERRED / MECHANISM
        for gene in genes if reactions.reactions else ():
            by_compound: dict[tuple[str, str], dict[str, Effect]] = defaultdict(dict)
            # A weaker effect of the other sign still leaves a marker's direction open.
            for metabolite, effect in effects_down_to(reactions, gene, CONTESTED * weakest).items():
                if effect.strength >= weakest:
                    by_compound[effect.compound, effect.form][metabolite] = effect
            for (compound, form), effects in by_compound.items():
                if len(effects) >= FEWEST_IN_A_POOL:
                    pool, name = f"pool:{compound}:{form}", compound.removesuffix(" pool")
                    if pool not in markers:
                        species = [
                            m for m, f in reactions.metabolites[compound].items() if f == form
                        ]
                        markers[pool] = Marker(f"{name} as {form}" if form else name, species)
                    effects = {pool: next(iter(effects.values()))}
                found[gene] += [(one, e.sign, e.strength) for one, e in effects.items()]
        return dict(found)


def _families(concept: str | None, parents: Mapping[str, Sequence[str] | None]) -> list[str]:
    """A Mondo concept, its parents and theirs."""
    if concept is None:
        return []
    near = parents.get(concept) or ()
    return sorted({concept, *near, *(far for one in near for far in parents.get(one) or ())})
