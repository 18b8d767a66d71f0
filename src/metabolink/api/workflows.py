"""Commands that run several others in a row."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from metabolink.api.base import PathLike, frame, listed
from metabolink.api.models import ModelMethods
from metabolink.api.sources import SourceMethods
from metabolink.errors import DownloadError, InputError
from metabolink.folders import data_folder
from metabolink.notes import note
from metabolink.store.inputs import tasks_with_links
from metabolink.store.runs import Run, stored_runs
from metabolink.store.sources import stored_sources

DEMO_PREFIX = "metabolink-demo-"
DEMO_DISEASE = "21-hydroxylase deficiency"


class WorkflowMethods(SourceMethods, ModelMethods):
    def download(
        self,
        sources: str | Iterable[str] | None = None,
        to: PathLike | None = None,
        *,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Fetch the publishers' files, by default into the data folder. Needs no database.

        A file is replaced by a much smaller one only with `replace`.
        """
        from metabolink.ingest.download import download

        folder = data_folder() / "downloads" if to is None else Path(to).expanduser()
        return frame(download(listed(sources), folder, replace=replace))

    def build(
        self,
        sources: str | Iterable[str] | None = None,
        to: PathLike | None = None,
        *,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Download, ingest and train. Run again, it redoes only what has changed."""
        fetched = self.download(sources, to, replace=replace)
        files = fetched["file"].dropna()
        if files.empty:
            problems = "\n".join(fetched["message"].dropna())
            raise DownloadError(f"No source could be fetched.\n{problems}")
        loads = self.ingest(files.tolist(), replace=replace)
        for task in tasks_with_links(self.graph):
            runs = [run for run in stored_runs(self.graph) if run.task == task]
            if not runs:
                self.train(task)
            for run in reversed(runs):  # oldest first, so that the latest stays the latest
                if run.outdated or run.changed_sources(self.graph):
                    self._train_again(run)
        return fetched.merge(loads[["source", "outcome", "release"]], on="source", how="left")

    def _train_again(self, run: Run) -> None:
        from metabolink.questions.train import fit_again, store

        store(self.graph, fit_again(self.workspace, run))

    def demo(self) -> pd.DataFrame:
        """Load the bundled example into this database, train, and return some predictions."""
        from metabolink.ingest.demo_files import write_demo_files

        loaded = [] if self._new_server() else stored_sources(self.graph).values()
        if other := [s["id"] for s in loaded if not s["file"].startswith(DEMO_PREFIX)]:
            raise InputError(
                f"This database holds other data ({', '.join(other)}), which the demo would mix "
                "with.\nGive it one of its own: metabolink demo --db NEW_NAME"
            )
        with tempfile.TemporaryDirectory() as folder:
            write_demo_files(Path(folder))
            for file in list(Path(folder).iterdir()):
                file.rename(file.with_name(DEMO_PREFIX + file.name.removeprefix("demo_")))
            self.ingest(folder, replace=True)
        self.train()
        note("The demo is a model-written illustration, not reference data.")
        return self.predict(disease=DEMO_DISEASE, top=5)
