"""NRLMF (Liu et al. 2016): logistic factors with nearest-neighbour Laplacians."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from metabolink.graphml.data import Dataset
from metabolink.graphml.models.base import setting
from metabolink.graphml.models.factors import LogisticModel
from metabolink.graphml.objective import Factor, Objective
from metabolink.graphml.similarity import Similarity
from metabolink.graphml.similarity.graphs import laplacian


@dataclass(eq=False, kw_only=True)
class Nrlmf(LogisticModel):
    name = "nrlmf"
    task_defaults: ClassVar = {"drug": {"l2": 1.0, "graph": 4.0}}

    neighbours: int = setting(5, low=1)
    decay: float = setting(1.0, high=1)
    c: float = setting(5.0, low=1)
    l2: float = setting(4.0)
    graph: float = setting(2.0)
    graph_neighbours: int = setting(5, low=1, high=100)

    def objective(self, data: Dataset, rows: Similarity, columns: Similarity) -> Objective:
        return Objective(
            data.links,
            Factor(laplacian(rows, self.graph_neighbours)),
            Factor(laplacian(columns, self.graph_neighbours)),
            c=self.c,
            l2=self.l2,
            graph=self.graph,
        )
