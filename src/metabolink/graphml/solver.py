"""Minimises the objective in float32 by preconditioned L-BFGS.

Turning all vectors alike leaves the objective as it is. So every few rounds they are turned to
their principal axes, where the Hessian's diagonal is a good preconditioner, and the axes that the
L2 penalty has emptied are dropped. That takes a third of Adam's rounds, and cheaper ones.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.objective import Objective

_MEMORY = 4  # steps that L-BFGS remembers
_TURN_EVERY = 5
_EMPTY_AXIS = 1e-5  # of the first axis's sum of squares
_PATIENCE = 5
_MOST_BACKTRACKS, _BACKTRACK = 12, 0.3
_LARGEST_EXPONENT = 80  # that float32 can take

Step = tuple[Array, Array]  # a change in the parameters, and the change in the gradient


@dataclass(eq=False)
class Solution:
    row_vectors: Array
    column_vectors: Array
    value: float
    rounds: int


def solve(
    objective: Objective, rank: int, seed: int, tolerance: float, max_rounds: int
) -> Solution:
    """Stops once five rounds lower the objective by less than `tolerance` of itself."""
    parameters = objective.start(rank, seed)
    value, gradient = objective.evaluate(parameters)
    values = [value]
    steps: list[Step] = []
    for done in range(max_rounds):
        if done % _TURN_EVERY == 0:
            axes = _principal_axes(parameters, drop_empty=done >= 3 * _TURN_EVERY)
            parameters, gradient = parameters @ axes, gradient @ axes
            steps = [(move @ axes, change @ axes) for move, change in steps]
            scales = 1 / (objective.curvature(parameters) + 1e-3)
        move = _direction(gradient, steps, scales)
        for _ in range(_MOST_BACKTRACKS):
            trial = parameters + move
            value, new_gradient = objective.evaluate(trial)
            if value <= values[-1]:
                break
            move *= _BACKTRACK
        else:
            break  # float32 cannot tell a lower value from rounding
        change = new_gradient - gradient
        if np.vdot(move, change) > 1e-20:
            steps = [*steps, (move, change)][-_MEMORY:]
        parameters, gradient = trial, new_gradient
        values.append(value)
        if len(values) > _PATIENCE and values[-1 - _PATIENCE] - value <= tolerance * value:
            break
    row_vectors, column_vectors = objective.vectors(parameters)
    return Solution(row_vectors, column_vectors, values[-1], len(values) - 1)


def sigmoid(logits: Array) -> Array:
    """Unlike tanh, this keeps tiny probabilities apart."""
    values = np.negative(logits)
    np.exp(np.minimum(values, _LARGEST_EXPONENT, out=values), out=values)
    values += 1
    return np.asarray(np.reciprocal(values, out=values))


def _principal_axes(parameters: Array, drop_empty: bool) -> Array:
    sizes, axes = np.linalg.eigh(parameters.T @ parameters)
    return axes[:, sizes >= _EMPTY_AXIS * sizes[-1]] if drop_empty else axes


def _direction(gradient: Array, steps: list[Step], scales: Array) -> Array:
    """The two-loop recursion of L-BFGS, with `scales` as the first guess at the inverse Hessian."""
    direction = -gradient
    bends = [np.vdot(move, change) for move, change in steps]
    shares = []
    for (move, change), bend in zip(steps[::-1], bends[::-1], strict=True):
        shares.append(np.vdot(move, direction) / bend)
        direction -= shares[-1] * change
    direction *= scales
    if steps:
        direction *= bends[-1] / np.vdot(steps[-1][1], scales * steps[-1][1])
    for (move, change), bend, share in zip(steps, bends, shares[::-1], strict=True):
        direction += (share - np.vdot(change, direction) / bend) * move
    return direction
