"""One set of known links, with what is worked out from it once for all pairs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Remembering
from metabolink.graphml.evidence.sparse import l2_normalize, scale_columns, scale_rows, with_values

_MOST_IN_REGRESSION = 2000  # columns; the time grows with the cube


@dataclass(eq=False)
class KnownLinks(Remembering):
    matrix: csr_array

    @cached_property
    def by_target(self) -> csr_array:
        return csr_array(self.matrix.T)

    @cached_property
    def row_degrees(self) -> Array:
        return np.asarray(self.matrix.sum(axis=1))

    @cached_property
    def column_degrees(self) -> Array:
        return np.asarray(self.matrix.sum(axis=0))

    @cached_property
    def damped(self) -> csr_array:
        """A link counts for less, the more links its target has."""
        return scale_columns(self.matrix, np.maximum(self.column_degrees, 1) ** -0.5)

    def marker_cosine(self, columns: Array) -> csr_array:
        """These targets x all: the cosine of their markers, of which common ones count for less."""
        markers = l2_normalize(
            scale_columns(self.by_target, np.maximum(self.row_degrees, 1) ** -0.25)
        )
        return without_own(markers[columns] @ markers.T, columns)

    def regression(self, ridge: float, *, unit_rows: bool) -> Array:
        """Targets x targets: the weights that best rebuild each column from the others (EASE)."""

        def solve() -> Array:
            longest = np.argsort(-self.column_degrees, kind="stable")[:_MOST_IN_REGRESSION]
            values = (l2_normalize(self.matrix) if unit_rows else self.matrix)[:, longest]
            gram = (values.T @ values).toarray() + ridge * np.eye(len(longest), dtype=np.float32)
            precision = _inverse(gram)
            weights = np.zeros((self.matrix.shape[1],) * 2, np.float32)
            weights[np.ix_(longest, longest)] = -precision / np.diag(precision)
            np.fill_diagonal(weights, 0)
            return weights

        return self.remember((ridge, unit_rows), solve)


def _inverse(matrix: Array) -> Array:
    """Of a positive definite matrix. NumPy's takes five times as long, in double precision."""
    factor, _ = lapack.spotrf(matrix)
    upper, _ = lapack.spotri(factor)
    return np.asarray(upper + np.triu(upper, 1).T)


def rows_at(matrix: csr_array, positions: Array) -> csr_array:
    """Position -1, of a new entity, gives an empty row."""
    return scale_rows(matrix[positions], positions >= 0)


def without_own(matrix: csr_array, columns: Array) -> csr_array:
    """Row i without its entry in `columns[i]`."""
    own = np.repeat(columns, np.diff(matrix.indptr))
    return with_values(matrix, matrix.data * (matrix.indices != own))
