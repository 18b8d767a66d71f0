"""A network with one hidden layer of ReLUs. It is plain NumPy, and its output splits exactly."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.solver import sigmoid

_RATE, _MOMENTUM, _MEMORY = 0.004, 0.9, 0.99
_BATCH, _WARM_UP_STEPS = 512, 30
_FIRST_WEIGHT, _FIRST_BIAS = 0.1, -6.0
_LEAST_SPREAD = 0.03  # so that scaling does not blow up a feature that is nearly constant
_FEWEST_STEPS = 60  # with more, a small set of links is learnt by heart
_PAIRS_AT_ONCE = 1024  # so that their units stay in the processor's cache


@dataclass(eq=False)
class Examples:
    features: Array  # pairs x features
    hidden: Array  # 1 for a link that was hidden, else 0
    weights: Array
    offsets: Array  # log-odds by which the sampling favoured links over unknown pairs
    # How many links were hidden for each one that is missing anyway, and so is labelled 0.
    # None if the labels are taken to be complete.
    hidden_to_missing: float | None
    pairs: Array  # a number for each pair, which may be an example several times
    tested: Array  # whether a study tested the pair, so that it cannot be a missing link
    columns: Array  # each pair's

    def take(self, chosen: Array) -> Examples:
        arrays: dict[str, Any] = {
            name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        return replace(self, **{name: values[chosen] for name, values in arrays.items()})


@dataclass(eq=False)
class Network:
    """Log-odds = relu(features @ inner + inner_bias) @ outer + bias."""

    names: list[str]  # of the features
    typical: Array  # their mean over unknown pairs
    inner: Array
    inner_bias: Array
    outer: Array
    bias: float

    def log_odds(self, features: Array) -> Array:
        result = np.empty(len(features), np.float32)
        # relu(x + b) = max(x, -b) + b, which spares a pass over the units.
        floor = np.tile(-self.inner_bias, (min(len(features), _PAIRS_AT_ONCE), 1))
        for start in range(0, len(features), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            units = features[part] @ self.inner
            result[part] = np.maximum(units, floor[: len(units)], out=units) @ self.outer
        return np.asarray(result + np.float32(self.inner_bias @ self.outer + self.bias))

    def rescaled(self, slope: float, shift: float) -> Network:
        return replace(self, outer=self.outer * slope, bias=self.bias * slope + shift)

    def reading(self, names: list[str]) -> Network:
        """The same function of these features, which include its own."""
        chosen = (np.array(names)[:, None] == np.array(self.names)).astype(np.float32)
        return replace(self, names=names, typical=chosen @ self.typical, inner=chosen @ self.inner)

    def mixed_with(self, other: Network, share: float) -> Network:
        """The weighted mean of both log-odds. They read the same features."""
        return replace(
            self,
            inner=np.hstack([self.inner, other.inner]),
            inner_bias=np.append(self.inner_bias, other.inner_bias),
            outer=np.append((1 - share) * self.outer, share * other.outer),
            bias=(1 - share) * self.bias + share * other.bias,
        )

    def contributions(self, features: Array) -> Array:
        """Pairs x features. A pair's sum is its log-odds less those of the typical pair.

        These are integrated gradients: on the straight way from the typical pair, each unit
        passes on its input for the share of the way on which it is active.
        """
        start = self.typical @ self.inner + self.inner_bias
        end = features @ self.inner + self.inner_bias
        active = (np.maximum(start, 0) + np.maximum(end, 0)) / (np.abs(start) + np.abs(end) + 1e-20)
        result: Array = (features - self.typical) * ((active * self.outer) @ self.inner.T)
        return result


def train(
    names: list[str],
    is_evidence: list[bool],
    examples: Examples,
    *,
    units: int,
    members: int,
    epochs: int,
    decay: float,
    random: np.random.Generator,
) -> Network:
    """Several small networks, whose mean is again one network."""
    features, count = examples.features, len(examples.features)
    centre, spread = np.zeros(len(names), np.float32), np.ones(len(names), np.float32)
    typical = centre
    scaled = np.ones((count, len(names) + 1), np.float32)  # the last column is for the units' bias
    if count:
        centre = features.mean(axis=0)
        offsets = np.subtract(features, centre, out=scaled[:, :-1])
        spread = np.sqrt(np.einsum("pf,pf->f", offsets, offsets) / count) + _LEAST_SPREAD
        offsets /= spread
        represents = np.exp(examples.offsets) * (1 - examples.hidden) + np.float32(1e-9)
        typical = represents @ features / represents.sum()
    weights = examples.weights * count / max(examples.weights.sum(), 1e-9)
    parameters = _first_guess(is_evidence, units, members, random)
    if count:
        _descend(
            parameters, replace(examples, features=scaled, weights=weights), epochs, decay, random
        )
    stacked, outer, bias = np.hstack(list(parameters[0])), parameters[1].ravel(), parameters[2]
    inner = stacked[:-1] / spread[:, None]
    return Network(
        names, typical, inner, stacked[-1] - centre @ inner, outer / members, float(bias.mean())
    )


def _first_guess(
    is_evidence: list[bool], units: int, members: int, random: np.random.Generator
) -> list[Array]:
    """The first unit adds all evidence up. With few links to learn from, that is what remains.

    The members lie along the first axis, and learn in step: fewer and larger calls are quicker.
    """
    size = len(is_evidence)
    inner = random.standard_normal((members, size + 1, units)) / size**0.5
    inner[:, -1], inner[:, :, 0] = 0, [*(_FIRST_WEIGHT * np.array(is_evidence)), 1]
    outer = np.zeros((members, units, 1))
    outer[:, 0] = 1
    return [part.astype(np.float32) for part in (inner, outer, np.full((members, 1), _FIRST_BIAS))]


def _descend(
    parameters: list[Array],
    examples: Examples,
    epochs: int,
    decay: float,
    random: np.random.Generator,
) -> None:
    """AdamW on the weighted log loss, in place, at a rate that falls to zero."""
    count, (inner, outer, _) = len(examples.features), parameters
    steps = max(epochs * count // _BATCH, _FEWEST_STEPS)
    size = min(count, _BATCH)
    passes = range(steps * size // count + 1)
    orders = np.hstack([[random.permutation(count) for _ in inner] for _ in passes], dtype=np.int32)
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    for step in range(1, steps + 1):
        rate = _RATE * min(step / _WARM_UP_STEPS, 1) * (1 - step / steps)
        slopes = gradients(parameters, examples, orders[:, (step - 1) * size : step * size])
        for values, slope, mean, square in zip(parameters, slopes, means, squares, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope * slope - square)
            values -= rate * mean / (np.sqrt(square / (1 - _MEMORY**step)) + 1e-8)
        for weights in (inner[:, :-1], outer):
            weights *= 1 - rate * decay


def gradients(parameters: list[Array], examples: Examples, batches: Array) -> list[Array]:
    """Each member has its own row of `batches`. The features end in a column of ones."""
    inner, outer, bias = parameters
    features = examples.features.take(batches, axis=0)
    units = features @ inner
    log_odds = (units.clip(0, np.inf, out=units) @ outer)[:, :, 0] + bias
    slope = examples.weights.take(batches) / batches.shape[1]
    if examples.hidden_to_missing is not None:
        # A pair that is sure to be a link is hidden or missing, at the odds of those two kinds.
        slope *= sigmoid(-log_odds)
        odds = (
            examples.hidden_to_missing * sigmoid(log_odds) * np.exp(examples.offsets.take(batches))
        )
        chances = odds / (1 + odds)
    else:
        chances = sigmoid(log_odds + examples.offsets.take(batches))
    errors = slope * (chances - examples.hidden.take(batches))
    features *= errors[:, :, None]
    passed = features.mT @ np.greater(units, 0, out=units)
    of_outer = (passed * inner).sum(axis=1)[:, :, None]
    return [passed * outer.mT, of_outer, errors.sum(axis=1, keepdims=True)]
