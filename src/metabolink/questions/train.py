"""Fits a model on the graph's links and writes its predictions back."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from metabolink import __version__
from metabolink.errors import InputError, NameNotResolvedError, NotReadyError
from metabolink.graph import blobs
from metabolink.graph.connection import Graph
from metabolink.graph.writer import writing
from metabolink.graphml.data import Axis, Dataset
from metabolink.graphml.models import DEFAULT_MODEL, make_model, model_class
from metabolink.graphml.models.base import Model
from metabolink.graphml.serialization import dump_model
from metabolink.graphml.tasks import DISEASE, DRUG
from metabolink.graphml.threads import one_blas_thread, second_thread, together
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.questions.predicted_links import BestPairs, neighbours
from metabolink.questions.workspace import Workspace
from metabolink.store.extraction import extract
from metabolink.store.inputs import (
    digest_of_links,
    edit_stamps,
    input_stamps,
    known_links,
    link_checksum,
    link_digest,
    link_sources,
    tasks_with_links,
)
from metabolink.store.links import (
    Neighbours,
    RunContent,
    rejected_pairs,
    scored_targets,
    write_back,
)
from metabolink.store.runs import METABOLITE_TOP, MODEL_VERSION, TARGET_TOP, Run, stored_runs
from metabolink.store.sources import consistent_read, require_finished
from metabolink.wording import call, option

NEIGHBOURS = 3  # SIMILAR_TO links from each entity
MOST_LINKS = 1_000_000  # what one transaction can hold within the server's memory
EXTRA_LINKS_DIVISOR = 4  # each further kind of link may add at most a quarter of that


@dataclass(frozen=True)
class Fit:
    run: Run
    model: Model
    best: BestPairs


def inputs_by_task(
    workspace: Workspace, tasks: list[str], links: list[str], exclude: list[str]
) -> dict[str, tuple[list[str], list[str]]]:
    """For each task, those of the chosen sources and excluded targets that belong to it."""
    if len(tasks) == 1:
        link_sources(workspace.graph, tasks[0], links)
        return {tasks[0]: (links, exclude)}
    finder = workspace.finder
    owner = {text: DRUG if finder.drugs.match(text).tier else DISEASE for text in exclude}
    return {
        task: (
            [name for name in links if name in link_sources(workspace.graph, task, None)],
            [text for text in exclude if owner[text].name == task],
        )
        for task in tasks
    }


def train(
    workspace: Workspace,
    task: str | None,
    model: str | None,
    links: list[str],
    exclude: list[str],
    settings: Mapping[str, object],
    top: int,
    seed: int,
) -> list[Run]:
    """By default, every task that has links and that the model suits."""
    name = model or DEFAULT_MODEL
    tasks = [task] if task else tasks_with_links(workspace.graph, links)
    tasks = [one for one in tasks if one in model_class(name).tasks] or tasks
    inputs = inputs_by_task(workspace, tasks, links, exclude)
    # All are made first, so that a bad setting stops the work before it starts.
    models = {one: make_model(name, one, seed, settings) for one in tasks}

    def fit(task: str) -> Fit:
        return _fit(workspace, task, models.pop(task), settings, *inputs[task], top)

    runs: list[Run] = []
    with one_blas_thread():
        fitted = fit(tasks[0])
        for following in tasks[1:]:  # is fitted while the server commits the one before
            with second_thread() as beside:
                content = _begin_content(fitted, beside)
                upcoming = beside.submit(fit, following)
                runs.append(_write(workspace.graph, fitted, content, None))
                fitted = upcoming.result()
        return [*runs, store(workspace.graph, fitted)]


def train_little_data(workspace: Workspace) -> None:
    """Both tasks, with the defaults. The drugs' run is made and written beside the diseases' fit.

    `train` does not do so, as on real data that fit keeps every core busy.
    """

    def fit(task: str) -> Fit:
        return _fit(workspace, task, make_model(DEFAULT_MODEL, task), {}, [], [], TARGET_TOP)

    with one_blas_thread():
        diseases, _ = together(
            lambda: fit(DISEASE.name), lambda: store(workspace.graph, fit(DRUG.name))
        )
    store(workspace.graph, diseases)


def bring_up_to_date(workspace: Workspace) -> None:
    """Train each task that has no run, and every run that is stale or outdated."""
    graph = workspace.graph
    for task in tasks_with_links(graph):
        runs = [run for run in stored_runs(graph) if run.task == task]
        if not runs:
            train(workspace, task, None, [], [], {}, TARGET_TOP, seed=0)
        for run in reversed(runs):  # oldest first, so that the latest stays the latest
            if run.outdated or run.changed_sources(graph):
                store(graph, fit_again(workspace, run))


def fit_again(workspace: Workspace, run: Run) -> Fit:
    """With the run's links, seed and chosen settings, as far as its model still has those."""
    chosen = run.options.get("settings", {})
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
        linked = known_links(workspace.graph, run.task, run.chosen_links)
        return sorted(linked.keys() - scored_targets(workspace.graph, run))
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
    # The stamps come before the data, so that a change in between makes the run stale.
    checksums, edits, checksum, rejected = consistent_read(
        graph,
        lambda: together(
            lambda: input_stamps(graph, task, links),
            lambda: edit_stamps(graph, task),
            lambda: link_checksum(graph, task, links),
            lambda: rejected_pairs(graph),
        ),
    )
    # The digest is of all links. Unless some are excluded, the data has them.
    digest = link_digest(graph, task, links) if exclude else None
    data = extract(
        graph, task, links, workspace.finder.target_ids(task, exclude), model.reads_reactions
    )
    if min(top, len(data.rows)) * len(data.columns) > MOST_LINKS:
        raise InputError(
            f"{option('top', top)} would store over {MOST_LINKS:,} links. Store fewer: "
            f"{call('predict')} and {call('export', 'scores')} reach the rest."
        )
    metabolite_top = _as_many_as_fit(METABOLITE_TOP, len(data.rows))
    with progress(f"Fitting {model.name} on {data.links.nnz:,} {task} links"), one_blas_thread():
        model.fit(data)
        best = BestPairs.of(model, top, metabolite_top, rejected)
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
        link_checksum=checksum,
        link_digest=digest or digest_of_links(_links_by_target(data)),
        releases=[f"{name}: {release}" for name, release in data.sources.items()],
        version=__version__,
        model_version=MODEL_VERSION,
        trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
        known_links=int(data.links.nnz),
        predicted_links=len(best.rows),
    )
    return Fit(run, model, best)


