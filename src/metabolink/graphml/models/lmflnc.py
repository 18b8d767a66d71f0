"""LMFLNC (Zhao et al. 2023): logistic factors of smoothed links, held together by Vicus."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from metabolink.graphml.data import Dataset
from metabolink.graphml.models.base import setting
from metabolink.graphml.models.factors import LogisticModel
from metabolink.graphml.objective import Factor, Objective
from metabolink.graphml.similarity import Similarity
from metabolink.graphml.similarity.graphs import vicus
from metabolink.graphml.similarity.smoothing import wknnp


@dataclass(eq=False, kw_only=True)
class Lmflnc(LogisticModel):
    name = "lmflnc"
    task_defaults: ClassVar = {"drug": {"l2": 0.5, "graph": 2.0}}

    c: float = setting(2.0, low=1)
    l2: float = setting(4.0)
    graph: float = setting(8.0)
    graph_neighbours: int = setting(15, low=1, high=100)

    def objective(self, data: Dataset, rows: Similarity, columns: Similarity) -> Objective:
        return Objective(
            wknnp(data.links, rows, columns, self.neighbours, self.decay),
            Factor(vicus(rows, self.graph_neighbours)),
            Factor(vicus(columns, self.graph_neighbours)),
            c=self.c,
            l2=self.l2,
            graph=self.graph,
        )
