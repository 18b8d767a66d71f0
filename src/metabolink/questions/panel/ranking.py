"""The diseases that best account for each sample, with what speaks for and against them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.panel import scoring
from metabolink.graphml.panel.markers import DIRECTIONS, Candidate, Change, Expectation
from metabolink.graphml.panel.profiles import Column, Expectations, TableProfiles, class_gain
from metabolink.graphml.panel.scoring import SampleScorer
from metabolink.questions.panel.findings import DIRECTION
from metabolink.questions.panel.knowledge import Knowledge, Marker
from metabolink.questions.panel.matching import Panel

Row = dict[str, Any]

SHOWN_FOR = 6  # markers, where there are values; a list of names shows all
SHOWN_AGAINST = 4
LEAST_SHARE = 0.05  # of the strongest marker's support, for one to be shown
SHOWN_NEXT = 3
RIVALS = 5  # the best diseases, from which a further measurement should tell one apart
WORTH_MEASURING = 0.15  # the least weight
PLOTTED = 14


@dataclass
class Scored:
    """One sample's scores, for the diseases of `Ranker.table`."""

    sample: int
    scorer: SampleScorer
    scores: Array
    evidence: Array  # for each marker as raised, and then as lowered
    order: Array  # the diseases that something speaks for, the best first
    p_values: Array | None = None
    rates: Array | None = None


