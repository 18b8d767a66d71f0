"""A question for one run, and its answer from the stored links."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import TASKS
from metabolink.questions.finder import Found
from metabolink.store.edits import has_id, name_of
from metabolink.store.runs import Run

Row = dict[str, Any]

# Whether the predicted link `p` from `m` to `t` can be shown, after any edit through Cypher.
IS_WHOLE = f"p.score IS :: FLOAT NOT NULL AND {has_id('m')} AND {has_id('t')}"


@dataclass(frozen=True)
class Question:
    """With neither a target nor a metabolite, it asks for the best overall."""

    target: Found | None = None
    metabolite: Found | None = None  # or a measure
    top: int = 10
    known: bool = False
    all_candidates: bool = False
    allowed: set[str] | None = field(default=None, repr=False)  # metabolites, if not all


def stored_answer(graph: Graph, run: Run, question: Question) -> list[Row] | None:
    """None unless the stored links are sure to hold the whole answer."""
    target, metabolite = question.target, question.metabolite
    if question.known or question.all_candidates or (target and target.label == "DiseaseTerm"):
        return None
    task = TASKS[run.task]
    query = f"""
        MATCH (m:{task.row_label} {"{id: $metabolite}" if metabolite else ""})
            -[p:PREDICTED {{run: $run}}]->
            (t:{task.target_label} {"{id: $target}" if target else ""})
        WHERE {"true" if metabolite else "p.rank <= $depth"} AND {IS_WHOLE}
        RETURN m.id AS metabolite_id, {name_of("m")} AS metabolite, t.id AS target_id,
            {name_of("t")} AS target,
            p.score AS score, p.rank AS rank, false AS known, 'links' AS basis, p.reason AS reason
        ORDER BY score DESC, {"" if metabolite else "rank,"} target_id LIMIT $most
    """
    filtered = question.allowed is not None
    if filtered and not target:
        return None
    records = graph.read(
        query,
        metabolite=metabolite and metabolite.id,
        target=target and target.id,
        run=run.id,
        depth=run.top if filtered else min(run.top, question.top),
        most=run.top if filtered else question.top,
    )
    rows = [r.data() for r in records if question.allowed is None or r[0] in question.allowed]
    if metabolite:
        enough = bool(rows) and (target is not None or question.top <= run.metabolite_top)
    elif filtered:
        enough = len(rows) >= question.top
    else:
        enough = bool(rows) and question.top <= run.top
    return rows[: question.top] if enough else None


def found_in(graph: Graph, biospecimen: str) -> set[str]:
    """The metabolites that HMDB lists for this biospecimen."""
    query = """
        MATCH (m:Metabolite) UNWIND toStringList([] + m.biospecimens) AS biospecimen
        RETURN biospecimen, CASE WHEN toLower(biospecimen) CONTAINS $wanted THEN collect(m.id) END
        ORDER BY biospecimen
    """
    # HMDB files serum and plasma under blood.
    wanted = biospecimen.strip().lower().replace("serum", "blood").replace("plasma", "blood")
    wanted = wanted.replace("faeces", "feces")
    listed = dict(map(tuple, graph.read(query, wanted=wanted)))
    if not listed:
        raise InputError(
            "--biospecimen needs an HMDB file that lists biospecimens; none is loaded."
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
