"""Stored runs: one for each task and model, with the fitted model beside it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from metabolink.errors import NotReadyError
from metabolink.graph import blobs
from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import input_stamps

if TYPE_CHECKING:
    from metabolink.graphml.models.base import Model

METABOLITE_TOP = 5  # how many of each metabolite's best targets are stored, at most

# Neo4j keeps the total, so a run's own links are counted only when some are missing.
_LINKS_INTACT = """
CALL () { MATCH ()-[p:PREDICTED]->() RETURN count(p) AS total }
CALL () { MATCH (r:Run) RETURN sum(r.predicted_links) AS expected }
RETURN CASE WHEN total = expected THEN true
    ELSE COUNT { ()-[:PREDICTED {run: $run}]->() } >= $stored END
"""


@dataclass(frozen=True)
class Run:
    id: str
    task: str
    model: str
    parameters: str  # JSON: every setting in effect
    overrides: list[str]  # those that the user chose, as KEY=VALUE
    seed: int
    top: int
    metabolite_top: int
    links: list[str]  # the sources of the links that it was trained on
    all_links: bool  # whether those were all there were, and not a choice
    excluded: list[str]
    checksums: list[str]
    releases: list[str]
    version: str
    trained_at: str
    known_links: int
    predicted_links: int
    blob: str

    @property
    def command(self) -> str:
        """The command that trains this run again."""
        options: dict[str, Sequence[object]] = {
            "--model": [self.model],
            "--links": [] if self.all_links else self.links,
            "--exclude": self.excluded,
            "--set": self.overrides,
            "--top": [] if self.top == 50 else [self.top],
            "--seed": [self.seed] if self.seed else [],
        }
        words = [
            word for flag, values in options.items() for v in values for word in (flag, str(v))
        ]
        return shlex.join(["metabolink", "train", self.task, *words])

    @property
    def settings(self) -> dict[str, object]:
        return dict(json.loads(self.parameters))

    def changed_sources(self, graph: Graph) -> list[str]:
        """What has changed since training. The run is stale if anything has."""
        now = input_stamps(graph, self.task, None if self.all_links else self.links)
        changed = sorted({stamp.partition(": ")[0] for stamp in set(now) ^ set(self.checksums)})
        # A source that was forgotten and loaded again took the links of its nodes with it.
        [(intact,)] = graph.read(_LINKS_INTACT, run=self.id, stored=self.predicted_links)
        return changed or ([] if intact else ["the stored links"])

    def staleness(self, graph: Graph) -> str | None:
        if changed := self.changed_sources(graph):
            return (
                f"The {self.model} run is stale: {', '.join(changed)} changed since training.\n"
                f"Run: {self.command}"
            )
        return None

    def fitted(self, graph: Graph) -> Model:
        """The stored model, for fresh scores. A stale run gives none."""
        from metabolink import __version__
        from metabolink.graphml.storage import load_model

        if stale := self.staleness(graph):
            raise NotReadyError(stale)
        if self.version != __version__:
            raise NotReadyError(
                f"The {self.model} model was fitted by metabolink {self.version}. Its links stay "
                f"readable; for fresh scores run: {self.command}"
            )
        return load_model(blobs.get(graph, self.blob))


def stored_runs(graph: Graph) -> list[Run]:
    """The latest first."""
    records = graph.read("MATCH (r:Run) RETURN properties(r) ORDER BY r.sequence DESC")
    return [Run(**{f.name: stored[f.name] for f in fields(Run)}) for (stored,) in records]


def trained_tasks(graph: Graph, model: str | None) -> set[str]:
    """The tasks that have a run of this model, or by default of any."""
    return {run.task for run in stored_runs(graph) if model in (None, run.model)}


def find_run(graph: Graph, task: str, model: str | None = None) -> Run:
    """That model's run, or by default the task's latest."""
    from metabolink.graphml.models import MODEL_NAMES, model_class

    name = model.strip().lower() if model else None
    if name and name not in MODEL_NAMES:
        model_class(name)  # raises, with the list of models
    for run in stored_runs(graph):
        if run.task == task and name in (None, run.model):
            return run
    option = f" --model {name}" if name else ""
    raise NotReadyError(f"No {name or task} model is trained. Run: metabolink train {task}{option}")
