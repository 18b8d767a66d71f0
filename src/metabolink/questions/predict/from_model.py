"""Predictions from the stored model: deeper ranks, known links, and entities it has not seen."""

from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Array, Diseases, Metabolites, Side
from metabolink.graphml.evidence.reasons import best_reasons
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import best_pairs, rounded
from metabolink.graphml.scoring import ScoredPairs, score_pairs
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.questions.found import Found
from metabolink.questions.predict.stored import Question, Row
from metabolink.store import sides
from metabolink.store.mappings import twins_in_graph
from metabolink.wording import option

CANDIDATES_AT_ONCE = 25_000


def score_afresh(graph: Graph, model: Model, question: Question) -> list[Row]:
    pairs = score_asked(graph, model, question.metabolite, question.target)
    if pairs.basis == "new_target" and question.all_candidates:
        raise InputError(
            f"{pairs.columns.names[0]} has no link in this run, so only metabolites with a link "
            "or a reaction can be ranked for it."
        )
    found = best_rows(pairs, question)
    if question.all_candidates:
        found += _unlinked_candidates(graph, model, pairs.column_positions, question)
    return found


def score_asked(
    graph: Graph, model: Model, metabolite: Found | None, target: Found | None
) -> ScoredPairs:
    """The target, or all; against the metabolite if the run lacks it, or else all fitted rows."""
    data = model.data_
    columns = _column(graph, model, target) if target else None
    if metabolite is None or metabolite.id in data.rows.ids:
        return score_pairs(model, columns=columns)
    if not isinstance(data.rows, Metabolites):
        raise _needs_similarities(f"{metabolite.id} was not tested against drugs")
    return score_pairs(model, sides.metabolites(graph, [metabolite.id], data.rows), columns)


def best_rows(pairs: ScoredPairs, question: Question) -> list[Row]:
    """The best new pairs, and all known ones if the question asks for those."""
    metabolite, allowed = question.metabolite, question.allowed
    asked = np.array([allowed is None or one in allowed for one in pairs.rows.ids])
    if metabolite:
        asked &= [one == metabolite.id for one in pairs.rows.ids]
    # Among the best overall, a pair that was tested would pass for a prediction.
    unlisted = pairs.known if metabolite or question.target else pairs.known | pairs.tested
    listed = np.zeros(pairs.scores.shape, bool)
    listed[best_pairs(pairs.scores, asked[:, None] & ~unlisted, question.top)] = True
    if question.known:
        listed |= asked[:, None] & pairs.known
    rows, columns = best_pairs(pairs.scores, listed)
    reasons = best_reasons(pairs, rows, columns)
    return [
        pair | {"reason": reason}
        for pair, reason in zip(as_rows(pairs, rows, columns), reasons, strict=True)
    ]


def as_rows(pairs: ScoredPairs, rows: Array, columns: Array) -> list[Row]:
    scores, ranks = rounded(pairs.scores[rows, columns]), pairs.ranks(rows, columns)
    directions = pa.table(pairs.directions(rows, columns)).to_pylist()
    return [
        {
            "metabolite_id": pairs.rows.ids[row],
            "metabolite": pairs.rows.names[row],
            "target_id": pairs.columns.ids[column],
            "target": pairs.columns.names[column],
            "score": float(score),
            "rank": int(rank) or None,
            "known": bool(pairs.known[row, column]),
            "basis": basis,
        }
        | way
        for row, column, score, rank, basis, way in zip(
            rows, columns, scores, ranks, pairs.bases(rows), directions, strict=True
        )
    ]


def _column(graph: Graph, model: Model, target: Found) -> Side | Array:
    """The target's position in the run; or its twin's that has most links; or it as a new one."""
    fitted = model.data_.columns
    if target.id in fitted.ids:
        return np.array([fitted.ids.index(target.id)])
    if not isinstance(fitted, Diseases):
        raise _needs_similarities(f"{target.name} is not in this run")
    no_twin, all_genes = np.array([-1]), cast(Metabolites, model.data_.rows).all_genes
    if target.label in ("DiseaseTerm", "Gene"):
        terms = np.array([sides.positions(fitted.all_terms.ids).get(target.id, -1)])
        genes = csr_array([[target.id == gene for gene in all_genes.ids]], dtype=np.float32)
        named = [target.id], [target.name]
        return Diseases(*named, terms, no_twin, fitted.all_terms, genes, label=target.label)
    # A loaded model is kept only until the data changes, so these stay true.
    twins = model.data_.remember("twins", lambda: twins_in_graph(graph)).get(target.id, ())
    is_twin = [one in twins for one in fitted.ids]
    if not any(is_twin):
        new = sides.diseases(graph, [target.id], fitted.all_terms, all_genes)
        return replace(new, twins=no_twin)
    best = np.argmax(model.data_.degrees("columns") * is_twin)
    note(f"This run knows {target.name} as {fitted.names[best]}.")
    return np.array([best])


def _needs_similarities(problem: str) -> InputError:
    return InputError(f"{problem}. Give its similarities with {option('similar_to', 'FILE')}.")


def _unlinked_candidates(
    graph: Graph, model: Model, column: Array, question: Question
) -> list[Row]:
    """Metabolites without a link in the run. They rank apart: their scores do not compare."""
    fitted = model.data_.rows
    assert isinstance(fitted, Metabolites)
    ids = sorted((question.allowed or sides.metabolite_ids(graph)) - set(fitted.ids))
    found: list[Row] = []
    with progress(f"Scoring {len(ids):,} metabolites that have no link", len(ids)) as advance:
        for start in range(0, len(ids), CANDIDATES_AT_ONCE):
            unseen = sides.metabolites(graph, ids[start : start + CANDIDATES_AT_ONCE], fitted)
            found += best_rows(score_pairs(model, unseen, column), question)
            advance(len(unseen))
    found.sort(key=lambda row: -row["score"])
    return [
        row | {"rank": rank, "apart": True} for rank, row in enumerate(found[: question.top], 1)
    ]
