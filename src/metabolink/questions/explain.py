"""Answers `explain`: one pair's score, its strongest reasons, and Cypher that draws them."""

from __future__ import annotations

import numpy as np

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Array
from metabolink.graphml.evidence import reasons
from metabolink.graphml.evidence.witnesses import LINKED_TO, Reason
from metabolink.graphml.models.base import Model
from metabolink.graphml.paths import Node, drawing, in_words
from metabolink.graphml.ranking import known_pairs, ranks, rounded
from metabolink.questions.finder import Finder, Found
from metabolink.questions.predict.from_model import name_in_run, unseen_metabolites, unseen_target
from metabolink.questions.predict.stored import Row
from metabolink.questions.predict.tested_pairs import with_tested
from metabolink.questions.stored_model import fitted_model
from metabolink.questions.workspace import Workspace
from metabolink.store.runs import find_run
from metabolink.store.support import with_support

COLUMNS = (
    *("metabolite_id", "metabolite", "target_id", "target", "score", "rank", "known", "model"),
    *("basis", "kind", "reason", "contribution", "weak", "path", "cypher"),
    *("listed_under", "ctd_evidence", "pubmed_ids", "target_links", "tested"),
)

Weighed = list[tuple[Reason, float | None]]


def explain(
    workspace: Workspace, metabolite: str, target: str, model: str | None, top: int
) -> list[Row]:
    """A row for each reason, the strongest first. A pair that has none still gets one."""
    graph = workspace.graph
    row, column = _named(workspace.finder, metabolite, target)
    run = find_run(graph, "drug" if column.label == "Drug" else "disease", model)
    fitted = fitted_model(workspace, run)
    column = name_in_run(graph, fitted, column)
    verdict, found = _weigh(graph, fitted, row, column)
    pair = {
        "metabolite_id": row.id,
        "metabolite": row.name,
        "target_id": column.id,
        "target": column.name,
    }
    [pair] = with_tested(graph, run, with_support(graph, run, [pair | verdict]))
    rows: list[Row] = [
        pair
        | {
            "kind": reason.kind,
            "reason": reason.sentence,
            "contribution": None if weight is None else round(weight, 3),
            "weak": reason.weak,
            "path": "; ".join(in_words(path) for path in reason.paths if len(path) > 1) or None,
            "cypher": drawing(reason.paths),
        }
        for reason, weight in _the_few(found, top)
    ] or [pair | {"reason": reasons.NO_REASON}]
    if pair["tested"] and not pair["known"] and "atlas" in run.links:
        rows[0]["reason"] = reasons.TESTED + rows[0]["reason"]
    return rows


def _the_few(found: Weighed, top: int) -> Weighed:
    """A shared gene is always shown, be it only to say that it is weak."""
    return found[:top] + [entry for entry in found[top:] if entry[0].kind == "gene"]


def _named(finder: Finder, metabolite: str, target: str) -> tuple[Found, Found]:
    if finder.drugs.match(target).entities:
        return finder.measure(metabolite), finder.drug(target)
    try:
        disease = finder.disease(target)
    except NameNotResolvedError as error:
        if finder.metabolites.match(target).entities:
            raise InputError(
                f"'{target}' is a metabolite. Give the metabolite first, then the disease or drug."
            ) from None
        if near := finder.drugs.suggestions(target):
            raise NameNotResolvedError(f"{error} Or the drug {'; '.join(near)}?") from None
        raise
    return finder.metabolite(metabolite), disease


def _weigh(graph: Graph, model: Model, metabolite: Found, target: Found) -> tuple[Row, Weighed]:
    data, first = model.data_, np.zeros(1, int)
    row = np.flatnonzero([one == metabolite.id for one in data.rows.ids])
    column = np.flatnonzero([one == target.id for one in data.columns.ids])
    if not len(row) and not len(column):
        raise InputError(
            f"Neither {metabolite.name} nor {target.name} has a link in this run, so the pair has "
            "no score. Ask about one of them with `metabolink predict`."
        )
    if not len(row):
        new = unseen_metabolites(graph, model, [metabolite.id])
        score = float(rounded(model.score_new_rows(new, column))[0, 0])
        found = reasons.inquire_about_new(model, new, "rows", first, column).all_of_first()
        return {"score": score, "known": False, "basis": "new_metabolite"}, found
    crowd = [] if row[0] in model.core_rows_ else [(reasons.crowd_reason(model, row[0]), None)]
    found = [(reason, weight) for reason, weight in crowd if reason]
    if not len(column):
        new = unseen_target(graph, model, target)
        scores = model.score_new_columns(new)
        if not crowd:
            found = reasons.inquire_about_new(model, new, "columns", first, row).all_of_first()
        return _verdict(scores, np.zeros(scores.shape, bool), row[0], "new_target"), found
    verdict = _verdict(model.scores()[:, column], known_pairs(data)[:, column], row[0], "links")
    if not crowd:
        found = reasons.inquire(model, row, column).all_of_first()
    if data.links[row[0], column[0]]:
        start, end = (Node(one.label, one.id, one.name) for one in (metabolite, target))
        others = [] if crowd else found
        found = [(Reason("known link", reasons.KNOWN, ((start, LINKED_TO, end),)), None), *others]
    return verdict, found


def _verdict(scores: Array, known: Array, row: int, basis: str) -> Row:
    return {
        "score": float(rounded(scores[row])[0]),
        "rank": int(ranks(scores, known)[row, 0]) or None,
        "known": bool(known[row, 0]),
        "basis": basis,
    }
