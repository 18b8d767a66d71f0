"""ILMF (Ma et al. 2021): logistic factors that are projections of clusDCA features."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Axis, Dataset
from metabolink.graphml.models.base import DENSE_LIMIT, setting
from metabolink.graphml.models.factors import FactorModel, LogisticModel
from metabolink.graphml.objective import Factor, Objective
from metabolink.graphml.similarity import ATLAS_DIMENSIONS, Similarity, fused_features
from metabolink.graphml.similarity.fusion import positive_cosine
from metabolink.graphml.similarity.graphs import laplacian, vicus

DISEASE_SIZES: dict[str, float] = {"k1": 100, "k2": 200, "rank": 50}  # the atlas's are too small


@dataclass(eq=False, kw_only=True)
class InductiveModel(FactorModel):
    """Fuses each side's networks, and the GIP kernel of the training links, into features."""

    most_entities = DENSE_LIMIT

    k1: int = setting(ATLAS_DIMENSIONS["columns"], low=1)  # features of a drug or disease
    k2: int = setting(ATLAS_DIMENSIONS["rows"], low=1)  # features of a measure or metabolite

    def _similarity(self, data: Dataset, axis: Axis) -> Similarity:
        features = fused_features(data, axis, self.k2 if axis == "rows" else self.k1)
        self.features_: dict[Axis, Array] = {**getattr(self, "features_", {}), axis: features}
        return Similarity.of(positive_cosine(features))


@dataclass(eq=False, kw_only=True)
class Ilmf(InductiveModel, LogisticModel):
    name = "ilmf"
    task_defaults: ClassVar = {"disease": DISEASE_SIZES | {"l2": 4.0, "graph": 16.0}}
    grids = (*LogisticModel.grids, {"c": range(2, 9), "rank": range(5, 13)})

    rank: int = setting(12, low=1)
    c: float = setting(2.0, low=1)
    l2: float = setting(8.0)
    graph: float = setting(8.0)
    graph_neighbours: int = setting(15, low=1, high=100)

    def objective(self, data: Dataset, rows: Similarity, columns: Similarity) -> Objective:
        return Objective(
            data.links,
            Factor(self._graph(rows), self.features_["rows"]),
            Factor(self._graph(columns), self.features_["columns"]),
            c=self.c,
            l2=self.l2,
            graph=self.graph,
        )

    def _graph(self, similarity: Similarity) -> csr_array:
        return vicus(similarity, self.graph_neighbours)


@dataclass(eq=False, kw_only=True)
class IlmfMinus(Ilmf):
    """The paper's ablation: Laplacians of the fused similarities in place of Vicus."""

    name = "ilmf-minus"
    task_defaults: ClassVar = {"disease": DISEASE_SIZES | {"l2": 32.0, "graph": 1.0}}

    graph: float = setting(4.0)
    graph_neighbours: int = setting(5, low=1, high=100)

    def _graph(self, similarity: Similarity) -> csr_array:
        return laplacian(similarity, self.graph_neighbours)
