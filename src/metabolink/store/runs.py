"""Stored runs: one for each task and model, with the fitted model beside it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from metabolink.errors import NotReadyError
from metabolink.graph import blobs
from metabolink.graph.connection import Graph
from metabolink.graphml.models import MODEL_NAMES, model_name
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.threads import together
from metabolink.notes import note
from metabolink.store.inputs import edit_stamps, input_stamps, link_checksum, link_digest
from metabolink.wording import call, command_line

# Raise this when a model stores other things, or would learn others from the same data.
MODEL_VERSION = 3
TARGET_TOP = 50  # how many of each target's best links are stored by default
METABOLITE_TOP = 5  # how many of each metabolite's best targets are stored, at most

# Neo4j keeps the total, so a run's own links are counted only when some are missing.
_LINKS_INTACT = """
CALL () { MATCH ()-[p:PREDICTED]->() RETURN count(p) AS total }
CALL () { MATCH (r:Run) RETURN sum(toIntegerOrNull(r.predicted_links)) AS expected }
RETURN CASE WHEN total = expected THEN true
    ELSE COUNT { ()-[:PREDICTED {run: $run}]->() } >= $stored END
"""


@dataclass(frozen=True)
class Run:
    """The defaults stand in for a property that a stored run lacks."""

    id: str = ""
    task: str = ""
    model: str = ""
    parameters: str = "{}"  # JSON: every setting in effect
    overrides: list[str] = field(default_factory=list)  # those that the user chose, as KEY=VALUE
    seed: int = 0
    top: int = TARGET_TOP
    metabolite_top: int = 0
    links: list[str] = field(default_factory=list)  # the sources of the links it was trained on
    all_links: bool = True  # whether those were all there were, and not a choice
    excluded: list[str] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)  # see inputs.input_stamps
    edits: list[str] = field(default_factory=list)  # see inputs.edit_stamps
    link_checksum: int = 0  # see inputs.link_checksum
    link_digest: str = ""
    releases: list[str] = field(default_factory=list)
    version: str = ""  # metabolink's
    model_version: int = 0
    trained_at: str = ""
    sequence: int = 0  # the latest run has the highest
    known_links: int = 0
    predicted_links: int = 0
    blob: str = ""

    @property
    def chosen_links(self) -> list[str] | None:
        """The sources that the user chose to train on, if any."""
        return None if self.all_links else self.links or None

    @property
    def outdated(self) -> bool:
        """Whether the stored model has to be fitted again before it is used."""
        return self.model_version != MODEL_VERSION or not (
            self.blob and self.checksums and self.links
        )

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `train` that give this run again, without those left at their default."""
        options = {
            "model": self.model,
            "links": self.chosen_links,
            "exclude": self.excluded,
            "settings": dict(setting.partition("=")[::2] for setting in self.overrides),
            "top": None if self.top == TARGET_TOP else self.top,
            "seed": self.seed,
        }
        return {keyword: value for keyword, value in options.items() if value}

    @property
    def command(self) -> str:
        """For results and files. Messages use `training_call`."""
        return command_line("train", self.task, **self.options)

    @property
    def training_call(self) -> str:
        return call("train", self.task, **self.options)

    @property
    def settings(self) -> dict[str, object]:
        return dict(json.loads(self.parameters))

    def changed_sources(self, graph: Graph) -> list[str]:
        """What has changed since training. The run is stale if anything has."""
        inputs, edits = self._changes(graph)
        return inputs or edits

    def _changes(self, graph: Graph) -> list[list[str]]:
        """Those of the inputs, and those through Cypher."""
        both = partial(self._changed_inputs, graph), partial(self._edited, graph)
        return graph.until_next_commit(("changes", self.id), lambda: together(*both))

    def _changed_inputs(self, graph: Graph) -> list[str]:
        now = input_stamps(graph, self.task, self.chosen_links) if self.checksums else []
        return _differing(now, self.checksums)

    def _edited(self, graph: Graph) -> list[str]:
        kinds = _differing(edit_stamps(graph, self.task), self.edits)
        if types := dict.fromkeys(kind.partition("-")[0] for kind in kinds):
            return [f"{', '.join(types)} (through Cypher)"]
        # A source that was forgotten and loaded again took the links of its nodes with it.
        [(intact,)] = graph.read(_LINKS_INTACT, run=self.id, stored=self.predicted_links)
        if not intact:
            return ["the stored links"]
        return ["ASSOCIATED_WITH (through Cypher)"] if self._links_moved(graph) else []

    def _links_moved(self, graph: Graph) -> bool:
        """The links themselves are read only if their quick checksum differs."""
        now = self.link_checksum and link_checksum(graph, self.task, self.chosen_links)
        if now in (0, self.link_checksum):
            return False
        return link_digest(graph, self.task, self.chosen_links) != self.link_digest

    def staleness(self, graph: Graph) -> str | None:
        changed = self.changed_sources(graph)
        return self._stale_message(changed) if changed else None

    def _stale_message(self, changed: list[str]) -> str:
        return (
            f"The {self.model} run is stale: {', '.join(changed)} changed since training.\n"
            f"Run: {self.training_call}"
        )

    def require_current(self, graph: Graph) -> None:
        """Refuse if the sources have changed. Edits through Cypher only get a note."""
        changed, edited = self._changes(graph)
        if changed:
            raise NotReadyError(self._stale_message(changed))
        if edited and not self.outdated:  # a new fit takes edits in
            note(self._stale_message(edited))

    def stored_model(self, graph: Graph) -> bytes | None:
        """None if it is outdated, or has been deleted."""
        query = "MATCH (b:_Blob) WHERE b.id STARTS WITH $key RETURN 1 LIMIT 1"
        if self.outdated or not graph.read(query, key=f"{self.blob}/"):
            return None
        return blobs.get(graph, self.blob)


def _differing(stamps: list[str], others: list[str]) -> list[str]:
    return sorted({stamp.partition(": ")[0] for stamp in set(stamps) ^ set(others)})


def stored_runs(graph: Graph) -> list[Run]:
    """The latest first. A user's own nodes with this label are passed over."""
    runs = [_run(stored) for (stored,) in graph.read("MATCH (r:Run) RETURN properties(r)")]
    ours = [run for run in runs if run.task in TASKS and run.model in MODEL_NAMES]
    return sorted(ours, key=lambda run: -run.sequence)


def _run(stored: dict[str, Any]) -> Run:
    task, _, model = str(stored.get("name")).partition(" ")
    defaults = asdict(Run(task=task, model=model))
    given = {k: v for k, v in stored.items() if k in defaults and type(v) is type(defaults[k])}
    return Run(**defaults | given)


def trained_tasks(graph: Graph, model: str | None) -> set[str]:
    """The tasks that have a run of this model, or by default of any."""
    return {run.task for run in stored_runs(graph) if not model or model_name(model) == run.model}


def find_run(graph: Graph, task: str, model: str | None = None) -> Run:
    """That model's run, or by default the task's latest. Call it within a consistent read."""
    name = model_name(model) if model else None
    for run in stored_runs(graph):
        if run.task == task and name in (None, run.model):
            return run
    training = call("train", task, model=name) if name else call("train", task)
    raise NotReadyError(f"No {name or task} model is trained. Run: {training}")
