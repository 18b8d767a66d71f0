"""The simplest baseline: well-linked metabolites go with well-linked targets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metabolink.graphml.data import Array, Dataset, Side
from metabolink.graphml.models.base import Model


@dataclass(eq=False, kw_only=True)
class Degree(Model):
    """The product of both ends' numbers of links, each plus one and relative to the largest."""

    name = "degree"

    def _fit(self, data: Dataset) -> None:
        self.row_weights_ = data.degrees("rows") + 1
        self.column_weights_ = data.degrees("columns") + 1

    def _scores(self) -> Array:
        return self._product(self.row_weights_, self.column_weights_)

    def _score_new_rows(self, new: Side) -> Array:
        return self._product(np.ones(len(new)), self.column_weights_)

    def _score_new_columns(self, new: Side) -> Array:
        return self._product(self.row_weights_, np.ones(len(new)))

    def _product(self, rows: Array, columns: Array) -> Array:
        largest = self.row_weights_.max() * self.column_weights_.max()
        product: Array = np.outer(rows, columns) / largest
        return product
