"""Answers `explain`: one pair's score, its strongest reasons, and Cypher that draws them."""

from __future__ import annotations

import numpy as np

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.graphml.evidence.reasons import all_reasons
from metabolink.graphml.paths import Node, in_words
from metabolink.graphml.tasks import task_of
from metabolink.questions.drawings import drawing_of
from metabolink.questions.finder import Finder
from metabolink.questions.found import Found
from metabolink.questions.predict.from_model import as_rows, score_asked
from metabolink.questions.predict.stored import Row
from metabolink.questions.predict.tested_pairs import with_tested
from metabolink.questions.stored_model import fitted_model
from metabolink.questions.workspace import Workspace
from metabolink.store.drawing import drawing, predicted_link
from metabolink.store.neighbourhood import is_stored
from metabolink.store.runs import find_run
from metabolink.store.support import with_support

COLUMNS = (
    *("metabolite_id", "metabolite", "target_id", "target", "score", "rank", "known", "model"),
    *("basis", "kind", "reason", "contribution", "weak", "path", "cypher"),
    *("listed_under", "ctd_evidence", "pubmed_ids", "target_links", "tested"),
    *("direction", "direction_score"),
)
TARGET_KINDS = ("disease", "gene", "drug")


def explain(
    workspace: Workspace,
    metabolite: str,
    target: str,
    model: str | None,
    top: int,
    kind: str | None = None,
) -> list[Row]:
    """A row for each reason, the strongest first. A pair that has none still gets one."""
    graph = workspace.graph
    if kind not in (None, *TARGET_KINDS):
        raise InputError(f"A target's kind is one of {', '.join(TARGET_KINDS)}, not '{kind}'.")
    if kind is None:
        found, found_target = named_pair(workspace.finder, metabolite, target)
    else:
        found = workspace.finder.of_kind("measure" if kind == "drug" else "metabolite", metabolite)
        found_target = workspace.finder.of_kind(kind, target)
    run = find_run(graph, task_of(found_target.label).name, model)
    pairs = score_asked(graph, fitted_model(workspace, run), found, found_target)
    row = pairs.rows.ids.index(found.id)
    pair = as_rows(pairs, np.array([row]), np.array([0]))
    [details] = with_tested(graph, run, with_support(graph, run, pair))
    ends = (
        Node(found.label, details["metabolite_id"], details["metabolite"]),
        Node(found_target.label, details["target_id"], details["target"]),
    )
    stored = is_stored(graph, run, details["metabolite_id"], details["target_id"])
    link = [predicted_link(ends[0], run.model, ends[1])] if stored else []
    return [
        details
        | {
            "kind": evidence,
            "reason": reason.sentence,
            "contribution": None if contribution is None else round(contribution, 3),
            "weak": reason.weak if evidence else None,
            "path": "; ".join(in_words(path) for path in reason.paths if len(path) > 1) or None,
            "cypher": drawing([*reason.paths, *link]) or None,
            "paths": reason.paths,
            "drawing": drawing_of(reason, found, found_target),
        }
        for evidence, reason, contribution in all_reasons(pairs, row, 0, top)
    ]


def named_pair(finder: Finder, metabolite: str, target: str) -> tuple[Found, Found]:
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
