"""The one objective of every logistic factor model.

Over the row vectors U and the column vectors V, with X = U V':

    sum((1 + (c - 1) Y) log(1 + exp(X)) - c Y X)
        + l2 / 2 (|U|^2 + |V|^2) + graph / 2 (tr(U' M_rows U) + tr(V' M_columns V))

With features F on a side, its vectors are F P, and l2 applies to the projection P.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array

from metabolink.graphml.data import Array

_CELLS_AT_ONCE = 65_536  # a block of logits this size stays in the processor's cache


@dataclass(eq=False)
class Factor:
    """What constrains one side's vectors."""

    graph: csr_array
    features: Array | None = None

    def vectors(self, parameters: Array) -> Array:
        return parameters if self.features is None else self.features @ parameters

    def to_parameters(self, derivatives: Array, order: int = 1) -> Array:
        """The chain rule, for first derivatives or the diagonal of second ones."""
        return derivatives if self.features is None else self.features.T**order @ derivatives

    def penalty(self, l2: float, graph: float) -> csr_array | Array:
        """The matrix A of the side's whole penalty, tr(P' A P) / 2."""
        if self.features is None:
            return csr_array(graph * self.graph + l2 * eye_array(self.graph.shape[0]))
        smoothness = self.features.T @ (self.graph @ self.features)
        return graph * smoothness + l2 * np.eye(len(smoothness))


class Objective:
    """The objective over one array of parameters: the rows' first, then the columns'."""

    def __init__(
        self,
        links: csr_array,
        rows: Factor,
        columns: Factor,
        *,
        c: float,
        l2: float,
        graph: float,
        dtype: type = np.float32,
    ) -> None:
        self._rows, self._columns = rows, columns
        self._penalties: list[Array] = [
            side.penalty(l2, graph).astype(dtype) for side in (rows, columns)
        ]
        self._split = self._penalties[0].shape[0]
        self.size = self._split + self._penalties[1].shape[0]
        self._targets: Array = (c * links).astype(dtype).toarray()
        self._weights = 1 + (c - 1) / c * self._targets

    def start(self, rank: int, seed: int) -> Array:
        """Random parameters, but for a first dimension that already fits both ends' degrees."""
        random = np.random.default_rng(seed)
        parameters = random.standard_normal((self.size, rank), np.float32)
        parameters /= 2 * rank**0.5
        if self._rows.features is None and self._columns.features is None:
            rows, columns = (np.log(self._targets.sum(axis=axis) + 1) for axis in (1, 0))
            # The product of the two is about log(row sum * column sum / total).
            level = max(np.log(self._targets.sum()) - rows.mean() - columns.mean(), 1) ** 0.5
            parameters[: self._split, 0] = level - (rows - rows.mean()) / (2 * level)
            parameters[self._split :, 0] = (columns - columns.mean()) / (2 * level) - level
        return parameters

    def vectors(self, parameters: Array) -> tuple[Array, Array]:
        of_rows, of_columns = parameters[: self._split], parameters[self._split :]
        return self._rows.vectors(of_rows), self._columns.vectors(of_columns)

    @np.errstate(over="ignore", invalid="ignore")  # too long a step gives inf, and is shortened
    def evaluate(self, parameters: Array) -> tuple[float, Array]:
        """The value and the gradient."""
        split = self._split
        gradient = np.concatenate(
            [self._penalties[0] @ parameters[:split], self._penalties[1] @ parameters[split:]]
        )
        value = float(np.vdot(gradient, parameters)) / 2
        u, v = self.vectors(parameters)
        for_u, for_v = np.empty_like(u), np.zeros_like(v)
        for block, cells in _logits(u, v):
            weights, targets = self._weights[block], self._targets[block]
            value -= float(np.vdot(targets, cells))
            total = np.exp(cells, out=cells) + 1
            cells /= total
            cells *= weights
            cells -= targets
            value += float(np.vdot(weights, np.log(total, out=total)))
            np.matmul(cells, v, out=for_u[block])
            for_v += cells.T @ u[block]
        gradient[:split] += self._rows.to_parameters(for_u)
        gradient[split:] += self._columns.to_parameters(for_v)
        return value, gradient

    def curvature(self, parameters: Array) -> Array:
        """The diagonal of the Hessian."""
        u, v = self.vectors(parameters)
        for_u, for_v = np.empty_like(u), np.zeros_like(v)
        u_squared, v_squared = u * u / 4, v * v / 4
        for block, cells in _logits(u / 2, v):
            # p (1 - p) = (1 - tanh(x / 2)^2) / 4
            np.subtract(1, np.square(np.tanh(cells, out=cells), out=cells), out=cells)
            cells *= self._weights[block]
            np.matmul(cells, v_squared, out=for_u[block])
            for_v += cells.T @ u_squared[block]
        of_loss = [self._rows.to_parameters(for_u, 2), self._columns.to_parameters(for_v, 2)]
        of_penalty = [penalty.diagonal()[:, None] for penalty in self._penalties]
        diagonal: Array = np.concatenate(of_loss) + np.concatenate(of_penalty)
        return diagonal


def _logits(u: Array, v: Array) -> Iterator[tuple[slice, Array]]:
    height, transposed = max(_CELLS_AT_ONCE // len(v), 128), np.ascontiguousarray(v.T)
    for start in range(0, len(u), height):
        block = slice(start, start + height)
        yield block, u[block] @ transposed
