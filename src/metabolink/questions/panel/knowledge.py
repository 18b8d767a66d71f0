"""All that the graph knows of diseases' markers, kept until the data changes."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources

from metabolink.graphml.panel import markers, relatives
from metabolink.graphml.panel.markers import SIGNS, Candidate, Change, Profile
from metabolink.graphml.panel.profiles import Expectations
from metabolink.names.acyls import as_assayed
from metabolink.names.analytes import MetaboliteResolver

CLASS = "class:"

GeneEffect = tuple[str, int, float]  # a marker, its sign or 0, and the effect's strength
Prediction = tuple[str, float, str | None]  # a metabolite, the link's score, and its direction


@dataclass(frozen=True)
class Marker:
    """A compound, a class of compounds or a ratio. Parts are metabolites' ids or `class:` keys."""

    name: str
    parts: Sequence[str]
    below: Sequence[str] = ()  # a ratio's denominator

    @property
    def is_class(self) -> bool:
        return not self.below and any(part.startswith(CLASS) for part in self.parts)


class Markers(dict[str, Marker]):
    """By id. Any metabolite is a marker too, which is made when first asked for."""

    def __init__(self, markers: Mapping[str, Marker], names: Mapping[str, str]) -> None:
        super().__init__(markers)
        self._names = names

    def __missing__(self, one: str) -> Marker:
        return self.setdefault(one, Marker(as_assayed(self._names.get(one, one)), [one]))


@dataclass
class Knowledge:
    diseases: Mapping[str, Candidate]  # by id; twins share one
    markers: Markers
    effects: Mapping[str, Sequence[GeneEffect]]  # by gene
    resolver: MetaboliteResolver = field(repr=False)
    gene_aliases: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        distinct = list({disease.id: disease for disease in self.diseases.values()}.values())
        self._by_gene = defaultdict(list)
        for disease in distinct:
            for gene in disease.genes if len(disease.genes) <= markers.MOST_GENES else ():
                self._by_gene[gene].append(disease)
        self.candidates = [d for d in distinct if d.links or any(map(self.effects.get, d.genes))]
        self.linked = {link.marker for disease in distinct for link in disease.links}
        self._expectations: dict[tuple[str, bool, str | None], Expectations] = {}
        self.everyday: dict[Change, str] = {}  # with its cause
        self._treatments: dict[Change, list[str]] = defaultdict(list)
        everyday, treatments = _table("everyday_changes.tsv"), _table("treatments.tsv")
        ids = self._ids_of(
            [row["marker"] for row in everyday]
            + [row[column] for row in treatments for column in ("raised", "finding")]
        )
        for row in everyday:
            changes = [(one, SIGNS[row["direction"]]) for one in ids[row["marker"]]]
            self.everyday |= dict.fromkeys(changes, row["cause"])
        for row in treatments:
            for given in ids[row["raised"]][:1]:
                for finding in ids[row["finding"]]:
                    self._treatments[finding, SIGNS[row["direction"]]].append(given)

    def expectations(
        self,
        fluid: str,
        is_study: bool,
        run: str | None = None,
        predictions: Mapping[str, Sequence[Prediction]] | None = None,
    ) -> Expectations:
        """`predictions` are those of the stored `run`, by disease."""
        if (fluid, is_study, run) not in self._expectations:
            linked = [markers.from_links(disease.links, fluid) for disease in self.candidates]
            profiles = []
            for disease, profile in zip(
                self.candidates, relatives.with_relatives(self.candidates, linked), strict=True
            ):
                predicted = markers.from_predictions((predictions or {}).get(disease.id, ()))
                profiles.append(markers.combined([profile, self.mechanism(disease), predicted]))
            names = {one: self.markers[one].name for one, _ in self._treatments}
            profiles = markers.in_daily_life(profiles, self.everyday, self._treatments, names)
            scales = [relatives.REPEAT if r else 1 for r in relatives.repeats(self.candidates)]
            self._expectations[fluid, is_study, run] = Expectations(
                list(map(markers.balanced, profiles, scales)),
                [markers.prior(disease, is_study) for disease in self.candidates],
            )
        return self._expectations[fluid, is_study, run]

    def diseases_of_gene(self, symbol: str) -> list[Candidate]:
        return self._by_gene.get(symbol) or self._by_gene.get(self.gene_aliases.get(symbol, ""), [])

    def mechanism(self, disease: Candidate) -> Profile:
        if len(disease.genes) > markers.MOST_GENES:
            return {}
        effects = [(g, *effect) for g in disease.genes for effect in self.effects.get(g, ())]
        return markers.from_effects(effects, len(disease.genes))

    def _ids_of(self, names: Iterable[str]) -> dict[str, Sequence[str]]:
        compounds = [name for name in dict.fromkeys(names) if not name.startswith(CLASS)]
        analytes = self.resolver.identify([[name] for name in compounds])
        found = {name: analyte.ids for name, analyte in zip(compounds, analytes, strict=True)}
        return {name: found.get(name, [name]) for name in names}


def _table(name: str) -> list[dict[str, str]]:
    lines = (resources.files(__package__) / name).read_text("utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if line[:1] != "#"), delimiter="\t"))
