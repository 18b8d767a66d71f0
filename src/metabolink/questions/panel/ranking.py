"""Answers `panel`: the diseases and drug classes that could account for altered metabolites."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Array, Side
from metabolink.graphml.panel import scores as panel_scores
from metabolink.graphml.scoring import score_pairs
from metabolink.names.entities import Entity
from metabolink.notes import note
from metabolink.questions.finder import Finder
from metabolink.questions.panel.entries import Entry, match_rows
from metabolink.questions.predict.stored import Row
from metabolink.questions.stored_model import fitted_model
from metabolink.questions.workspace import Workspace
from metabolink.store.inputs import tasks_with_links
from metabolink.store.metabolites import drug_names, screened_measures
from metabolink.store.runs import find_run
from metabolink.store.sides import membership, positions
from metabolink.wording import option

COLUMNS = (
    *("kind", "target_id", "target", "score", "rank", "metabolites", "p_value", "fdr"),
    "model",
)

_SHOWN = 40  # entries whose match is printed
_SUGGESTED = 8
_PREDICTED_SHOWN = 0.01  # the least score at which a predicted link is said to speak for a target


@dataclass
class Candidates:
    """Targets of one kind, with their links."""

    kind: str
    rows: Side
    targets: Side
    known: Array
    scores: Array
    core: Array  # the rows that stand for everything, where it is not known what was measured
    model: str | None = None  # that gave the scores

    def ranked(self, altered: set[str], measured: set[str] | None, top: int) -> list[Row]:
        """Rows that the links do not cover still count for the p-values."""
        panel = np.flatnonzero([one in altered for one in self.rows.ids])
        if not len(panel):
            return []
        universe = np.union1d(self.core, panel)
        if measured is not None:
            universe = np.flatnonzero([one in measured for one in self.rows.ids])
        weights = panel_scores.link_weights(self.known, self.scores, self.core, universe)
        support = panel_scores.support(weights, universe.searchsorted(panel))
        known, scores = self.known[panel], self.scores[panel]
        supports = known | ((support > 0) & (scores >= _PREDICTED_SHOWN))
        totals = support.sum(axis=0)
        order = np.argsort(-totals, kind="stable")
        order = order[supports.sum(axis=0)[order] > 0]
        statistics = {}
        if measured is not None:
            listed = self.known[universe].sum(axis=0)
            p_values = panel_scores.enrichment(
                known.sum(axis=0), listed, len(altered), len(measured)
            )
            rates = panel_scores.false_discovery_rates(p_values, listed > 0)
            statistics = {"p_value": p_values, "fdr": rates}
            passed = int((rates < 0.05).sum())
            note(
                f"{passed:,} of the {np.count_nonzero(listed):,} {self.kind}s tested pass FDR 0.05."
            )

        def supporting_metabolites(target: int) -> str:
            first = np.lexsort((-support[:, target], ~known[:, target]))
            return "; ".join(
                self.rows.names[panel[n]]
                + ("" if known[n, target] else f" (predicted {scores[n, target]:.2f})")
                for n in first[supports[first, target]]
            )

        return [
            {
                "kind": self.kind,
                "target_id": self.targets.ids[target],
                "target": self.targets.names[target],
                "score": round(float(totals[target]), 4),
                "rank": rank,
                "metabolites": supporting_metabolites(target),
                "model": self.model,
            }
            | {name: float(values[target]) for name, values in statistics.items()}
            for rank, target in enumerate(order[:top], 1)
        ]


def note_matches(finder: Finder, entries: list[Entry], has_background: bool) -> None:
    altered = [entry for entry in entries if entry.altered]
    rows = match_rows(finder, altered, _SUGGESTED)
    if not any(entry.found for entry in altered):
        raise InputError(
            f"None of the {len(altered):,} entries is a metabolite or measure in the graph; "
            f"{option('column')} chooses the column.\n"
            f"Line {rows[0]['line']}: {rows[0]['problem']}"
        )
    missed = [row for row in rows if row.get("problem")]
    note(f"Matched {len(rows) - len(missed):,} of {len(rows):,} altered entries.")
    for entry, row in [pair for pair in zip(altered, rows, strict=True) if pair[0].found][:_SHOWN]:
        note(f"  {row['entry']!r} is {entry.found}, by {row['matched_by']}")
    for row in missed[:_SHOWN]:
        note(f"  Left out, line {row['line']}: {row['problem']}")
    if len(rows) - len(missed) > _SHOWN or len(missed) > _SUGGESTED:
        note(f"  For every entry's match and suggestions, add {option('matches', True)}.")
    others = [entry for entry in entries if not entry.altered]
    if has_background:
        note(
            f"Matched {sum(bool(e.found) for e in others):,} of {len(others):,} background entries."
        )
    else:
        note(
            "No p-values, since what was measured is not known. "
            f"Give {option('background')}, or {option('where')}."
        )


def rank_targets(
    workspace: Workspace, entries: list[Entry], has_background: bool, model: str | None, top: int
) -> list[Row]:
    graph = workspace.graph
    altered, tasks = [entry for entry in entries if entry.altered], tasks_with_links(graph)
    rows = []
    if "disease" in tasks or "drug" not in tasks:
        compounds = _ids(entry.metabolite for entry in altered)
        if compounds:
            diseases = _diseases(workspace, model)
            linked = len(compounds.intersection(diseases.rows.ids))
            note(f"{linked:,} of the {len(compounds):,} altered metabolites have a disease link.")
            measured = _ids(entry.metabolite for entry in entries) if has_background else None
            rows += diseases.ranked(compounds, measured, top)
        else:
            note("No altered entry is a single compound, so no disease is ranked.")
    drugs = workspace.cached("drug candidates", lambda: _drugs(graph))
    screened = set(drugs.rows.ids)
    covered = [entry.measure for entry in altered if entry.measure and entry.measure.id in screened]
    note(f"The atlas covers {len(covered):,} of the {len(altered):,} altered entries.")
    measured = _ids(entry.measure for entry in entries) & screened if has_background else None
    if covered:
        note("Drug classes are ranked by their known links, with no model.")
    rows += drugs.ranked(_ids(covered), measured, top)
    note("For research, not diagnosis. Links carry no direction: raised and lowered count alike.")
    return rows


def _ids(entities: Iterable[Entity | None]) -> set[str]:
    return {entity.id for entity in entities if entity}


def _diseases(workspace: Workspace, model_name: str | None) -> Candidates:
    run = find_run(workspace.graph, "disease", model_name)
    model = fitted_model(workspace, run)
    note(f"Diseases are ranked by {run.model}, trained on {', '.join(run.links)}.")
    data = model.data_
    pairs = score_pairs(model)
    known, scores = pairs.known, pairs.scores
    return Candidates(
        "disease", data.rows, data.columns, known, scores, model.core_rows_, run.model
    )


def _drugs(graph: Graph) -> Candidates:
    """The atlas tested every pair, so only the links that it found count."""
    measures = screened_measures(graph)
    drugs = drug_names(graph)
    rows, targets = (
        Side([r[0] for r in found], [r[1] for r in found]) for found in (measures, drugs)
    )
    links = membership([r[2] for r in measures], positions(targets.ids), len(targets)).toarray()
    return Candidates("drug", rows, targets, links > 0, 0 * links, np.arange(len(rows)))
