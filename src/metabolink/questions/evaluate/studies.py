"""Compares and tunes models on a plan's folds. Nothing here writes to the graph."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from metabolink.errors import InputError
from metabolink.files import OutputFile
from metabolink.graphml.evaluation.comparison import compare, contenders
from metabolink.graphml.evaluation.study import Study
from metabolink.graphml.evaluation.trials import Workers
from metabolink.graphml.evaluation.tuning import grid_points, tune
from metabolink.graphml.models import DEFAULT_MODEL, make_model
from metabolink.graphml.models.base import Model
from metabolink.graphml.tasks import TASKS
from metabolink.questions.evaluate.plan import Plan
from metabolink.questions.evaluate.saved_folds import assess_saved_scores, save_folds
from metabolink.questions.workspace import Workspace
from metabolink.store.support import Row
from metabolink.wording import command_line, option


@dataclass
class Evaluation:
    studies: list[Study]  # one for each task
    command: str  # repeats it; without the database, whose address may be private
    saved_folds: list[Row] = field(default_factory=list)


def evaluate(
    workspace: Workspace,
    plan: Plan,
    given: list[Any],
    workers: Workers,
    folds_folder: Path | None,
    scores_folder: Path | None,
    replace: bool,
) -> Evaluation:
    """`given` holds names of models, and users' own models."""
    given = given or ([] if folds_folder or scores_folder else [DEFAULT_MODEL])
    names = [one for one in given if isinstance(one, str)]
    tasks = plan.tasks(workspace.graph, names)
    if len(tasks) > 1 and (folds_folder or scores_folder):
        raise InputError(f"Saved folds belong to one task. Name it: {' or '.join(TASKS)}.")
    models = {task: contenders(given, task, plan.seed, plan.settings) for task in tasks}
    studies, saved = plan.studies(workspace, tasks), []
    if folds_folder:
        command = command_line("evaluate", tasks[0], **plan.fold_options())
        saved = save_folds(folds_folder, studies[0], command, replace)
    if scores_folder:
        studies[0].results.append(assess_saved_scores(scores_folder, studies[0]))
    for study in studies if given else []:
        study.results += compare(study.data, models[study.data.task], study.folds, workers)
    return Evaluation(studies, _command("evaluate", plan, names, scores=scores_folder), saved)


def search(
    workspace: Workspace,
    plan: Plan,
    names: list[str],
    workers: Workers,
    grid: Mapping[str, str | Iterable[object]],
    metric: str,
) -> Evaluation:
    """Grid search, within each fold."""
    values = {key: _values(given) for key, given in grid.items()}
    if both := values.keys() & plan.settings.keys():
        raise InputError(
            f"{both.pop()} is in both {option('settings')} and {option('grid')}. Keep one."
        )
    tasks = plan.tasks(workspace.graph, names)
    searches = {
        task: [
            grid_points(start, task, values, fixed=plan.settings)
            for start in contenders(
                names or [TASKS[task].papers_model], task, plan.seed, plan.settings
            )
            if "all" not in names or getattr(start, "grids", None)
        ]
        for task in tasks
    }
    studies = plan.studies(workspace, tasks)
    for study in studies:
        for points in searches[study.data.task]:
            tuning = tune(study.data, points, study.folds, plan.folds, metric, workers)
            tuning.command = _train_command(tuning.best.model, study)
            study.results.append(tuning.result)
            study.tunings.append(tuning)
    texts = {key: ",".join(map(str, tried)) for key, tried in values.items()}
    return Evaluation(studies, _command("tune", plan, names, grid=texts, metric=metric))


def details(studies: list[Study]) -> dict[str, list[Row]]:
    """The calibration of each model, and every point of each grid."""
    reliability = [
        {"task": study.data.task} | entry
        for study in studies
        for result in study.results
        for entry in result.reliability()
    ]
    grid = [
        {"task": study.data.task, "model": point.model.name} | point.settings | point.metrics
        for study in studies
        for tuning in study.tunings
        for point in tuning.points
    ]
    return {"reliability": reliability, "grid": grid}


def report_file(path: Path | None, replace: bool) -> OutputFile | None:
    """Checked before the work, which may take long."""
    if path and (path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir()):
        raise InputError(f"Cannot write {path}: give a name.html in a folder that exists.")
    return OutputFile(path, replace) if path else None


def _values(given: str | Iterable[object]) -> list[object]:
    if isinstance(given, str):
        return [text for text in given.split(",") if text.strip()]
    return list(given) if isinstance(given, Iterable) else [given]


def _command(name: str, plan: Plan, models: list[str], **more: object) -> str:
    options = {"model": models, "settings": plan.settings} | plan.fold_options() | more
    return command_line(name, plan.task, **options)


def _train_command(model: Model, study: Study) -> str:
    defaults = make_model(model.name, study.data.task).settings
    changed = {key: value for key, value in model.settings.items() if value != defaults[key]}
    options = {"model": model.name, "links": study.links, "exclude": study.exclude}
    return command_line("train", study.data.task, **options, settings=changed)
