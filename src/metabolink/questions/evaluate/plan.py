"""The options that `evaluate` and `tune` share, and the tasks and folds that they give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.evaluation.splits import folds_of_test_links, make_folds
from metabolink.graphml.evaluation.study import Study
from metabolink.graphml.models import model_class
from metabolink.graphml.signs import link_signs
from metabolink.graphml.tasks import TASKS, task_named
from metabolink.questions.train import inputs_by_task
from metabolink.questions.workspace import Workspace
from metabolink.store.extraction import extract, extract_pair_of_sources
from metabolink.store.inputs import link_sources, tasks_with_links
from metabolink.wording import option


@dataclass(frozen=True)
class Plan:
    task: str | None
    settings: Mapping[str, object]
    links: list[str]
    exclude: list[str]
    split: str
    test_links: list[str]  # at most one
    folds: int
    repeats: int
    seed: int

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise InputError(f"{option('repeats')} must be at least 1, not {self.repeats}.")
        if len(self.test_links) > 1:
            raise InputError(f"{option('test_links')} takes one source. Test on each in turn.")
        if self.test_links and self.split != "pairs":
            raise InputError(
                f"{option('test_links')} takes the place of {option('split')}. Leave one out."
            )

    def tasks(self, graph: Graph, models: list[str]) -> list[str]:
        """The one named, or those with links that the split and the models suit."""
        if self.task:
            return [task_named(self.task).name]
        tasks = tasks_with_links(graph, self.test_links or self.links)
        classes = [model_class(name) for name in models if name != "all"]
        suited = [
            t for t in tasks if self.split in TASKS[t].splits and all(t in c.tasks for c in classes)
        ]
        return suited or tasks

    def studies(self, workspace: Workspace, tasks: list[str]) -> list[Study]:
        """Each task's data and folds, with no results yet."""
        graph, studies = workspace.graph, []
        inputs = inputs_by_task(workspace, tasks, self.links, self.exclude)
        for task, (links, exclude) in inputs.items():
            excluded = workspace.finder.target_ids(task, exclude)
            if self.test_links:
                [held_out] = self.test_links
                links = links or [n for n in link_sources(graph, task, None) if n != held_out]
                data, test = extract_pair_of_sources(graph, task, links, held_out, excluded)
                folds = folds_of_test_links(data, test.links, self.repeats, link_signs(test))
            else:
                data = extract(graph, task, links, excluded)
                folds = make_folds(data, self.split, self.folds, self.repeats, self.seed)
            studies.append(Study(data, folds, links, exclude))
        return studies

    def fold_options(self) -> dict[str, Any]:
        """The keywords that decide the folds."""
        return {key: value for key, value in vars(self).items() if key not in ("task", "settings")}