def store(graph: Graph, fit: Fit, in_place_of: Run | None = None) -> Run:
    """As the latest run, or where `in_place_of` stood, unless that has been replaced meanwhile."""
    with one_blas_thread(), second_thread() as beside:
        return _write(graph, fit, _begin_content(fit, beside), in_place_of)


def _begin_content(fit: Fit, beside: Executor) -> RunContent:
    """Each part is worked out while the server writes the ones before."""
    data = fit.model.data_

    def nearest(axis: Axis) -> Neighbours:
        return neighbours(data, axis, _as_many_as_fit(NEIGHBOURS, len(data.side(axis))))

    predicted = beside.map(BestPairs.table, fit.best.parts())
    similar = beside.map(nearest, ("rows", "columns"))
    model = beside.submit(lambda: blobs.prepare([dump_model(fit.model)]))
    return RunContent(predicted, similar, model)


def _write(graph: Graph, fit: Fit, content: RunContent, in_place_of: Run | None) -> Run:
    run = fit.run
    with writing(graph) as writer, progress(f"Writing {run.predicted_links:,} predicted links"):
        require_finished(graph)
        if input_stamps(graph, run.task, run.chosen_links) != run.checksums:
            raise NotReadyError("The sources changed during training. Run the same command again.")
        runs = stored_runs(graph)
        if in_place_of and in_place_of not in runs:
            return run
        latest = max((other.sequence for other in runs), default=0)
        sequence = in_place_of.sequence if in_place_of else latest + 1
        run = write_back(writer, replace(run, sequence=sequence), content)
        blobs.sweep(writer)
    return run


def _links_by_target(data: Dataset) -> dict[str, list[str]]:
    lists = zip(data.columns.ids, data.links.T.tolil().rows, strict=True)
    return {target: [data.rows.ids[row] for row in rows] for target, rows in lists if rows}


def _as_many_as_fit(wanted: int, entities: int) -> int:
    """Fewer links for each entity where there are very many, as one transaction holds them all."""
    return max(1, min(wanted, MOST_LINKS // EXTRA_LINKS_DIVISOR // entities))
