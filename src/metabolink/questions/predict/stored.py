"""A question for one run, and its answer from the stored links."""

from __future__ import annotations

from dataclasses import dataclass, field

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.questions.found import Found
from metabolink.store.links import predicted_link_rows
from metabolink.store.metabolites import biospecimens
from metabolink.store.runs import Run
from metabolink.store.support import Row as Row
from metabolink.wording import option

_NEVER_STORED = ("DiseaseTerm", "Gene")


@dataclass(frozen=True)
class Question:
    """With neither a target nor a metabolite, it asks for the best overall."""

    target: Found | None = None
    metabolite: Found | None = None  # or a measure
    top: int = 10
    known: bool = False
    all_candidates: bool = False
    allowed: set[str] | None = field(default=None, repr=False)  # metabolites, if not all
    for_merging: bool = False  # if so, the best overall may come from each target's stored links


def stored_answer(graph: Graph, run: Run, question: Question) -> list[Row] | None:
    """None unless the stored links are sure to hold the whole answer."""
    target, metabolite = question.target, question.metabolite
    if question.known or question.all_candidates or (target and target.label in _NEVER_STORED):
        return None
    filtered = question.allowed is not None
    if filtered and not target:
        return None
    records = predicted_link_rows(
        graph,
        run,
        depth=run.top if target else min(run.top, question.top),
        limit=run.top if filtered else question.top,
        metabolite=metabolite.id if metabolite else None,
        target=target.id if target else None,
    )
    rows = [
        record.data()
        for record in records
        if question.allowed is None or record["metabolite_id"] in question.allowed
    ]
    if metabolite:
        enough = bool(rows) and (target is not None or question.top <= run.metabolite_top)
    elif filtered:
        enough = len(rows) >= question.top
    else:
        enough = bool(rows) and (question.top <= run.top or (question.for_merging and not target))
    return rows[: question.top] if enough else None


def found_in(graph: Graph, biospecimen: str) -> set[str]:
    """The metabolites that HMDB lists for this biospecimen."""
    # HMDB files serum and plasma under blood.
    wanted = biospecimen.strip().lower().replace("serum", "blood").replace("plasma", "blood")
    wanted = wanted.replace("faeces", "feces")
    listed = biospecimens(graph, wanted)
    if not listed:
        raise InputError(
            f"{option('biospecimen')} needs an HMDB file that lists biospecimens; none is loaded."
        )
    named = [name for name in listed if wanted in (name.lower(), *_short_forms(name.lower()))]
    if not named:
        raise InputError(
            f"No biospecimen is called '{biospecimen}'. HMDB has: {', '.join(listed)}."
        )
    return {metabolite for name in named for metabolite in listed[name]}


def _short_forms(name: str) -> list[str]:
    """'cerebrospinal fluid (csf)' is also either of its parts."""
    return [part.strip(" )") for part in name.split("(")]
