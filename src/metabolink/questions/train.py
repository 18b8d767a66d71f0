"""Fits a model on the graph's links and writes its predictions back."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from metabolink import __version__
from metabolink.errors import InputError, NameNotResolvedError, NotReadyError
from metabolink.graph import blobs
from metabolink.graph.bulk import LinkKind, create_links
from metabolink.graph.connection import Graph
from metabolink.graph.replacement import replace_links
from metabolink.graph.writer import Writer, writing
from metabolink.graphml.data import Axis, Dataset
from metabolink.graphml.evidence.reasons import best_reasons
from metabolink.graphml.models import make_model
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import best_in_rows, ranks, rounded
from metabolink.graphml.scoring import score_pairs
from metabolink.graphml.serialization import dump_model
from metabolink.graphml.similarity import nearest_neighbours
from metabolink.graphml.tasks import TASKS
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.questions.workspace import Workspace
from metabolink.store.extraction import extract
from metabolink.store.inputs import (
    edit_stamps,
    input_stamps,
    known_links,
    link_digest,
    link_sources,
)
from metabolink.store.runs import METABOLITE_TOP, MODEL_VERSION, Run, stored_runs
from metabolink.store.sources import consistent_read, require_finished

NEIGHBOURS = 3  # SIMILAR_TO links from each entity
MOST_LINKS = 1_000_000  # what one transaction can hold within the server's memory

_AXES: tuple[Axis, Axis] = ("rows", "columns")

_REPLACE_RUN = """
CALL () {
    MATCH (old:Run) WHERE old.name = $name OR (old.task = $run.task AND old.model = $run.model)
    DETACH DELETE old
}
CREATE (r:Run) SET r = $run, r.name = $name
"""


@dataclass(frozen=True)
class Fit:
    """A fitted model and all that is stored with it."""

    run: Run
    model: Model
    predicted: pa.Table
    neighbours: dict[Axis, tuple[str, pa.Table]]


def share_out(
    workspace: Workspace, tasks: list[str], links: list[str], exclude: list[str]
) -> dict[str, tuple[list[str], list[str]]]:
    """Give each task those of `--links` and `--exclude` that are its own."""
    graph = workspace.graph
    if len(tasks) == 1:
        link_sources(graph, tasks[0], links)
        return {tasks[0]: (links, exclude)}
    drug_sources, drugs = link_sources(graph, "drug", None), workspace.finder.drugs
    for_drugs = {*drug_sources, *(text for text in exclude if drugs.match(text).tier)}
    return {
        task: (
            [name for name in links if (name in for_drugs) == (task == "drug")],
            [text for text in exclude if (text in for_drugs) == (task == "drug")],
        )
        for task in tasks
    }


def train(
    workspace: Workspace,
    task: str,
    model: Model,
    overrides: Mapping[str, object],
    links: Sequence[str] | None,
    exclude: Sequence[str],
    top: int,
) -> Run:
    return store(workspace.graph, _fit(workspace, task, model, overrides, links, exclude, top))


def fit_again(workspace: Workspace, run: Run) -> Fit:
    """With the run's links, seed and chosen settings, as far as its model still has those."""
    chosen = dict(setting.partition("=")[::2] for setting in run.overrides)
    offered = make_model(run.model, run.task).settings
    if gone := sorted(chosen.keys() - offered.keys()):
        note(f"{run.model} no longer has these settings: {', '.join(gone)}.")
    overrides = {key: value for key, value in chosen.items() if key in offered}
    model = make_model(run.model, run.task, run.seed, overrides)
    excluded = _excluded(workspace, run)
    return _fit(workspace, run.task, model, overrides, run.chosen_links, excluded, run.top)


def _excluded(workspace: Workspace, run: Run) -> list[str]:
    """As typed; or if that no longer matches, the linked targets that the run has no links for."""
    try:
        workspace.finder.target_ids(run.task, run.excluded)
    except NameNotResolvedError:
        graph = workspace.graph
        query = "MATCH ()-[:PREDICTED {run: $run}]->(t) RETURN DISTINCT t.id"
        scored = {target for (target,) in graph.read(query, run=run.id)}
        return sorted(known_links(graph, run.task, run.chosen_links).keys() - scored)
    return run.excluded


