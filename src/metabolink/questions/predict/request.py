"""From `predict`'s options to questions for a run, and the notes that go with the answers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import DISEASE, DRUG, TASKS, task_of
from metabolink.notes import note
from metabolink.questions.finder import Finder
from metabolink.questions.found import Found
from metabolink.questions.predict.near_copies import first_rows, merge_near_copies
from metabolink.questions.predict.stored import Question, Row, found_in, stored_answer
from metabolink.questions.predict.tested_pairs import with_tested
from metabolink.questions.workspace import Workspace
from metabolink.store.links import rejected_pairs
from metabolink.store.mappings import diseases_of_gene
from metabolink.store.runs import METABOLITE_TOP, Run, find_run, trained_tasks
from metabolink.store.support import target_identities, with_support
from metabolink.wording import call, counted, option

if TYPE_CHECKING:
    from metabolink.formats.grid import TableSource

COLUMNS = (
    *("metabolite_id", "metabolite", "target_id", "target", "score", "rank", "known", "model"),
    *("basis", "reason", "listed_under", "ctd_evidence", "pubmed_ids", "target_links", "tested"),
    *("direction", "direction_score"),
)
TARGET_TOP = 10  # how many of a target's new links are listed by default
_DEEPER = 8  # times as many rows are fetched, until they hold enough different ideas


@dataclass(frozen=True)
class Request:
    disease: str | None = None
    gene: str | None = None
    drug: str | None = None
    metabolite: str | None = None
    measure: str | None = None
    smiles: str | None = None
    similar_to: TableSource | None = None
    top: int | None = None
    known: bool = False
    model: str | None = None
    candidates: str = "linked"
    biospecimen: str | None = None
    merge_near_copies: bool = False

    def __post_init__(self) -> None:
        targets = self._given("disease", "gene", "drug")
        compounds = self._given("metabolite", "measure", "smiles")
        table = self._given("similar_to")
        disease_only = self._given("disease", "gene", "smiles", "biospecimen")
        drug_only = self._given("drug", "measure", "similar_to")
        for clash in (
            targets,
            compounds,
            table + (targets + compounds)[:1],
            disease_only[:1] + drug_only[:1],
        ):
            if len(clash) > 1:
                raise InputError(f"{' and '.join(clash)} do not go together. Give one of them.")
        if self.candidates not in ("linked", "all"):
            raise InputError(f"{option('candidates')} is linked or all.")
        if self.candidates == "all" and (self.disease is None or compounds):
            raise InputError(
                f"{option('candidates', 'all')} ranks metabolites for one {option('disease')}."
            )
        if self.known and not (targets or compounds or table):
            raise InputError(
                f"{option('known', True)} needs a name to list links for. "
                f"For all: {call('export', 'links')}"
            )

    def _given(self, *keywords: str) -> list[str]:
        return [option(keyword) for keyword in keywords if getattr(self, keyword) is not None]


def predict(workspace: Workspace, request: Request) -> list[Row]:
    graph, finder = workspace.graph, workspace.finder
    allowed = None if request.biospecimen is None else found_in(graph, request.biospecimen)
    question = Question(
        known=request.known, all_candidates=request.candidates == "all", allowed=allowed
    )
    targets: list[Found | None] = [None]
    if request.disease is not None:
        targets = list(finder.disease_or_term(request.disease))
    elif request.gene is not None:
        targets = [finder.gene(request.gene)]
    elif request.drug is not None:
        targets = [finder.drug(request.drug)]
    if request.smiles is not None or request.similar_to is not None:
        from metabolink.questions.predict import new_entities

        question = replace(question, top=request.top or TARGET_TOP)
        if request.similar_to is not None:
            run, rows = new_entities.by_similarity(
                workspace, request.similar_to, request.model, question
            )
        else:
            run = find_run(graph, DISEASE.name, request.model)
            asked = [replace(question, target=target) for target in targets]
            rows = new_entities.by_structure(workspace, run, request.smiles or "", asked)
        return _with_notes(with_tested(graph, run, with_support(graph, run, rows)), [run])

    compound = _compound(graph, finder, request)
    top = request.top or (METABOLITE_TOP if compound else TARGET_TOP)
    runs = _runs(graph, request, targets[0] or compound)
    rows = []
    for run in runs:
        if request.gene is not None and run.model != "evidence":
            raise InputError(f"{run.model} reads no reactions. Use {option('model', 'evidence')}.")
        answer = _different_ideas if request.merge_near_copies else _answer
        for target in targets:
            found = answer(
                workspace, run, replace(question, target=target, metabolite=compound, top=top)
            )
            rows += with_tested(graph, run, with_support(graph, run, found))
    if compound and not rows:
        note(_why_none(request, compound, allowed))
    if runs[0].excluded and any(row["basis"] == "new_target" for row in rows):
        note(f"This run left out {'; '.join(runs[0].excluded)}, whose links count as new here.")
    if request.gene is not None and (gene := targets[0]):
        note(_about_gene(graph, gene.id))
        return rows
    return _with_notes(rows, runs)


def _different_ideas(workspace: Workspace, run: Run, question: Question) -> list[Row]:
    """The answer with near-copies in one row, and further rows in their place."""
    depth = question.top if question.metabolite or question.allowed else max(question.top, run.top)
    while True:
        rows = _answer(workspace, run, replace(question, top=depth, for_merging=True))
        targets = sorted({row["target_id"] for row in rows})
        if question.metabolite:
            same = target_identities(workspace.graph, targets)
        else:  # among the best overall, a metabolite is one idea for all its targets
            same = dict.fromkeys(targets, "")
        merged = merge_near_copies(rows, same, question.top)
        found, listed = (sum(not row["known"] for row in some) for some in (rows, merged))
        if listed >= question.top or found < depth:
            return merged
        depth *= _DEEPER


def _answer(workspace: Workspace, run: Run, question: Question) -> list[Row]:
    """From the stored links where they suffice, else from the fitted model."""
    if not (question.target or question.metabolite) and "atlas" in run.links:
        note(
            "Drug pairs that the atlas tested are left out. To see them, give "
            f"{option('drug')} or {option('measure')}."
        )
        return [] if run.links == ["atlas"] else _from_model(workspace, run, question)
    rows = stored_answer(workspace.graph, run, question)
    if rows is None:
        return _from_model(workspace, run, question)
    if stale := run.staleness(workspace.graph):
        note(stale)
    elif run.outdated:
        note(
            f"Another version of metabolink stored these scores. "
            f"For this one's: {run.training_call}"
        )
    return rows


def best_links(workspace: Workspace, run: Run, entity: Found, top: int) -> list[Row]:
    """The first rows that `predict` gives for one entity, of either side."""
    if entity.label == task_of(entity.label).row_label:
        return _answer(workspace, run, Question(metabolite=entity, top=top))
    return _answer(workspace, run, Question(target=entity, top=top))


def _from_model(workspace: Workspace, run: Run, question: Question) -> list[Row]:
    from metabolink.questions.predict.from_model import score_afresh
    from metabolink.questions.stored_model import fitted_model
    from metabolink.store.sides import require_nodes

    for asked in filter(None, (question.metabolite, question.target)):
        require_nodes(workspace.graph, asked.label, [asked.id])
    rejected = rejected_pairs(workspace.graph)
    with_spares = replace(question, top=question.top + len(rejected))
    rows = score_afresh(workspace.graph, fitted_model(workspace, run), with_spares)
    kept = [row for row in rows if (row["metabolite_id"], row["target_id"]) not in rejected]
    return first_rows(kept, question.top) if rejected else kept


def _why_none(request: Request, compound: Found, allowed: set[str] | None) -> str:
    if allowed is not None and compound.id not in allowed:
        return f"HMDB does not list {compound.name} for {request.biospecimen}."
    return (
        f"That link is known already, or you rejected it. Add {option('known', True)} to list it."
    )


def _compound(graph: Graph, finder: Finder, request: Request) -> Found | None:
    """`metabolite` also takes a measure, where it is asked about drugs or is no compound."""
    if request.measure is not None:
        return finder.measure(request.measure)
    if request.metabolite is None:
        return None
    trained = trained_tasks(graph, request.model)
    if request.drug is not None or (trained == {DRUG.name} and request.disease is None):
        return finder.measure(request.metabolite)
    is_compound = (
        request.disease or request.gene or finder.metabolites.match(request.metabolite).entities
    )
    if not is_compound and finder.measures.match(request.metabolite).entities:
        return finder.measure(request.metabolite)
    return finder.metabolite(request.metabolite)


def _runs(graph: Graph, request: Request, about: Found | None) -> list[Run]:
    if about:
        tasks = [task_of(about.label).name]
    else:
        trained = trained_tasks(graph, request.model)
        tasks = [task for task in TASKS if task in trained and not request.biospecimen]
    return [find_run(graph, task, request.model) for task in tasks or [DISEASE.name]]


def _about_gene(graph: Graph, symbol: str) -> str:
    message = f"Scored by evidence, roughly: what a defect of {symbol} should change, known or not."
    if diseases_of_gene(graph, symbol):
        message += f"\nFor what patients have: {call('predict', disease=symbol, known=True)}"
    return message


def _with_notes(rows: list[Row], runs: list[Run]) -> list[Row]:
    sources = ", ".join(source for run in runs for source in run.links)
    models = " and ".join(dict.fromkeys(run.model for run in runs))
    message = f"Scored by {models}. New means not listed in {sources}, not new to science."
    targets = {row["target"]: row["target_links"] for row in rows}
    if len(targets) == 1 and any(targets.values()):
        [(name, count)] = targets.items()
        message += f" {name} has {counted(count, 'known link')} there."
    note(message)
    if any(row["basis"] != "links" for row in rows):
        note("Rows whose basis is not `links` have an end without links; their scores are rough.")
    return rows
