"""`link` and `map`: the user's own word on a pair, or on a disease's term."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.ingest.corrections import Verdict, finish_cut_off, judge_pairs, map_to_term
from metabolink.names.signs import parse_direction
from metabolink.questions.workspace import Workspace
from metabolink.store.mappings import terms_of
from metabolink.wording import option


def link_pairs(
    workspace: Workspace,
    metabolites: Sequence[str],
    target: str,
    direction: str | None,
    reject: bool,
    undo: bool,
) -> list[dict[str, Any]]:
    if sum((direction is not None, reject, undo)) > 1:
        choices = f"{option('direction')}, {option('reject', True)} and {option('undo', True)}"
        raise InputError(f"Give only one of {choices}.")
    sign = None if direction is None else parse_direction(direction)
    if direction is not None and not sign:
        raise InputError(f"'{direction}' is no direction. Give up or down.")
    is_retry = finish_cut_off(workspace.graph)
    pairs = [workspace.finder.pair(text, target) for text in metabolites]
    if pairs:
        compounds, (found, *_) = zip(*pairs, strict=True)
        verdict = None if undo else Verdict(sign, reject)
        judge_pairs(workspace.graph, compounds, found, found.label, verdict, is_retry)
    return [
        {"metabolite_id": compound.id, "metabolite": compound.name}
        | {"target_id": found.id, "target": found.name, "direction": sign}
        | {"outcome": "undone" if undo else "rejected" if reject else "linked"}
        for compound, found in pairs
    ]


def map_diseases(
    workspace: Workspace, diseases: Sequence[str], term: str | None, undo: bool
) -> list[dict[str, Any]]:
    if undo and term is not None:
        raise InputError(f"Give either a term or {option('undo', True)}.")
    is_retry = finish_cut_off(workspace.graph)
    found = {text: workspace.finder.disease(text) for text in diseases}
    for text, disease in found.items():
        if disease.label != "Disease":
            raise NameNotResolvedError(f"'{text}' is a term, and no source has links for it.")
    term_id = None if term is None else workspace.finder.term(term).id
    map_to_term(workspace.graph, list(found.values()), term_id, undo, is_retry)
    return terms_of(workspace.graph, [disease.id for disease in found.values()])
