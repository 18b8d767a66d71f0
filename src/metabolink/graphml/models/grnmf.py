"""GRNMF (Xiao et al. 2018): non-negative factors of smoothed links, with two Laplacians."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.models.base import setting
from metabolink.graphml.models.factors import POWERS_OF_TWO, FactorModel, multiplicative_step
from metabolink.graphml.similarity import Similarity
from metabolink.graphml.similarity.graphs import laplacian
from metabolink.graphml.similarity.smoothing import wknnp


@dataclass(eq=False, kw_only=True)
class Grnmf(FactorModel):
    """Minimises |Y - U V'|^2 + l2 (|U|^2 + |V|^2) + graph (tr(U'LU) + tr(V'LV)) over U, V >= 0."""

    name = "grnmf"
    task_defaults: ClassVar = {"drug": {"l2": 0.125, "graph": 2.0}}
    grids = ({"l2": POWERS_OF_TWO, "graph": (0.002, 0.02, 0.2, 2.0)},)

    rank: int = setting(50, low=1)
    l2: float = setting(2.0)
    graph: float = setting(0.2)
    graph_neighbours: int = setting(5, low=1, high=100)
    rounds: int = setting(200, low=1)

    def _factorise(
        self, data: Dataset, rows: Similarity, columns: Similarity
    ) -> tuple[Array, Array]:
        links = wknnp(data.links, rows, columns, self.neighbours, self.decay)
        random = np.random.default_rng(self.seed)
        u, v = (random.random((size, self.rank), np.float32) / self.rank for size in links.shape)
        sides = [
            (u, v, links, self.graph * laplacian(rows, self.graph_neighbours)),
            (v, u, links.T, self.graph * laplacian(columns, self.graph_neighbours)),
        ]
        for _ in range(self.rounds):
            for own, other, targets, graph in sides:
                by_degree = graph.diagonal()[:, None] * own
                by_neighbours = np.maximum(by_degree - graph @ own, 0)
                falling = own @ (other.T @ other) + self.l2 * own + by_degree
                multiplicative_step(own, targets @ other + by_neighbours, falling)
        return u, v
