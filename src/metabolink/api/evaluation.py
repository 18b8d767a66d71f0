"""Comparing and tuning models. Nothing here writes to the graph."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from metabolink.api.base import Connected, PathLike, at_least_one, frame, listed
from metabolink.errors import InputError
from metabolink.files import OutputFile
from metabolink.graph.connection import Graph
from metabolink.graphml.models import DEFAULT_MODEL, make_model, model_class
from metabolink.graphml.tasks import TASKS, task_named
from metabolink.questions.workspace import Workspace
from metabolink.store.inputs import link_sources, tasks_with_links

if TYPE_CHECKING:
    from metabolink.graphml.evaluation.study import Study
    from metabolink.graphml.models.base import Model, Scorer

Names = str | Iterable[str] | None


class EvaluationMethods(Connected):
    def evaluate(
        self,
        task: str | None = None,
        *,
        model: str | Scorer | Sequence[str | Scorer] | None = None,
        links: Names = None,
        exclude: Names = None,
        settings: Mapping[str, object] | None = None,
        split: str = "pairs",
        test_links: str | None = None,
        folds: int = 5,
        repeats: int = 1,
        seed: int = 0,
        jobs: int | None = None,
        dask: str | None = None,
        report: PathLike | None = None,
        save_folds: PathLike | None = None,
        scores: PathLike | None = None,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Cross-validate models on the same folds, by default for every task that has links.

        A model is a name, "all", or your own object with `fit(data)` and `scores()`.
        `attrs["reliability"]` has the share of hidden links among warm pairs, by score.
        """
        from metabolink.graphml.evaluation.comparison import compare, contenders
        from metabolink.graphml.evaluation.trials import Workers
        from metabolink.questions.evaluate import saved_folds

        plan = _Plan(listed(links), listed(exclude), split, test_links, folds, repeats, seed)
        workers, page, settings = Workers(jobs, dask), _report_file(report, replace), settings or {}
        given: list[Any] = (
            list(model) if isinstance(model, list | tuple) else [model] * (model is not None)
        )
        given = given or ([] if save_folds or scores else [DEFAULT_MODEL])
        names = [one for one in given if isinstance(one, str)]
        tasks = plan.tasks(self.graph, task, names)
        if len(tasks) > 1 and (save_folds or scores):
            raise InputError("Saved folds belong to one task. Name it: disease or drug.")
        models = {one: contenders(given, one, seed, settings) for one in tasks}
        studies = plan.studies(self.workspace, tasks)
        if save_folds:
            command = _command("evaluate", tasks[0], plan.options())
            saved = saved_folds.save_folds(
                Path(save_folds).expanduser(), studies[0], command, replace
            )
            if not (given or scores):
                return frame(saved)
        if scores:
            folder = Path(scores).expanduser()
            studies[0].results.append(saved_folds.assess_saved_scores(folder, studies[0]))
        for study in studies if given else []:
            study.results += compare(study.data, models[study.data.task], study.folds, workers)
        options = {"model": names, "set": _pairs(settings), **plan.options(), "scores": scores}
        return _finish(studies, page, _command("evaluate", task, options), seed)

    def tune(
        self,
        task: str | None = None,
        *,
        model: Names = None,
        grid: Mapping[str, str | Iterable[object]] | None = None,
        metric: str = "aupr",
        links: Names = None,
        exclude: Names = None,
        settings: Mapping[str, object] | None = None,
        split: str = "pairs",
        test_links: str | None = None,
        folds: int = 5,
        repeats: int = 1,
        seed: int = 0,
        jobs: int | None = None,
        dask: str | None = None,
        report: PathLike | None = None,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Choose settings by nested cross-validation: by default lmflnc's and ilmf's, on their
        papers' grids. Column `command` trains the best; `attrs["grid"]` has every point.
        """
        from metabolink.graphml.evaluation.comparison import contenders
        from metabolink.graphml.evaluation.trials import Workers
        from metabolink.graphml.evaluation.tuning import grid_points, tune

        plan = _Plan(listed(links), listed(exclude), split, test_links, folds, repeats, seed)
        workers, page, settings = Workers(jobs, dask), _report_file(report, replace), settings or {}
        names, values = listed(model), {key: _values(v) for key, v in (grid or {}).items()}
        if both := values.keys() & settings.keys():
            raise InputError(f"{both.pop()} is in both --set and --grid. Keep one.")
        tasks = plan.tasks(self.graph, task, names)
        searches = {
            one: [
                grid_points(start, one, values, fixed=settings)
                for start in contenders(names or [TASKS[one].papers_model], one, seed, settings)
                if "all" not in names or getattr(start, "grids", None)
            ]
            for one in tasks
        }
        studies = plan.studies(self.workspace, tasks)
        for study in studies:
            for points in searches[study.data.task]:
                tuning = tune(study.data, points, study.folds, folds, metric, workers)
                tuning.command = _train_command(tuning.best.model, study)
                study.results.append(tuning.result)
                study.tunings.append(tuning)
        options: dict[str, Any] = {"model": names, "set": _pairs(settings), **plan.options()}
        options["grid"] = _pairs({key: ",".join(map(str, v)) for key, v in values.items()})
        return _finish(studies, page, _command("tune", task, options | {"metric": metric}), seed)


@dataclass(frozen=True)
class _Plan:
    """The options that decide the folds."""

    links: list[str]
    exclude: list[str]
    split: str
    test_links: str | None
    folds: int
    repeats: int
    seed: int

    def tasks(self, graph: Graph, task: str | None, models: list[str]) -> list[str]:
        """The one named, or those with links that the split and the models suit."""
        at_least_one("--repeats", self.repeats)
        if self.test_links and self.split != "pairs":
            raise InputError("--test-links takes the place of --split. Leave one out.")
        if task:
            task_named(task)
            return [task]
        tasks = tasks_with_links(graph, [self.test_links] if self.test_links else self.links)
        classes = [model_class(name) for name in models if name != "all"]
        suited = [
            t for t in tasks if self.split in TASKS[t].splits and all(t in c.tasks for c in classes)
        ]
        return suited or tasks

    def studies(self, workspace: Workspace, tasks: list[str]) -> list[Study]:
        from metabolink.graphml.evaluation.splits import folds_of_test_links, make_folds
        from metabolink.graphml.evaluation.study import Study
        from metabolink.questions.train import share_out
        from metabolink.store.extraction import extract, extract_pair_of_sources

        graph, studies = workspace.graph, []
        for task, (links, exclude) in share_out(workspace, tasks, self.links, self.exclude).items():
            excluded = workspace.finder.target_ids(task, exclude)
            if self.test_links:
                others = [n for n in link_sources(graph, task, None) if n != self.test_links]
                links = links or others
                data, test = extract_pair_of_sources(graph, task, links, self.test_links, excluded)
                folds = folds_of_test_links(data, test, self.repeats)
            else:
                data = extract(graph, task, links, excluded)
                folds = make_folds(data, self.split, self.folds, self.repeats, self.seed)
            studies.append(Study(data, folds, links, exclude))
        return studies

    def options(self) -> dict[str, Any]:
        return {key.replace("_", "-"): value for key, value in vars(self).items()}


def _finish(studies: list[Study], page: OutputFile | None, command: str, seed: int) -> pd.DataFrame:
    if page:
        from metabolink.figures.report import write_report

        write_report(page, studies, command, seed)
    table = frame([row for study in studies for row in study.rows()])
    table.attrs = {
        "reliability": [
            {"task": study.data.task} | entry
            for study in studies
            for result in study.results
            for entry in result.reliability()
        ],
        "grid": [
            {"task": study.data.task, "model": point.model.name} | point.settings | point.metrics
            for study in studies
            for tuning in study.tunings
            for point in tuning.points
        ],
    }
    return table


def _report_file(report: PathLike | None, replace: bool) -> OutputFile | None:
    """Checked before the work, which may take long."""
    if report is None:
        return None
    path = Path(report).expanduser()
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: give a name.html in a folder that exists.")
    return OutputFile(path, replace)


def _values(given: str | Iterable[object]) -> list[object]:
    if isinstance(given, str):
        return [text for text in given.split(",") if text.strip()]
    return list(given) if isinstance(given, Iterable) else [given]


def _pairs(settings: Mapping[str, object]) -> list[str]:
    return [f"{key}={value}" for key, value in settings.items()]


def _train_command(model: Model, study: Study) -> str:
    defaults = make_model(model.name, study.data.task).settings
    changed = {key: value for key, value in model.settings.items() if value != defaults[key]}
    options = {"model": model.name, "links": study.links, "exclude": study.exclude}
    return _command("train", study.data.task, options | {"set": _pairs(changed)})


def _command(name: str, task: str | None, options: Mapping[str, Any]) -> str:
    """The command line that does the same. It leaves out --db, which may hold a password."""
    words = ["metabolink", name, *filter(None, [task])]
    for option, given in options.items():
        for value in given if isinstance(given, list) else [given] * (given is not None):
            words += [f"--{option}", str(value)]
    return shlex.join(words)
