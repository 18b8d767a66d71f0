"""Weighted nearest neighbours: the WKNNP estimate itself, with no factors behind it."""

from __future__ import annotations

from dataclasses import dataclass

from metabolink.graphml.data import Array, Axis, Dataset, Side
from metabolink.graphml.models.base import Model, setting
from metabolink.graphml.similarity import model_similarity, similarity_of_new
from metabolink.graphml.similarity.smoothing import neighbour_estimate, votes


@dataclass(eq=False, kw_only=True)
class Wknn(Model):
    name = "wknn"
    grids = ({"neighbours": (3, 5, 10, 20, 40), "decay": (0.7, 0.8, 0.9, 0.95, 1.0)},)

    neighbours: int = setting(10, low=1)
    decay: float = setting(0.9, high=1)

    def _fit(self, data: Dataset) -> None:
        rows, columns = model_similarity(data, "rows"), model_similarity(data, "columns")
        self.estimate_ = neighbour_estimate(data.links, rows, columns, self.neighbours, self.decay)

    def _scores(self) -> Array:
        scores: Array = self.estimate_.toarray()
        return scores

    def _score_new_rows(self, new: Side) -> Array:
        return self._estimate_new(new, "rows")

    def _score_new_columns(self, new: Side) -> Array:
        return self._estimate_new(new, "columns").T

    def _estimate_new(self, new: Side, axis: Axis) -> Array:
        data = self.core_
        similarity = similarity_of_new(new, data.side(axis))
        near = similarity.nearest(self.neighbours, data.degrees(axis) > 0)
        # The other axis, which has the second half of the say, knows no link of a new entity.
        estimate: Array = (votes(near, self.decay) @ data.profiles(axis)).toarray() / 2
        return estimate
