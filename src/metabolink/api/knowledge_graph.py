"""Each method converts its arguments, asks one question, and makes a DataFrame of the answer.

Methods import what they need when called, so that a look-up never waits for the model code.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from metabolink.api.connection import Connection, with_notes
from metabolink.api.conversions import (
    Names,
    PathLike,
    Table,
    checked_top,
    each,
    frame,
    frame_of_lists,
    listed,
    names,
    optional_path,
)
from metabolink.errors import UnfinishedChangeError
from metabolink.graph.connection import Address
from metabolink.notes import note
from metabolink.questions import load, status
from metabolink.questions.predict import request as prediction
from metabolink.store.runs import TARGET_TOP
from metabolink.store.user_queries import run_query

if TYPE_CHECKING:
    from metabolink.files import OutputFile
    from metabolink.graph.server import LocalServer
    from metabolink.graphml.data import Dataset
    from metabolink.graphml.evaluation.study import Study
    from metabolink.graphml.models.base import Scorer
    from metabolink.questions.search import Index


@with_notes
class KnowledgeGraph(Connection):
    """One metabolink database. Get it from `metabolink.connect`."""

    _names: Index | None = None  # of the last whole state, for `search` during a load

    def download(
        self, sources: Names | None = None, to: PathLike | None = None, *, replace: bool = False
    ) -> pd.DataFrame:
        """Fetch the publishers' files, by default into the data folder. Needs no database.

        A file is replaced by a much smaller one only with `replace`.
        """
        return frame(load.download(listed(sources), optional_path(to), replace))

    def build(
        self, sources: Names | None = None, to: PathLike | None = None, *, replace: bool = False
    ) -> pd.DataFrame:
        """Download, ingest and train. Run again, it redoes only what has changed."""
        from metabolink.questions.train import bring_up_to_date

        fetched = load.download(listed(sources), optional_path(to), replace)
        loads = self.ingest(load.fetched_files(fetched), replace=replace)
        bring_up_to_date(self.workspace)
        return frame(fetched).merge(
            loads[["source", "outcome", "release"]], on="source", how="left"
        )

    def demo(self) -> pd.DataFrame:
        """Load the bundled example into this database, train, and return some predictions."""
        if (server := self._new_server()) and (outcomes := load.create_demo(server)):
            load.summary(self.graph, outcomes)
        else:
            with load.demo_folder(self.graph) as folder:
                self.ingest(folder, replace=True)
        # Not at the top, where it would delay the server's start.
        from metabolink.questions.train import train_little_data

        train_little_data(self.workspace)
        note("The demo is a model-written illustration, not reference data.")
        return self.predict(disease=load.DEMO_DISEASE, top=5)

    def ingest(
        self,
        paths: Table | Iterable[Table],
        *,
        source: str | None = None,
        name: str | None = None,
        replace: bool = False,
        metabolite_column: str | None = None,
        target_column: str | None = None,
        sheet: str | None = None,
        where: str | None = None,
        inferred_genes: int | None = 50,
        diagnoses: Table | None = None,
        values: str | None = None,
        biospecimen: str | None = None,
    ) -> pd.DataFrame:
        """Load files, folders or a DataFrame of links.

        `source` says what a file is, if it is not recognised. `inferred_genes=None` keeps all.
        With `diagnoses`, it is a table of samples, and only the links that they teach are loaded.
        """
        from metabolink.formats.grid import is_table, table_source
        from metabolink.ingest.load import create, ingest, read_all
        from metabolink.ingest.plan import plan
        from metabolink.ingest.source import ReadOptions

        options = ReadOptions(metabolite_column, target_column, inferred_genes, sheet, where)
        given = [paths] if is_table(paths) or not isinstance(paths, Iterable) else list(paths)
        tables = [table_source(one) for one in given]
        if any(option is not None for option in (diagnoses, values, biospecimen)):
            from metabolink.questions.panel.request import learn, lesson

            question = lesson(tables, source, options, diagnoses, values, biospecimen)
            tables, options = [self._ask(lambda w: learn(w, question))], ReadOptions()
        loads = plan(tables, source, name, options)
        contents = {}
        if server := self._new_server():
            contents = read_all(loads)
            with server.exclusive():  # or a waiting `db stop` would cut the summary off
                if create(server, contents):
                    return frame(load.summary(self.graph, {one.slot: "loaded" for one in loads}))
        return frame(load.summary(self.graph, ingest(self.graph, loads, replace, contents)))

    def status(self, section: str | None = None) -> pd.DataFrame:
        """One row for each thing; `kind` tells them apart.

        The sections are sources, unplaced, mappings, edits and runs. The default is all of them.
        """
        rows = status.status(self.graph, section)
        return frame(rows, None if rows else ["kind", "name"])

    def forget(self, source: Names) -> pd.DataFrame:
        """Leave the graph as if this source had never been loaded. Returns the sources left."""
        from metabolink.ingest.load import forget

        for one in names(source):
            forget(self.graph, one)
        return self.status("sources")

    def link(
        self,
        metabolite: Names,
        target: str,
        *,
        direction: str | None = None,
        reject: bool = False,
        undo: bool = False,
    ) -> pd.DataFrame:
        """Assert, sign or reject one pair for good, or with `undo` take that back."""
        from metabolink.questions.corrections import link_pairs

        return frame(link_pairs(self.workspace, names(metabolite), target, direction, reject, undo))

    def map(self, disease: Names, term: str | None = None, *, undo: bool = False) -> pd.DataFrame:
        """Map a disease to a term for good, or with `None` to no term. `undo` takes that back."""
        from metabolink.questions.corrections import map_diseases

        return frame(map_diseases(self.workspace, names(disease), term, undo))

    def train(
        self,
        task: str | None = None,
        *,
        model: str | None = None,
        links: Names | None = None,
        exclude: Names | None = None,
        settings: Mapping[str, object] | None = None,
        top: int = TARGET_TOP,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Fit a model and write its predictions back, by default for every task that has links."""
        from metabolink.questions.train import train

        top = checked_top(top)
        runs = train(
            self.workspace, task, model, listed(links), listed(exclude), settings or {}, top, seed
        )
        rows = [
            {"task": run.task, "model": run.model, "source": ", ".join(run.links)}
            | {"links": run.known_links, "predicted": run.predicted_links, "run": run.id}
            for run in runs
        ]
        return frame(rows)

    def search(self, text: str, *, kind: str | None = None, top: int = 10) -> pd.DataFrame:
        """The diseases, metabolites, genes, drugs and measures that a text names or begins."""
        from metabolink.questions.search import COLUMNS, index_of, search

        ask = partial(search, text=text, kind=kind, top=checked_top(top))
        try:
            self._names, rows = self._ask(lambda w: (index_of(w), ask(index_of(w), w.finder)))
        except UnfinishedChangeError:
            if self._names is None:
                raise
            note("A change to the data is unfinished, so these names are from before it.")
            rows = ask(self._names, None)
        return frame(rows, COLUMNS)

    def links(self, name: str, *, kind: str | None = None) -> pd.DataFrame:
        """One entity's known links. `attrs["entity"]` has its own properties."""
        from metabolink.questions.entity import COLUMNS, entity_links

        facts, rows = self._ask(lambda w: entity_links(w, name, kind))
        table = frame_of_lists(COLUMNS, rows).astype({"frequency": float})
        table.attrs["entity"] = facts
        return table

    def predict(
        self,
        *,
        disease: Names | None = None,
        gene: Names | None = None,
        drug: Names | None = None,
        metabolite: Names | None = None,
        measure: Names | None = None,
        smiles: Names | None = None,
        similar_to: Table | None = None,
        top: int | None = None,
        known: bool = False,
        model: str | None = None,
        candidates: str = "linked",
        biospecimen: str | None = None,
        merge_near_copies: bool = False,
    ) -> pd.DataFrame:
        """New links, best first: 10 for a target and 5 for a metabolite, unless `top` is given.

        A list of names gives the answer for each in turn.
        """
        table = None
        if similar_to is not None:
            from metabolink.formats.grid import table_source

            table = table_source(similar_to)
        request = partial(
            prediction.Request,
            similar_to=table,
            top=checked_top(top),
            known=known,
            model=model,
            candidates=candidates,
            biospecimen=biospecimen,
            merge_near_copies=merge_near_copies,
        )
        asked = product(*map(each, (disease, gene, drug, metabolite, measure, smiles)))
        requests = [request(*one) for one in asked]
        rows = self._ask(lambda w: [row for one in requests for row in prediction.predict(w, one)])
        texts = dict.fromkeys(("listed_under", "ctd_evidence", "pubmed_ids", "direction"), "string")
        numbers = {"rank": "Int64", "direction_score": "float64"}
        return frame(rows, prediction.COLUMNS).astype(numbers | texts)

    def explain(
        self,
        metabolite: Names,
        target: Names,
        *,
        kind: str | None = None,
        model: str | None = None,
        top: int = 5,
    ) -> pd.DataFrame:
        """Each pair's strongest reasons, with their paths and Cypher queries that draw them.

        `kind` is the target's: disease, drug or gene. `attrs["drawings"]` has an item for each row.
        """
        from metabolink.questions.explain import COLUMNS, explain

        pairs, top = list(product(names(metabolite), names(target))), checked_top(top)
        rows = self._ask(
            lambda w: [row for pair in pairs for row in explain(w, *pair, model, top, kind)]
        )
        table = frame(rows, COLUMNS).astype({"rank": "Int64", "contribution": float})
        table.attrs["drawings"] = [row["drawing"] for row in rows]
        return table

    def panel(
        self,
        file: Table | Iterable[str],
        *,
        sample: Names | None = None,
        values: str | None = None,
        groups: Table | None = None,
        control: str | None = None,
        case: str | None = None,
        where: str | None = None,
        effect: str | None = None,
        background: Table | Iterable[str] | None = None,
        biospecimen: str | None = None,
        disease: str | None = None,
        diagnoses: Table | None = None,
        matches: bool = False,
        report: PathLike | None = None,
        replace: bool = False,
        top: int = 10,
        column: str | None = None,
        sheet: str | None = None,
        background_sheet: str | None = None,
        model: str | None = None,
        rename: Mapping[str, str | None] | None = None,
    ) -> pd.DataFrame:
        """Diseases, pathways and drug classes for samples, a study or a list of names.

        `disease`, `diagnoses` and `matches` each give other rows instead; see docs/panel.md.
        `attrs` has the table's `samples` and `groups`, and the top diseases' `markers`.
        """
        from metabolink.figures.panel_report import write_panel_report
        from metabolink.files import OutputFile
        from metabolink.questions.panel import request

        page = None if report is None else OutputFile(Path(report).expanduser(), replace)
        reading = request.reading_options(
            sample=None if sample is None else [str(one) for one in listed(sample)],
            values=values,
            groups=groups,
            control=control,
            case=case,
            where=where,
            effect=effect,
            background=background,
            diagnoses=diagnoses,
            column=column,
            sheet=sheet,
            background_sheet=background_sheet,
        )
        question = request.Question(
            request.as_source(file),
            reading,
            biospecimen,
            rename,
            disease,
            model,
            checked_top(top),
            bool(page),
        )
        answer = self._ask(lambda w: request.ask(w, question, matches))
        for message in answer.notes:
            note(message)
        if page:
            write_panel_report(page, answer.rows, answer.notes, answer.extras, **answer.page)
        table = frame(answer.rows, answer.columns)
        table = table.astype(
            {name: float for name in ("score", "p_value", "fdr", "effect") if name in table}
        )
        table.attrs.update(answer.extras)
        return table

    def evaluate(
        self,
        task: str | None = None,
        *,
        model: str | Scorer | Sequence[str | Scorer] | None = None,
        links: Names | None = None,
        exclude: Names | None = None,
        settings: Mapping[str, object] | None = None,
        split: str = "pairs",
        test_links: Names | None = None,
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
        from metabolink.graphml.evaluation.trials import Workers
        from metabolink.questions.evaluate import plan, studies

        chosen = (listed(links), listed(exclude), split, listed(test_links), folds, repeats, seed)
        protocol, workers = plan.Plan(task, settings or {}, *chosen), Workers(jobs, dask)
        page = studies.report_file(optional_path(report), replace)
        models = list(model) if isinstance(model, list | tuple) else [model] * (model is not None)
        folders = optional_path(save_folds), optional_path(scores)
        done = studies.evaluate(self.workspace, protocol, models, workers, *folders, replace)
        if done.saved_folds and not (models or scores):
            return frame(done.saved_folds)
        return _figures(done.studies, page, done.command, seed, self.location)

    def tune(
        self,
        task: str | None = None,
        *,
        model: Names | None = None,
        grid: Mapping[str, str | Iterable[object]] | None = None,
        metric: str = "aupr",
        links: Names | None = None,
        exclude: Names | None = None,
        settings: Mapping[str, object] | None = None,
        split: str = "pairs",
        test_links: Names | None = None,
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
        from metabolink.graphml.evaluation.trials import Workers
        from metabolink.questions.evaluate import plan, studies

        chosen = (listed(links), listed(exclude), split, listed(test_links), folds, repeats, seed)
        protocol, workers = plan.Plan(task, settings or {}, *chosen), Workers(jobs, dask)
        page = studies.report_file(optional_path(report), replace)
        done = studies.search(self.workspace, protocol, listed(model), workers, grid or {}, metric)
        return _figures(done.studies, page, done.command, seed, self.location)

    def export(
        self,
        what: str,
        to: PathLike | None = None,
        *,
        task: str | None = None,
        model: str | None = None,
        kind: str | None = None,
        of: str | None = None,
        links: Names | None = None,
        exclude: Names | None = None,
        top: int | None = None,
        matrix: bool = False,
        identifiers: bool = False,
        around: Names | None = None,
        disease: Names | None = None,
        drug: Names | None = None,
        metabolite: Names | None = None,
        replace: bool = False,
    ) -> pd.DataFrame:
        """`scores`, `links` or `similarity` as a DataFrame whose `attrs` say where it came from.

        With `to`, that or the `graph` is written to a file, and the DataFrame describes the file.
        `replace` allows it to overwrite a file of your own. `disease`, `drug` and `metabolite`
        choose whose scores are exported.
        """
        from metabolink.questions.export.request import Request

        options = (task, model, kind, of, listed(links), listed(exclude), checked_top(top))
        named = (each(around), listed(disease), listed(drug), listed(metabolite))
        request = Request(what, optional_path(to), *options, matrix, identifiers, *named)
        file = request.output_file(replace)
        content = self._ask(request.read)
        return frame([content.write(file)]) if file else content.frame()

    def dataset(
        self, task: str = "disease", *, links: Names | None = None, exclude: Names | None = None
    ) -> Dataset:
        """What a model is given: `.links` is a scipy matrix, labelled by `.rows` and `.columns`."""
        from metabolink.store.extraction import extract

        excluded = self.workspace.finder.target_ids(task, listed(exclude))
        return extract(self.graph, task, listed(links), excluded)

    def networkx(self, around: Names | None = None, *, model: str | None = None) -> Any:
        """The graph, or the named entities' neighbourhood, as a `networkx.MultiDiGraph`."""
        from metabolink.questions.export.graph import as_networkx, read_network

        centres = each(around)
        return as_networkx(self._ask(lambda w: read_network(w, centres, model)))

    def query(
        self, cypher: str, params: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> pd.DataFrame:
        """Run Cypher, read-only unless `write`. Nodes and relationships come as dicts."""
        try:
            return frame_of_lists(*run_query(self.graph, cypher, params or {}, write))
        finally:
            if write:  # a changed property does not show in the data's version
                self._workspace = None

    def browse(
        self, name: Names | None = None, *, why: Names | None = None, open_browser: bool = True
    ) -> pd.DataFrame:
        """Open Neo4j Browser on each entity's links, or on its reasons with the metabolite `why`.

        Returns each link, what its picture shows, and how to log in.
        """
        from metabolink.figures import browser
        from metabolink.questions import browse
        from metabolink.questions.pictures import picture

        asked, place = list(product(each(name), each(why))), self.location
        pictures = self._ask(lambda w: [picture(w, *one) for one in asked])
        if isinstance(place, Address):
            rows = [browse.for_other_server(self.graph, one, browser.STYLE) for one in pictures]
        else:
            browse.install_browser(place, self.graph, browser.additions())
            rows = [browse.for_local_server(place, one) for one in pictures]
        for row in rows if open_browser and not isinstance(place, Address) else []:
            browse.open_on_desktop(row["url"])
        return frame(rows)

    def start(self) -> pd.DataFrame:
        """Start the local server if need be, and say how other tools can reach it."""
        server = self._local_server()
        address = server.address(server.start(create=True))
        row = {"uri": address.uri, "user": address.user, "password_file": str(server.password_file)}
        return frame([row | {"folder": str(server.home)}])

    def stop(self) -> bool:
        """Stop the local server. Returns whether it was running."""
        self.close()
        return self._local_server().stop()

    def backup(self, file: PathLike, *, replace: bool = False) -> pd.DataFrame:
        """Write the graph and its fitted models to one file. Returns the sources in it."""
        from metabolink.graph.backup import refuse_overwriting
        from metabolink.questions.backup import backup

        server, path = self._local_server(), Path(file).expanduser()
        refuse_overwriting(path, replace)
        return frame(backup(server, self.graph, path, replace))

    def restore(self, file: PathLike, *, replace: bool = False) -> pd.DataFrame:
        """Make this database the one in the backup. One that holds data needs `replace`."""
        from metabolink.graph.backup import read_manifest, restore

        server, path = self._local_server(), Path(file).expanduser()
        manifest = read_manifest(path)
        self.close()
        restore(server, path, replace)
        return frame(manifest["sources"])


def _figures(
    studies: list[Study],
    page: OutputFile | None,
    command: str,
    seed: int,
    place: Address | LocalServer,
) -> pd.DataFrame:
    from metabolink.questions.evaluate.studies import details

    if page:
        from metabolink.figures.report import write_report

        # Reports are passed around, and a server's address may be private.
        db = "URI" if isinstance(place, Address) else place.name
        write_report(page, studies, command, seed, db)
    table = frame([row for study in studies for row in study.rows()])
    table.attrs.update(details(studies))
    return table
