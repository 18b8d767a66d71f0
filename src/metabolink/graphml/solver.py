"""One float32 solver for every logistic factor model.

It minimises, over the row vectors U and the column vectors V, with X = U V':

    sum((1 + (c - 1) Y) log(1 + exp(X)) - c Y X)
        + l2 / 2 (|U|^2 + |V|^2) + graph / 2 (tr(U' M_rows U) + tr(V' M_columns V))

With features F on a side, its vectors are F P, and l2 applies to the projection P.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array

from metabolink.graphml.data import Array

_CELLS_AT_ONCE = 65_536  # a block of logits this size stays in the processor's cache
_RATE, _MOMENTUM, _MEMORY = 0.2, 0.7, 0.99
_CHECK_EVERY = 10


@dataclass(eq=False)
class Factor:
    """What constrains one side's vectors."""

    graph: csr_array
    features: Array | None = None

    def vectors(self, parameters: Array) -> Array:
        return parameters if self.features is None else self.features @ parameters

    def to_parameters(self, gradient: Array) -> Array:
        return gradient if self.features is None else self.features.T @ gradient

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
        self.rows, self.columns, self.dtype = rows, columns, dtype
        self._penalties: list[Array] = [
            side.penalty(l2, graph).astype(dtype) for side in (rows, columns)
        ]
        self._split = self._penalties[0].shape[0]
        self.size = self._split + self._penalties[1].shape[0]
        # With sigmoid(x) = (1 + tanh(x / 2)) / 2, the residual is slope * tanh(x / 2) + offset.
        targets = links.astype(dtype).toarray()
        self._slope = 0.5 + (c - 1) / 2 * targets
        self._offset = self._slope - c * targets

    def vectors(self, parameters: Array) -> tuple[Array, Array]:
        of_rows, of_columns = parameters[: self._split], parameters[self._split :]
        return self.rows.vectors(of_rows), self.columns.vectors(of_columns)

    def evaluate(self, parameters: Array, with_value: bool = True) -> tuple[float, Array]:
        """The value (0 unless asked for, as it costs more) and the gradient."""
        split = self._split
        gradient = np.concatenate(
            [self._penalties[0] @ parameters[:split], self._penalties[1] @ parameters[split:]]
        )
        value = float(np.vdot(gradient, parameters)) / 2 if with_value else 0.0
        u, v = self.vectors(parameters)
        half_v = np.ascontiguousarray(v.T) * 0.5
        for_u, for_v = np.empty_like(u), np.zeros_like(v)
        height = max(_CELLS_AT_ONCE // len(v), 128)
        for start in range(0, len(u), height):
            block = slice(start, start + height)
            cells = u[block] @ half_v
            if with_value:
                value += self._loss(cells, block)
            np.tanh(cells, out=cells)
            cells *= self._slope[block]
            cells += self._offset[block]
            np.matmul(cells, v, out=for_u[block])
            for_v += cells.T @ u[block]
        gradient[:split] += self.rows.to_parameters(for_u)
        gradient[split:] += self.columns.to_parameters(for_v)
        return value, gradient

    def _loss(self, half_logits: Array, block: slice) -> float:
        size = np.abs(half_logits)
        slope = self._slope[block]
        loss = slope * size + self._offset[block] * half_logits
        loss += slope * np.log(1 + np.exp(-2 * size))
        return 2 * float(loss.sum())


@dataclass(eq=False)
class Solution:
    row_vectors: Array
    column_vectors: Array
    value: float
    rounds: int


def solve(
    objective: Objective, rank: int, seed: int, tolerance: float, max_rounds: int
) -> Solution:
    """Adam, until ten rounds lower the objective by less than `tolerance` of itself."""
    random = np.random.default_rng(seed)
    parameters = random.standard_normal((objective.size, rank), np.float32) / rank**0.5
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    rate, previous = _RATE, np.inf
    for done in range(max_rounds + 1):
        check = done % _CHECK_EVERY == 0 or done == max_rounds
        value, gradient = objective.evaluate(parameters, with_value=check)
        if check:
            if abs(previous - value) <= tolerance * value or done == max_rounds:
                break
            if value > previous:
                rate /= 2
            previous = value
        mean *= _MOMENTUM
        mean += gradient
        square *= _MEMORY
        square += np.square(gradient, out=gradient)
        step = np.sqrt(square, out=gradient)
        step += 1e-7
        np.divide(mean, step, out=step)
        step *= rate * _weight(_MOMENTUM, done) / _weight(_MEMORY, done) ** 0.5
        parameters -= step
    return Solution(*objective.vectors(parameters), value, done)


def sigmoid(logits: Array) -> Array:
    """In place. Unlike tanh, this keeps tiny probabilities apart."""
    np.exp(np.minimum(np.negative(logits, out=logits), 80, out=logits), out=logits)
    logits += 1
    probabilities: Array = np.reciprocal(logits, out=logits)
    return probabilities


def _weight(decay: float, done: int) -> float:
    """Turns a decaying sum of done + 1 terms into their mean."""
    return (1 - decay) / (1 - decay ** (done + 1))
