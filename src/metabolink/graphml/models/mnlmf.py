"""MN-LMF (Ma et al. 2020): NRLMF on smoothed links, with similarities that also follow them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.models.base import DENSE_LIMIT, setting
from metabolink.graphml.models.nrlmf import Nrlmf
from metabolink.graphml.similarity import Similarity
from metabolink.graphml.similarity.fusion import absolute_cosine, clusdca
from metabolink.graphml.similarity.profiles import ksns
from metabolink.graphml.similarity.smoothing import wknnp


@dataclass(eq=False, kw_only=True)
class Mnlmf(Nrlmf):
    name = "mnlmf"
    task_defaults: ClassVar = {"drug": {"graph": 2.0}}
    most_entities = DENSE_LIMIT

    l2: float = setting(0.25)
    graph: float = setting(4.0)
    dimensions: int = setting(50, low=1)
    neighbour_share: float = setting(0.1, high=1)  # of a side, that KSNS counts as neighbours

    def _inputs(self, data: Dataset) -> tuple[Dataset, Similarity, Similarity]:
        """An entity that smoothing gives a link keeps its own vector, as in the authors' code."""
        data, rows, columns = super()._inputs(data)
        smoothed = wknnp(data.links, rows, columns)
        profiles = smoothed.toarray()
        rows, columns = self._fuse(rows, profiles), self._fuse(columns, profiles.T)
        return data.with_links(smoothed), rows, columns

    def _fuse(self, given: Similarity, profiles: Array) -> Similarity:
        near = given.nearest(max(int(self.neighbour_share * len(profiles)), 1))
        networks = (given.dense(), ksns(profiles, near))
        return Similarity.of(absolute_cosine(clusdca(networks, self.dimensions)))
