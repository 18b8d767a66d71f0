"""Pathways and drug classes in which the altered entries are over-represented."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.panel.enrichment import enrichment
from metabolink.names.entities import Entity
from metabolink.questions.panel.findings import Findings
from metabolink.questions.panel.matching import Matches, Panel, most_extreme

FEWEST_IN_A_PATHWAY = 2  # measured members
SHOWN_MEMBERS = 8


class NamedSet(NamedTuple):
    id: str
    name: str
    members: Sequence[str]  # the ids of metabolites, or of measures


@dataclass
class Enrichment:
    kind: str
    sets: Sequence[NamedSet]
    members: Array  # sets x rows
    names: Sequence[str]  # of the rows
    z: Array  # rows x samples
    altered: Array
    has_background: bool

    def __post_init__(self) -> None:
        self._p_values, self.rates = enrichment(self.members, self.altered, np.isfinite(self.z))

    def rows(self, sample: int, top: int) -> Iterator[dict[str, Any]]:
        altered = np.flatnonzero(self.altered[:, sample])
        altered = altered[np.argsort(-np.abs(self.z[altered, sample]), kind="stable")]
        hits = self.members[:, altered]
        order = np.argsort(self._p_values[:, sample], kind="stable")
        for rank, n in enumerate(order[hits[order].any(axis=1)][:top], 1):
            p_value = max(float(self._p_values[n, sample]), np.finfo(float).tiny)
            names = [self.names[row] for row in altered[hits[n]]]
            more = [f"and {len(names) - SHOWN_MEMBERS} more"] if len(names) > SHOWN_MEMBERS else []
            yield {
                "kind": self.kind,
                "target_id": self.sets[n].id,
                "target": self.sets[n].name,
                "score": round(abs(float(np.log10(p_value))), 4),
                "rank": rank,
                "metabolites": "; ".join(names[:SHOWN_MEMBERS] + more),
                "p_value": p_value if self.has_background else None,
                "fdr": float(self.rates[n, sample]) if self.has_background else None,
            }


def of_pathways(pathways: Sequence[NamedSet], panel: Panel) -> Enrichment:
    """Against what was measured. Pathways with the same measured members are tested once."""
    distinct: dict[tuple[int, ...], NamedSet] = {}
    for pathway in pathways:
        if len(measured := panel.holding(pathway.members)) >= FEWEST_IN_A_PATHWAY:
            distinct.setdefault(measured, pathway)
    members = np.zeros((len(distinct), len(panel.analytes)), bool)
    for n, measured in enumerate(distinct):
        members[n, measured] = True
    names = [analyte.name for analyte in panel.analytes]
    return Enrichment(
        "pathway", list(distinct.values()), members, names, panel.z, panel.altered, True
    )


def of_drugs(
    drugs: Sequence[NamedSet], screened: Sequence[Entity], findings: Findings, matches: Matches
) -> Enrichment:
    """The atlas tested every pair, so only the links that it found count.

    Where it is not known what was measured, all its measures are taken to have been.
    """
    entries_of = defaultdict(list)
    for n, measure in enumerate(matches.measures):
        if measure:
            entries_of[measure.id].append(n)
    covered = [n for n, measure in enumerate(screened) if measure.id in entries_of]
    chosen = most_extreme(findings.z, [entries_of[screened[n].id] for n in covered])
    shape = len(screened), len(findings.samples)
    z = np.full(shape, np.nan if findings.has_background else 0.0)
    altered = np.zeros(shape, bool)
    z[covered] = np.take_along_axis(findings.z, chosen, 0)
    altered[covered] = np.take_along_axis(findings.altered, chosen, 0)
    linked = [set(drug.members) for drug in drugs]
    members = np.array([[m.id in links for m in screened] for links in linked], bool)
    members = members.reshape(len(drugs), len(screened))
    names = [measure.name for measure in screened]
    return Enrichment("drug", drugs, members, names, z, altered, findings.has_background)
