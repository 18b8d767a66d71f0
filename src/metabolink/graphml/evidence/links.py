"""One set of known links, with what is worked out from it once for all pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Remembering, remembered
from metabolink.graphml.evidence.sparse import (
    dense_product,
    l2_normalize,
    scale_columns,
    scale_rows,
)

_MOST_IN_REGRESSION = 2000  # columns; the time grows with the cube


@dataclass(eq=False)
class KnownLinks(Remembering):
    matrix: csr_array

    @remembered
    def by_target(self) -> csr_array:
        return csr_array(self.matrix.T)

    @remembered
    def row_degrees(self) -> Array:
        return np.asarray(self.matrix.sum(axis=1))

    @remembered
    def column_degrees(self) -> Array:
        return np.asarray(self.matrix.sum(axis=0))

    @remembered
    def damped(self) -> csr_array:
        """A link counts for less, the more links its target has."""
        return scale_columns(self.matrix, np.maximum(self.column_degrees, 1) ** -0.5)

    def marker_cosine(self, columns: Array) -> Array:
        """These targets x all: the cosine of their markers, of which common ones count for less."""
        markers = l2_normalize(
            scale_columns(self.by_target, np.maximum(self.row_degrees, 1) ** -0.25)
        )
        return without_own(dense_product(markers[columns], csr_array(markers.T)), columns)

    def regression(self, ridge: float, *, unit_rows: bool) -> Array:
        """Targets x targets: the weights that best rebuild each column from the others (EASE)."""

        def solve() -> Array:
            values = l2_normalize(self.matrix) if unit_rows else self.matrix
            longest = np.argsort(-self.column_degrees, kind="stable")[:_MOST_IN_REGRESSION]
            longest = np.sort(longest[self.column_degrees[longest] > 0])
            values = values[:, longest]
            gram = dense_product(csr_array(values.T), values)
            gram[np.diag_indices_from(gram)] += ridge
            precision = _inverse(gram)
            precision /= -np.diag(precision)
            np.fill_diagonal(precision, 0)
            weights = np.zeros((self.matrix.shape[1],) * 2, np.float32)
            weights[np.ix_(longest, longest)] = precision
            return weights

        return self.remember((ridge, unit_rows), solve)


def _inverse(matrix: Array) -> Array:
    """Of a positive definite matrix. NumPy's takes five times as long, in double precision."""
    factor, _ = lapack.spotrf(matrix.T, overwrite_a=True)
    upper, _ = lapack.spotri(factor, overwrite_c=True)
    whole: Array = upper.T + upper
    np.fill_diagonal(whole, np.diag(upper))
    return whole


def rows_at(matrix: csr_array, positions: Array) -> csr_array:
    """Position -1, of a new entity, gives an empty row."""
    return scale_rows(matrix[positions], positions >= 0)


def without_own(values: Array, columns: Array) -> Array:
    """Sets `columns[i]` of row i to zero, unless that is -1."""
    fitted = np.flatnonzero(columns >= 0)
    values[fitted, columns[fitted]] = 0
    return values
