"""The shell of every model that gives each row and each column a vector."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Axis, Dataset, Side
from metabolink.graphml.models.base import Grid, Model, setting
from metabolink.graphml.objective import Objective
from metabolink.graphml.similarity import Similarity, model_similarity, similarity_of_new
from metabolink.graphml.similarity.smoothing import borrow
from metabolink.graphml.solver import sigmoid, solve
from metabolink.graphml.threads import one_blas_thread

POWERS_OF_TWO = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


@dataclass(eq=False, kw_only=True)
class FactorModel(Model):
    """A pair scores by the product of its two vectors.

    An entity without links, fitted or new, borrows the vectors of its nearest linked neighbours
    (LMFLNC Eq 18-19, ILMF Eq 13-14), since its own would rest on unknown pairs alone.
    """

    neighbours: int = setting(10, low=1)
    decay: float = setting(0.9, high=1)

    @abstractmethod
    def _factorise(
        self, data: Dataset, rows: Similarity, columns: Similarity
    ) -> tuple[Array, Array]: ...

    def _similarity(self, data: Dataset, axis: Axis) -> Similarity:
        return model_similarity(data, axis)

    def _inputs(self, data: Dataset) -> tuple[Dataset, Similarity, Similarity]:
        """The links that are factorised, and the similarities of the rows and of the columns."""
        return data, self._similarity(data, "rows"), self._similarity(data, "columns")

    def _product(self, row_vectors: Array, column_vectors: Array) -> Array:
        product: Array = row_vectors @ column_vectors.T
        return product

    def _fit(self, data: Dataset) -> None:
        # On matrices this size more threads gain little, and make the rounding depend on them.
        with one_blas_thread():
            data, rows, columns = self._inputs(data)
            row_vectors, column_vectors = self._factorise(data, rows, columns)
        self.row_vectors_ = self._fill_unlinked(row_vectors, rows, data.links)
        self.column_vectors_ = self._fill_unlinked(
            column_vectors, columns, data.profiles("columns")
        )

    def _scores(self) -> Array:
        return self._product(self.row_vectors_, self.column_vectors_)

    def _score_new_rows(self, new: Side) -> Array:
        similarity = similarity_of_new(new, self.core_.rows)
        vectors = self._borrow(self.row_vectors_, similarity, "rows")
        return self._product(vectors, self.column_vectors_)

    def _score_new_columns(self, new: Side) -> Array:
        similarity = similarity_of_new(new, self.core_.columns)
        vectors = self._borrow(self.column_vectors_, similarity, "columns")
        return self._product(self.row_vectors_, vectors)

    def _fill_unlinked(self, vectors: Array, similarity: Similarity, profiles: csr_array) -> Array:
        linked = profiles.sum(axis=1) > 0
        if not linked.all():
            near = similarity.nearest(self.neighbours, linked)
            vectors[~linked] = borrow(near, self.decay, vectors, linked)[~linked]
        return vectors

    def _borrow(self, vectors: Array, similarity: Similarity, axis: Axis) -> Array:
        linked = self.core_.degrees(axis) > 0
        return borrow(similarity.nearest(self.neighbours, linked), self.decay, vectors, linked)


@dataclass(eq=False, kw_only=True)
class LogisticModel(FactorModel):
    """A factor model that differs from its siblings only in what it hands to the solver."""

    grids: ClassVar[Sequence[Grid]] = ({"l2": POWERS_OF_TWO, "graph": POWERS_OF_TWO},)

    rank: int = setting(50, low=1)
    tolerance: float = setting(1e-4, high=1)
    max_rounds: int = setting(1000, low=1)

    @abstractmethod
    def objective(self, data: Dataset, rows: Similarity, columns: Similarity) -> Objective: ...

    def _factorise(
        self, data: Dataset, rows: Similarity, columns: Similarity
    ) -> tuple[Array, Array]:
        objective = self.objective(data, rows, columns)
        solution = solve(objective, self.rank, self.seed, self.tolerance, self.max_rounds)
        self.objective_, self.rounds_ = solution.value, solution.rounds
        return solution.row_vectors, solution.column_vectors

    def _product(self, row_vectors: Array, column_vectors: Array) -> Array:
        return sigmoid(row_vectors @ column_vectors.T)


def multiplicative_step(factor: Array, rising: Array, falling: Array) -> None:
    """Lee and Seung's update in place, for a gradient of falling - rising. Signs are kept."""
    factor *= rising / np.maximum(falling, 1e-20)
    np.maximum(factor, 1e-12, out=factor)  # denormal floats are very slow
