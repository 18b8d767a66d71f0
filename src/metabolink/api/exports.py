"""Getting results out: as files, DataFrames, scipy matrices or a networkx graph."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from metabolink.api.base import Connected, PathLike, at_least_one, each, frame, listed, model_name
from metabolink.errors import InputError
from metabolink.graphml.tasks import task_named
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.questions.workspace import Workspace
from metabolink.store.inputs import tasks_with_links
from metabolink.store.runs import find_run, trained_tasks
from metabolink.store.sources import consistent_read

if TYPE_CHECKING:
    from metabolink.graphml.data import Dataset
    from metabolink.questions.export.graph import Network

EXPORT_OPTIONS = {
    "scores": ("task", "model", "top", "matrix", "identifiers"),
    "links": ("task", "links", "matrix", "identifiers"),
    "similarity": ("task", "kind", "of", "links", "exclude", "matrix", "identifiers"),
    "graph": ("model", "around"),
}

Names = str | Iterable[str] | None


class ExportMethods(Connected):
    def export(
        self,
        what: str,
        to: PathLike | None = None,
        *,
        task: str | None = None,
        model: str | None = None,
        kind: str | None = None,
        of: str | None = None,
        links: Names = None,
        exclude: Names = None,
        top: int | None = None,
        matrix: bool = False,
        identifiers: bool = False,
        around: str | Iterable[str] | None = None,
        replace: bool = False,
    ) -> pd.DataFrame:
        """`scores`, `links` or `similarity` as a DataFrame whose `attrs` say where it came from.

        With `to`, that or the `graph` is written to a file, and the DataFrame describes the file.
        `replace` allows it to overwrite a file of your own.
        """
        from metabolink.formats import writers as export_files
        from metabolink.questions.export import graph as export_graph
        from metabolink.questions.export import tables as export_tables

        path, model = None if to is None else Path(to).expanduser(), model_name(model)
        given = {
            "task": task,
            "model": model,
            "kind": kind,
            "of": of,
            "links": links,
            "top": top,
            "exclude": exclude,
            "matrix": matrix,
            "identifiers": identifiers,
            "around": around,
        }
        for option, value in given.items():
            if value and option not in EXPORT_OPTIONS.get(what, given):
                raise InputError(f"--{option} does not apply to an export of {what}.")
        if what == "graph" and path:
            graphml = export_files.output_file(path, (".graphml",), replace)
            network = self._network(around, model)
            with progress(f"Writing {path}"):
                export_graph.write_graphml(graphml, network)
            return frame([{"file": str(path), "nodes": len(network.nodes)}])
        if what not in ("scores", "links", "similarity"):
            raise InputError("Export scores, links or similarity, or the graph to a file.")
        file = export_files.output_file(path, export_files.TABLE_FORMATS, replace) if path else None
        as_arrays = path is not None and path.suffix.lower() == ".npz"
        if top is not None and at_least_one("--top", top) and (matrix or as_arrays):
            raise InputError("--top is for a table of scores, not a matrix.")
        graph, names = self.graph, listed(links)

        def read(workspace: Workspace) -> tuple[Any, export_tables.About]:
            chosen = task or self._default_task(what, model, names)
            task_named(chosen)
            if what == "scores":
                run = find_run(graph, chosen, model)
                if top and top <= run.top and (stale := run.staleness(graph)):
                    note(stale)
                return export_tables.scores(workspace, run, matrix or as_arrays, top)
            if what == "links":
                return export_tables.links(graph, chosen, names, matrix or as_arrays)
            return export_tables.similarity(workspace, chosen, of, kind, names, listed(exclude))

        content, about = self._ask(read)
        table = content if isinstance(content, pa.Table) else content.table()
        width = table.num_columns
        if identifiers:
            table = export_tables.with_identifiers(graph, table)
        if file is None:
            result = table.to_pandas(types_mapper={pa.int32(): pd.Int64Dtype()}.get)
            result.attrs = about
            return result if isinstance(content, pa.Table) else result.set_index(["id", "name"])
        with progress(f"Writing {len(table):,} rows to {path}"):
            if as_arrays:
                extra = table.select(range(width, table.num_columns))
                export_files.write_arrays(file, content, extra, about)
            else:
                export_files.write_table(file, table, about)
        return frame([{"file": str(path), "rows": len(table), "run": about.get("run")}])

    def dataset(
        self, task: str = "disease", *, links: Names = None, exclude: Names = None
    ) -> Dataset:
        """What a model is given: `.links` is a scipy matrix, labelled by `.rows` and `.columns`."""
        from metabolink.store.extraction import extract

        excluded = self.workspace.finder.target_ids(task, listed(exclude))
        return extract(self.graph, task, listed(links), excluded)

    def networkx(
        self, around: str | Iterable[str] | None = None, *, model: str | None = None
    ) -> Any:
        """The graph, or the named entities' neighbourhood, as a `networkx.MultiDiGraph`."""
        from metabolink.questions.export.graph import as_networkx

        return as_networkx(self._network(around, model_name(model)))

    def _network(self, around: str | Iterable[str] | None, model: str | None) -> Network:
        from metabolink.questions.export.graph import read_network, union
        from metabolink.store.sides import require_nodes

        graph = self.graph
        if model and not trained_tasks(graph, model):
            find_run(graph, "disease", model)  # raises, with the command that trains it

        centres = each(around)

        def read(name: str | None) -> Network:
            centre = None if name is None else self.workspace.finder.anything(name)
            if centre:
                require_nodes(graph, centre.label, [centre.id])
            return read_network(graph, centre, model)

        with progress("Reading the graph"):
            return consistent_read(graph, lambda: union([read(name) for name in centres]))

    def _default_task(self, what: str, model: str | None, links: list[str]) -> str:
        """The disease task, unless only the drug task has what is asked for."""
        if what != "scores":
            return tasks_with_links(self.graph, links)[0]
        return "drug" if trained_tasks(self.graph, model) == {"drug"} else "disease"
