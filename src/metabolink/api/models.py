"""Training models and asking them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product

import pandas as pd

from metabolink.api.base import Connected, Table, at_least_one, each, frame, listed, model_name
from metabolink.questions import status
from metabolink.questions.predict import request as asking
from metabolink.store.inputs import tasks_with_links


class ModelMethods(Connected):
    def train(
        self,
        task: str | None = None,
        *,
        model: str | None = None,
        links: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        settings: Mapping[str, object] | None = None,
        top: int = 50,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Fit a model and write its predictions back, by default for every task that has links."""
        from metabolink.graphml.models import DEFAULT_MODEL, make_model, model_class
        from metabolink.questions.train import share_out, train

        at_least_one("--top", top)
        name, graph = model or DEFAULT_MODEL, self.graph
        tasks = [task] if task else tasks_with_links(graph, listed(links))
        tasks = [one for one in tasks if one in model_class(name).tasks] or tasks
        inputs = share_out(self.workspace, tasks, listed(links), listed(exclude))
        models = {one: make_model(name, one, seed, settings) for one in tasks}
        runs = [
            train(self.workspace, one, models.pop(one), settings or {}, *inputs[one], top)
            for one in tasks
        ]
        return frame([status.run_row(graph, run) for run in runs]).rename(columns={"name": "run"})[
            ["task", "model", "source", "links", "predicted", "run"]
        ]

    def predict(
        self,
        *,
        disease: str | Iterable[str] | None = None,
        drug: str | Iterable[str] | None = None,
        metabolite: str | Iterable[str] | None = None,
        measure: str | Iterable[str] | None = None,
        smiles: str | Iterable[str] | None = None,
        similar_to: Table | None = None,
        top: int | None = None,
        known: bool = False,
        model: str | None = None,
        candidates: str = "linked",
        biospecimen: str | None = None,
        merge_isomers: bool = False,
    ) -> pd.DataFrame:
        """New links, best first: 10 for a target and 5 for a metabolite, unless `top` is given.

        A list of names gives the answer for each in turn.
        """
        table = None
        if similar_to is not None:
            from metabolink.formats.grid import table_source

            table = table_source(similar_to)
        asked = product(*map(each, (disease, drug, metabolite, measure, smiles)))
        requests = [
            asking.Request(
                disease=one_disease,
                drug=one_drug,
                metabolite=one_metabolite,
                measure=one_measure,
                smiles=one_smiles,
                similar_to=table,
                top=None if top is None else at_least_one("--top", top),
                known=known,
                model=model_name(model),
                candidates=candidates,
                biospecimen=biospecimen,
                merge_isomers=merge_isomers,
            )
            for one_disease, one_drug, one_metabolite, one_measure, one_smiles in asked
        ]
        rows = self._ask(lambda w: [row for one in requests for row in asking.predict(w, one)])
        optional = ("listed_under", "ctd_evidence", "pubmed_ids")
        return frame(rows, asking.COLUMNS).astype(
            {"rank": "Int64"} | dict.fromkeys(optional, "string")
        )
