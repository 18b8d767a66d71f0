"""From `export`'s options to what is exported, as a DataFrame or in a file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from metabolink.errors import InputError
from metabolink.files import OutputFile
from metabolink.formats import writers
from metabolink.graphml.tasks import DISEASE, DRUG, TASKS, task_named
from metabolink.progress import progress
from metabolink.questions.export import tables
from metabolink.questions.export.graph import Network, read_network, write_graphml
from metabolink.questions.export.scores import scores
from metabolink.questions.finder import Finder
from metabolink.questions.found import Found
from metabolink.questions.workspace import Workspace
from metabolink.store.inputs import tasks_with_links
from metabolink.store.runs import find_run, trained_tasks
from metabolink.store.support import Row
from metabolink.wording import option

OPTIONS = {
    "scores": ("task", "model", "top", "matrix", "identifiers", "disease", "drug", "metabolite"),
    "links": ("task", "links", "matrix", "identifiers"),
    "similarity": ("task", "kind", "of", "links", "exclude", "matrix", "identifiers"),
    "graph": ("model", "around"),
}


@dataclass
class Export:
    content: pa.Table | tables.Matrix | Network
    about: tables.About  # where it came from
    identifiers: dict[str, pa.Array]  # further columns, if asked for

    def table(self) -> pa.Table:
        table = self.content.table() if isinstance(self.content, tables.Matrix) else self.content
        assert isinstance(table, pa.Table)
        for name, column in self.identifiers.items():
            table = table.append_column(name, column)
        return table

    def frame(self) -> pd.DataFrame:
        result: pd.DataFrame = self.table().to_pandas(
            types_mapper={pa.int32(): pd.Int64Dtype()}.get
        )
        result.attrs.update(self.about)
        return result if isinstance(self.content, pa.Table) else result.set_index(["id", "name"])

    def write(self, file: OutputFile) -> Row:
        """Returns what the file holds."""
        content, row = self.content, {"file": str(file.path)}
        with progress(f"Writing {file.path}"):
            if isinstance(content, Network):
                write_graphml(file, content)
                return row | {"nodes": len(content.nodes)}
            if isinstance(content, tables.Matrix) and _holds_arrays(file.path):
                labels = content.labels(self.identifiers)
                writers.write_arrays(file, content.values, labels, self.about)
            else:
                writers.write_table(file, self.table(), self.about)
        rows = content.rows if isinstance(content, tables.Matrix) else content
        return row | {"rows": len(rows), "run": self.about.get("run")}


@dataclass(frozen=True)
class Request:
    what: str
    path: Path | None
    task: str | None
    model: str | None
    kind: str | None
    of: str | None
    links: list[str]
    exclude: list[str]
    top: int | None
    matrix: bool
    identifiers: bool
    around: list[str | None]  # [None] for the whole graph
    disease: list[str]
    drug: list[str]
    metabolite: list[str]

    def __post_init__(self) -> None:
        if self.what not in OPTIONS or (self.what == "graph" and not self.path):
            raise InputError("Export scores, links or similarity, or the graph to a file.")
        for keyword, value in vars(self).items():
            if value and value != [None] and keyword not in ("what", "path", *OPTIONS[self.what]):
                raise InputError(f"{option(keyword)} does not apply to an export of {self.what}.")
        if self.top and self._as_matrix:
            raise InputError(f"{option('top')} is for a table of scores, not a matrix.")
        if self.disease and self.drug:
            raise InputError(f"Give {option('disease')} or {option('drug')}, not both.")
        if self._named_task and self.task not in (None, self._named_task):
            raise InputError(f"{option(self._named_task)} is not of {option('task', self.task)}.")

    @property
    def _named_task(self) -> str | None:
        return DISEASE.name if self.disease else DRUG.name if self.drug else None

    @property
    def _as_matrix(self) -> bool:
        return self.matrix or (self.path is not None and _holds_arrays(self.path))

    def output_file(self, replace: bool) -> OutputFile | None:
        formats = (".graphml",) if self.what == "graph" else writers.TABLE_FORMATS
        return writers.output_file(self.path, formats, replace) if self.path else None

    def read(self, workspace: Workspace) -> Export:
        graph = workspace.graph
        if self.what == "graph":
            return Export(read_network(workspace, self.around, self.model), {}, {})
        task = task_named(self.task or self._named_task or self._default_task(workspace)).name
        if self.what == "scores":
            run = find_run(graph, task, self.model)
            named = self._named(workspace.finder, task)
            content, about = scores(workspace, run, self._as_matrix, self.top, *named)
        elif self.what == "links":
            content, about = tables.links(graph, task, self.links, self._as_matrix)
        else:
            content, about = tables.similarity(
                workspace, task, self.of, self.kind, self.links, self.exclude
            )
        return Export(
            content, about, tables.identifiers(graph, content) if self.identifiers else {}
        )

    def _named(self, finder: Finder, task: str) -> tuple[list[Found], list[Found]]:
        """The metabolites or measures, and the targets."""
        compound = finder.measure if task == DRUG.name else finder.metabolite
        targets = [found for text in self.disease for found in finder.disease_or_term(text)]
        return [*map(compound, self.metabolite)], [*targets, *map(finder.drug, self.drug)]

    def _default_task(self, workspace: Workspace) -> str:
        """The first that has what is asked for."""
        if self.what != "scores":
            return tasks_with_links(workspace.graph, self.links)[0]
        trained = trained_tasks(workspace.graph, self.model)
        return next((task for task in TASKS if task in trained), DISEASE.name)


def _holds_arrays(path: Path) -> bool:
    return path.suffix.lower() == ".npz"
