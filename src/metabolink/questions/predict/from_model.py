"""Predictions from the stored model: deeper ranks, known links, and entities it has not seen."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Array, Axis, Diseases, Metabolites, Side
from metabolink.graphml.evidence.reasons import top_reasons, top_reasons_for_new
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import known_pairs, ranks, rounded
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.questions.finder import Found
from metabolink.questions.predict.stored import Question, Row
from metabolink.store import sides as describe
from metabolink.store.edits import has_id

CANDIDATES_AT_ONCE = 25_000


@dataclass
class Block:
    """Scores of some rows for some columns."""

    rows: Side
    columns: Side
    scores: Array
    basis: str
    reasons: Callable[[Array, Array], list[str]]  # of pairs, by their positions in the block
    known: Array | None = None
    rank: Array | None = None  # by default, counted within the block
    left_out: Array | None = None  # new pairs that are not to be listed

    def best(self, question: Question) -> list[Row]:
        """Its best new pairs, and all of its known ones if the question asks for those."""
        known = np.zeros(self.scores.shape, bool) if self.known is None else self.known
        allowed = np.array(
            [question.allowed is None or r in question.allowed for r in self.rows.ids]
        )
        unlisted = known if self.left_out is None else known | self.left_out
        new = np.flatnonzero(~unlisted & allowed[:, None])
        flat = self.scores.ravel()
        if len(new) > question.top:
            new = new[flat[new] >= np.partition(flat[new], -question.top)[-question.top]]
        chosen = new[np.argsort(-flat[new], kind="stable")[: question.top]]
        if question.known:
            chosen = np.r_[chosen, np.flatnonzero(known & allowed[:, None])]
            chosen = chosen[np.argsort(-flat[chosen], kind="stable")]
        if not len(chosen):
            return []
        rows, columns = np.unravel_index(chosen, self.scores.shape)
        used, place = np.unique(columns, return_inverse=True)
        rank = (
            ranks(self.scores[:, used], known[:, used]) if self.rank is None else self.rank[:, used]
        )
        details = rounded(flat[chosen]), rank[rows, place], self.reasons(rows, columns)
        return [
            {
                "metabolite_id": self.rows.ids[row],
                "metabolite": self.rows.names[row],
                "target_id": self.columns.ids[column],
                "target": self.columns.names[column],
                "score": float(score),
                "rank": int(position) or None,
                "known": bool(known[row, column]),
                "basis": self.basis,
                "reason": reason,
            }
            for row, column, score, position, reason in zip(rows, columns, *details, strict=True)
        ]


def score_afresh(graph: Graph, model: Model, question: Question) -> list[Row]:
    data, metabolite = model.data_, question.metabolite
    target = question.target and name_in_run(graph, model, question.target)
    rows, columns = _position(data.rows, metabolite), _position(data.columns, target)
    if target and not len(columns):
        if not len(rows) or question.all_candidates:
            raise InputError(
                f"{target.name} has no link in this run, so only metabolites that have one can be "
                "ranked for it."
            )
        block = new_entities(model, unseen_target(graph, model, target), "columns")
        only = {metabolite.id} if metabolite else question.allowed
        return block.best(replace(question, allowed=only))
    if metabolite and not len(rows):
        unseen = unseen_metabolites(graph, model, [metabolite.id])
        return new_entities(model, unseen, "rows", columns).best(question)
    block = _fitted(model, rows, columns)
    block.left_out = None if target or metabolite else data.tested
    found = block.best(question)
    if question.all_candidates and target and not metabolite:
        found += _unlinked_candidates(graph, model, columns, question)
    return found


def name_in_run(graph: Graph, model: Model, target: Found) -> Found:
    """The target itself; or, for a disease that the run lacks, its twin with the most links."""
    data = model.data_
    if target.label != "Disease" or target.id in data.columns.ids:
        return target
    numbers = describe.twins(graph)
    is_twin = [numbers.get(one) == numbers.get(target.id, -1) for one in data.columns.ids]
    if not any(is_twin):
        return target
    best = np.argmax(data.degrees("columns") * is_twin)
    twin = Found(data.columns.ids[best], data.columns.names[best], target.label)
    note(f"This run knows {target.name} as {twin.name}.")
    return twin


def new_entities(model: Model, new: Side, axis: Axis, columns: Array | None = None) -> Block:
    """New rows against the fitted columns, or the fitted rows against new columns."""
    data = model.data_
    reasons = partial(top_reasons_for_new, model, new, axis)
    if axis == "columns":
        scores = model.score_new_columns(new)
        return Block(data.rows, new, scores, "new_target", lambda r, c: reasons(c, r))
    at = np.arange(len(data.columns)) if columns is None else columns
    scores = model.score_new_rows(new, at)
    block = Block(
        new, data.columns.take(at), scores, "new_metabolite", lambda r, c: reasons(r, at[c])
    )
    if len(new) == 1:  # alone, it has no place among a target's links
        block.rank = np.zeros(scores.shape, int)
    return block


def unseen_metabolites(graph: Graph, model: Model, ids: list[str]) -> Side:
    if not isinstance(model.data_.rows, Metabolites):
        raise InputError(
            f"{ids[0]} was not tested against drugs. Give its similarities with --similar-to FILE."
        )
    return describe.metabolites(graph, ids, model.data_.rows)


def unseen_target(graph: Graph, model: Model, target: Found) -> Side:
    fitted = model.data_.columns
    if not isinstance(fitted, Diseases):
        raise InputError(
            f"{target.name} is not in this run. Give its similarities with --similar-to FILE."
        )
    no_twin = np.array([-1])
    if target.label == "Disease":
        return replace(describe.diseases(graph, [target.id], fitted.all_terms), twins=no_twin)
    term = describe.positions(fitted.all_terms.ids).get(target.id, -1)
    return Diseases([target.id], [target.name], np.array([term]), no_twin, fitted.all_terms)


def _position(side: Side, wanted: Found | None) -> Array:
    """All positions if nothing is asked for; none if the side lacks it."""
    return np.flatnonzero([wanted is None or one == wanted.id for one in side.ids])


def _fitted(model: Model, rows: Array, columns: Array) -> Block:
    data = model.data_
    scores, known = model.scores()[:, columns], known_pairs(data)[:, columns]
    block = Block(
        data.rows.take(rows),
        data.columns.take(columns),
        scores[rows],
        "links",
        lambda r, c: top_reasons(model, rows[r], columns[c]),
        known[rows],
    )
    if len(rows) == 1:
        own, earlier = scores[rows], np.arange(len(scores))[:, None] < rows
        ahead = ((scores > own) | ((scores == own) & earlier)) & ~known
        block.rank = (1 + ahead.sum(axis=0)) * ~known[rows]
    return block


def _unlinked_candidates(
    graph: Graph, model: Model, column: Array, question: Question
) -> list[Row]:
    """Metabolites without a link in the run. They rank apart: their scores do not compare."""
    if model.data_.task != "disease":
        return []
    everything = {
        one for (one,) in graph.read(f"MATCH (m:Metabolite) WHERE {has_id('m')} RETURN m.id")
    }
    ids = sorted((question.allowed or everything) - set(model.data_.rows.ids))
    found: list[Row] = []
    with progress(f"Scoring {len(ids):,} metabolites that have no link", len(ids)) as advance:
        for start in range(0, len(ids), CANDIDATES_AT_ONCE):
            unseen = unseen_metabolites(graph, model, ids[start : start + CANDIDATES_AT_ONCE])
            found += new_entities(model, unseen, "rows", column).best(question)
            advance(len(unseen))
    found.sort(key=lambda row: -row["score"])
    return [row | {"rank": rank} for rank, row in enumerate(found[: question.top], 1)]