def _fit(
    workspace: Workspace,
    task: str,
    model: Model,
    overrides: Mapping[str, object],
    links: Sequence[str] | None,
    exclude: Sequence[str],
    top: int,
) -> Fit:
    graph = workspace.graph
    checksums, edits, digest = consistent_read(
        graph,
        lambda: (
            input_stamps(graph, task, links),
            edit_stamps(graph, task),
            link_digest(graph, task, links),
        ),
    )
    data = extract(graph, task, links, workspace.finder.target_ids(task, exclude))
    if min(top, len(data.rows)) * len(data.columns) > MOST_LINKS:
        raise InputError(
            f"--top {top} would store over {MOST_LINKS:,} links. Store fewer: predict --top and "
            "export scores reach the rest."
        )
    metabolite_top = _as_many_as_fit(METABOLITE_TOP, len(data.rows))
    with progress(f"Fitting {model.name} on {data.links.nnz:,} {task} links"):
        model.fit(data)
        predicted = _predictions(model, top, metabolite_top)
        neighbours = {axis: _neighbours(data, axis) for axis in _AXES}
    run = Run(
        id=f"{task}-{model.name}-{uuid.uuid4().hex[:8]}",
        task=task,
        model=model.name,
        parameters=json.dumps(model.settings),
        overrides=[f"{key}={value}" for key, value in overrides.items()],
        seed=model.seed,
        top=top,
        metabolite_top=metabolite_top,
        links=link_sources(graph, task, links),
        all_links=not links,
        excluded=list(exclude),
        checksums=checksums,
        edits=edits,
        link_digest=digest,
        releases=[f"{name}: {release}" for name, release in data.sources.items()],
        version=__version__,
        model_version=MODEL_VERSION,
        trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
        known_links=int(data.links.nnz),
        predicted_links=len(predicted),
    )
    return Fit(run, model, predicted, neighbours)


def store(graph: Graph, fit: Fit, in_place_of: Run | None = None) -> Run:
    """As the latest run, or where `in_place_of` stood, unless that has been replaced meanwhile."""
    run, stored = fit.run, dump_model(fit.model)
    with writing(graph) as writer, progress(f"Writing {len(fit.predicted):,} predicted links"):
        require_finished(graph)
        if input_stamps(graph, run.task, run.chosen_links) != run.checksums:
            raise NotReadyError("The sources changed during training. Run the same command again.")
        runs = stored_runs(graph)
        if in_place_of and in_place_of not in runs:
            return run
        latest = max((other.sequence for other in runs), default=0)
        sequence = in_place_of.sequence if in_place_of else latest + 1
        run = replace(run, sequence=sequence, blob=blobs.put(writer, [stored])[0])
        _write_back(writer, run, fit.predicted, fit.neighbours)
        blobs.sweep(writer)
    return run


def _as_many_as_fit(wanted: int, entities: int) -> int:
    """Fewer links for each entity where there are very many, as one transaction holds them all."""
    return max(1, min(wanted, MOST_LINKS // 4 // entities))


def _predictions(model: Model, top: int, metabolite_top: int) -> pa.Table:
    pairs = score_pairs(model)
    data, scores, known = model.data_, pairs.scores, pairs.known
    if not np.isfinite(scores).all():
        raise InputError(f"{model.name} diverged with these settings. Nothing was changed.")
    rank = ranks(scores, known)
    chosen = ((rank > 0) & (rank <= top)) | best_in_rows(scores, known, metabolite_top)
    rows, columns = np.nonzero(chosen)
    return pa.table(
        {
            "start": pa.array(data.rows.ids).take(rows),
            "end": pa.array(data.columns.ids).take(columns),
            "score": rounded(scores[rows, columns]),
            "rank": rank[rows, columns],
            "reason": pa.array(best_reasons(pairs, rows, columns), pa.string()),
        }
    )


def _neighbours(data: Dataset, axis: Axis) -> tuple[str, pa.Table]:
    count = _as_many_as_fit(NEIGHBOURS, len(data.side(axis)))
    kind, indices, scores = nearest_neighbours(data, axis, count)
    own, place = np.nonzero(scores > 0)
    ids = pa.array(data.side(axis).ids)
    ends = {"start": ids.take(own), "end": ids.take(indices[own, place])}
    return kind, pa.table(ends | {"score": rounded(scores[own, place])})


def _write_back(
    writer: Writer, run: Run, predicted: pa.Table, neighbours: dict[Axis, tuple[str, pa.Table]]
) -> None:
    task = TASKS[run.task]
    # Links that name no run of this task are the user's own, and stay.
    earlier = "WHERE r.run STARTS WITH $prefix AND r.run <> $run"
    values = {"prefix": f"{run.task}-", "model": run.model, "run": run.id}
    old = [(f"MATCH (:{task.target_label})<-[r:PREDICTED {{model: $model}}]-() {earlier}", values)]
    kind = LinkKind(task.row_label, "PREDICTED", task.target_label)
    new = [create_links(kind, predicted, {"model": run.model, "run": run.id})]
    for label, (similarity, links) in zip((kind.start, kind.end), neighbours.values(), strict=True):
        old.append((f"MATCH (:{label})-[r:SIMILAR_TO]->() {earlier}", values))
        similar = LinkKind(label, "SIMILAR_TO", label)
        new.append(create_links(similar, links, {"kind": similarity, "run": run.id}))
    switch = (_REPLACE_RUN, {"run": asdict(run), "name": f"{run.task} {run.model}"})
    replace_links(writer, old, new, switch)