class Ranker:
    def __init__(self, knowledge: Knowledge, known: Expectations, panel: Panel) -> None:
        self._knowledge, self._known, self._panel = knowledge, known, panel
        self._measured: dict[str, Column] = {}
        gains = {}
        for one in known.markers:
            marker = knowledge.markers[one]
            column = Column(panel.holding(marker.parts), panel.holding(marker.below))
            if not column.analytes or (marker.below and not (column.below and panel.is_signed)):
                continue
            self._measured[one] = column
            if not marker.below and (marker.is_class or len(column.analytes) > 1):
                gains[one] = class_gain(len(column.analytes))
        self.table = TableProfiles(
            known,
            self._measured,
            gains,
            len(panel.analytes),
            panel.is_signed,
            panel.findings.is_study,
        )
        self._z = panel.z if panel.findings.is_calibrated else scoring.rescaled(panel.z)
        self._evidence = scoring.signed_evidence(self._z)
        self._worth_measuring: dict[int, list[tuple[Change, Expectation]]] = {}

        means = self.table.matrices.numerators
        with np.errstate(invalid="ignore"):
            self._marker_z, self._marker_effect = (
                (means @ np.nan_to_num(values)) / (means @ np.isfinite(values))
                for values in (panel.z, panel.z if panel.effect is None else panel.effect)
            )

    def score(self, sample: int, with_p_values: bool = True) -> Scored:
        is_complete = self._panel.findings.has_background
        matrices = self.table.matrices
        scorer = SampleScorer(matrices, self._z[:, sample], self._evidence[:, sample], is_complete)
        scores, evidence = scorer.scores(), scorer.marker_evidence()
        order = np.argsort(-scores, kind="stable")
        scored = Scored(
            sample, scorer, scores, evidence, order[(matrices.weights @ evidence)[order] > 0]
        )
        if with_p_values and is_complete and len(scores):
            scored.p_values, scored.rates = scorer.significance(scores)
        return scored

    def rows(self, scored: Scored, top: int) -> Iterator[Row]:
        for rank, place in enumerate(scored.order[:top], 1):
            supporting, against = self._reasons(scored, place)
            yield self.summary(scored, place) | {
                "kind": "disease",
                "rank": rank,
                "metabolites": "; ".join(supporting),
                "against": "; ".join(against) or None,
                "measure_next": "; ".join(self._measure_next(scored, place)) or None,
            }

    def disease_at(self, place: int) -> Candidate:
        return self._knowledge.candidates[int(self.table.diseases[place])]

    def summary(self, scored: Scored, place: int) -> Row:
        disease = self.disease_at(place)
        return {
            "target_id": disease.id,
            "target": disease.name,
            "score": round(float(scored.scores[place]), 5),
            "p_value": None if scored.p_values is None else float(scored.p_values[place]),
            "fdr": None if scored.rates is None else float(scored.rates[place]),
            "omim_id": disease.omim_id,
            "mondo_id": disease.mondo_id,
            "genes": "; ".join(disease.genes) or None,
        }

    def marker_points(self, scored: Scored, place: int) -> list[Row]:
        """A disease's weightiest markers with their values in this sample, for a plot."""
        positions, columns, weights = self._markers_of(place)
        count = len(self.table.columns)
        support = weights * scored.evidence[columns]
        points: dict[int, Row] = {}
        is_altered = np.abs(self._marker_z[columns % count, scored.sample]) >= scoring.ALTERED_Z
        for n in np.lexsort((-weights, -support * is_altered)):
            column, sign = columns[n] % count, 1 if columns[n] < count else -1
            found = self.table.basis(positions[n])[1]
            # An inferred marker that is normal counts for nothing, either way.
            is_idle = found.basis != "link" and not (support[n] and is_altered[n])
            if not scored.scorer.has_value[column] or self.table.columns[column].below or is_idle:
                continue
            agrees = sign * self._marker_z[column, scored.sample] > 0 or not found.is_signed
            verdict = "unchanged" if not is_altered[n] else "for" if agrees else "against"
            point = {
                "metabolite": self._name(positions[n], column),
                "effect": float(np.nan_to_num(self._marker_effect[column, scored.sample])),
                "expected": DIRECTIONS[sign] if found.is_signed and self._panel.is_signed else None,
                "verdict": verdict,
                "basis": found.detail if found.basis == "link" else found.basis,
            }
            points.setdefault(column, point)
            if len(points) == PLOTTED:
                break
        return list(points.values())

    def _markers_of(self, place: int) -> tuple[range, Array, Array]:
        weights = self.table.matrices.weights
        start, end = weights.indptr[place : place + 2]
        return range(start, end), weights.indices[start:end], weights.data[start:end]

    def _reasons(self, scored: Scored, place: int) -> tuple[list[str], list[str]]:
        positions, columns, weights = self._markers_of(place)
        count, is_signed = len(self.table.columns), self._panel.is_signed
        support = weights * scored.evidence[columns]
        strongest = np.argsort(-support, kind="stable")[: SHOWN_FOR if is_signed else None]
        least = max(LEAST_SHARE * support.max() if is_signed else 0, 1e-9)
        chosen = [n for n in strongest if support[n] >= least]
        if not is_signed:  # known links first, and no class whose members are all named
            analytes = {n: self.table.columns[columns[n]].analytes for n in chosen}
            named = {own[0] for own in analytes.values() if len(own) == 1}
            chosen = [n for n, own in analytes.items() if len(own) == 1 or set(own) - named]
            chosen.sort(key=lambda n: self.table.basis(positions[n])[1].basis != "link")
        supporting = [self._supporting(scored.sample, positions[n], columns[n]) for n in chosen]

        signs = np.where(columns < count, 1, -1)
        moved = signs * self._marker_z[columns % count, scored.sample]
        cost = self.table.penalty[positions.start : positions.stop] * (moved < 1) * (2 - moved)
        if is_signed:
            # Links without a direction are named only for a disease that has no others.
            has_sign = self.table.has_sign[positions.start : positions.stop]
            cost *= has_sign if (has_sign & (cost > 0)).any() else moved > -1
        spoken_for = {columns[n] % count for n in chosen}
        against = []
        for n in np.argsort(-np.nan_to_num(cost), kind="stable")[:SHOWN_AGAINST]:
            column = columns[n] % count
            if cost[n] > 0 and column not in spoken_for and not self.table.columns[column].below:
                name, value = self._name(positions[n], column), self._value(scored.sample, column)
                is_known = is_signed and self.table.has_sign[positions[n]]
                state = f"expected {DIRECTIONS[signs[n]] if is_known else 'to change'}"
                against.append(f"{name}{value} ({state if value else 'not altered'})")
        return supporting, against

    def _supporting(self, sample: int, position: int, cell: int) -> str:
        is_down, column = divmod(int(cell), len(self.table.columns))
        marker, found = self.table.basis(position)
        sign = -1 if is_down else 1
        remarks = {
            "link": [f"known from {found.fluid}"] if found.fluid else [],
            "predicted": [f"predicted {found.detail}"],
            "treatment": [f"as when {found.detail} is treated"],
        }.get(found.basis, [found.basis])
        cause = self._knowledge.everyday.get((marker, sign))
        if cause and self._panel.is_signed and found.basis != "treatment":
            remarks.append(f"or {cause}")
        is_ratio = bool(self.table.columns[column].below)
        value = f" {DIRECTIONS[sign]}" if is_ratio else self._value(sample, column)
        return (
            self._name(position, column) + value + (f" ({', '.join(remarks)})" if remarks else "")
        )

    def _name(self, position: int, column: int) -> str:
        marker = self._knowledge.markers[self.table.basis(position)[0]]
        analytes = self.table.columns[column].analytes
        if marker.below or len(analytes) > 1:
            return marker.name
        own = self._panel.analytes[analytes[0]].name
        return f"{own}, of the {marker.name.lower()}" if marker.is_class else own

    def _value(self, sample: int, column: int) -> str:
        effect = self._marker_effect[column, sample]
        if self._panel.effect is None or math.isnan(effect):
            return ""
        if self._panel.findings.unit == DIRECTION:
            return f" {DIRECTIONS.get(int(np.sign(effect)), 'normal')}"
        return (
            f" {effect:+.1f}"
            if abs(effect) >= 1 or self._panel.findings.unit == "z"
            else f" {effect:+.2g}"
        )

    def _measure_next(self, scored: Scored, place: int) -> list[str]:
        """Its unmeasured markers, by how much more they weigh for it than for its rivals."""
        diseases, profiles = self.table.diseases, self._known.profiles
        rivals = [profiles[diseases[n]] for n in scored.order[: RIVALS + 1] if n != place][:RIVALS]
        merits = []
        for change, found in self._compounds_of(diseases[place]):
            column = self._measured.get(change[0])
            if column and np.isfinite(self._z[column.analytes, scored.sample]).any():
                continue
            shared = sum(rival[change].weight for rival in rivals if change in rival)
            merits.append((found.weight - shared / max(len(rivals), 1), change, found))
        shown: dict[str, str] = {}
        for merit, (one, sign), found in sorted(merits, key=lambda merit: -merit[0]):
            if merit > 0 and len(shown) < SHOWN_NEXT:
                where = f" in {found.fluid}" if found.fluid else ""
                expected = f" ({DIRECTIONS[sign]}{where})" if found.is_signed else ""
                name = self._knowledge.markers[one].name
                shown.setdefault(self._knowledge.resolver.pool_of(one), name + expected)
        return list(shown.values())

    def _compounds_of(self, disease: int) -> Sequence[tuple[Change, Expectation]]:
        """A disease's weighty markers that some sample lacks, and that labs are known to assay."""
        if disease not in self._worth_measuring:
            found = [
                (change, expected)
                for change, expected in self._known.profiles[disease].items()
                if expected.weight >= WORTH_MEASURING
                and expected.basis != "treatment"
                and change[0] in self._knowledge.linked
                and self._is_missing_somewhere(change[0], self._knowledge.markers[change[0]])
            ]
            sure = [(c, e) for c, e in found if e.is_signed and e.basis != "related disease"]
            self._worth_measuring[disease] = sure or found
        return self._worth_measuring[disease]

    def _is_missing_somewhere(self, one: str, marker: Marker) -> bool:
        column = self._measured.get(one)
        return not marker.below and not (
            column and np.isfinite(self._z[list(column.analytes)]).any(axis=0).all()
        )
